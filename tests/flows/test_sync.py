"""`faultatlas sync` against the loopback GitHub."""

import json
from datetime import timedelta

import pytest

from faultatlas_miner.ingest import BOT_MARKER
from tests.github.comparing import rows, served, stored
from tests.github.fixtures import IMPORT_ERROR, REPO, shape_error

LINKS = "SELECT split_part(issue_key, '#', 2)::INT, relation, target FROM links ORDER BY ALL"


def sync(cli, *arguments):
    result = cli("sync", *(arguments or [REPO]))
    assert result.status == 0, result.err
    return result


def test_the_store_ends_equal_to_the_server(either_github, cli, workspace):
    tracker = either_github.tracker
    tracker.fill(28)
    tracker.open_pull()
    tracker.comment(tracker.open(None, author=None), "", author=None)
    for index in range(130):
        tracker.comment(2, f"Me too, {index}")
        tracker.label(3, f"label {index}")
    tracker.unlabel(3, "label 5", actor=None)
    tracker.close(4)
    result = sync(cli)
    assert stored(workspace.store, either_github.graphql) == served(tracker, either_github.graphql)
    assert "29 issues (29 new, 0 changed, 0 removed)" in result.err
    assert "quota left" in result.err


def test_a_file_does_not_part_the_store_from_the_server_for_good(either_github, cli, workspace, tmp_path):
    either_github.tracker.fill(3, comments=1)
    sync(cli)
    expected = served(either_github.tracker)
    (file := tmp_path / "a.csv").write_text("number,body\n1,undated\n")
    assert cli("import", file, "--repo", REPO).status == 0
    assert stored(workspace.store) == expected
    file.write_text("number,body,updated_at\n1,dated,2999-01-01\n")
    assert "1 changed" in cli("import", file, "--repo", REPO).err
    sync(cli, REPO, "--reconcile")
    assert stored(workspace.store) == expected


def test_without_a_token_bodies_come_before_comments(rest_github, cli, workspace, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    rest_github.rest.page_size = 4
    rest_github.tracker.fill(6, comments=1)
    sync(cli)
    kinds = [request.path.rpartition("/")[2] for request in rest_github.requests]
    assert kinds == ["paddle", "issues", "issues", *["comments"] * 6]
    assert stored(workspace.store) == served(rest_github.tracker)


@pytest.mark.parametrize("step", [0, 1])
def test_a_sync_with_nothing_new_is_one_page(github, cli, step):
    github.tracker.step = timedelta(seconds=step)
    github.tracker.fill(80)
    github.tracker.fill(2, comments=101)
    sync(cli)
    github.requests.clear()
    assert "0 new, 0 changed" in sync(cli).err
    assert len(github.requests) == 1


def test_rest_does_not_fetch_unchanged_comments_again(rest_github, cli):
    rest_github.tracker.fill(5, comments=2)
    sync(cli)
    rest_github.requests.clear()
    sync(cli)
    assert len(rest_github.requests) == 2


def test_changes_in_the_second_of_the_last_sync_are_found(either_github, cli, workspace):
    tracker = either_github.tracker
    tracker.fill(4, comments=1)
    sync(cli)
    tracker.step = timedelta(0)
    tracker.edit(1, shape_error())
    tracker.comment(4, "More")
    tracker.open()
    assert "1 new, 2 changed" in sync(cli).err
    assert stored(workspace.store) == served(tracker)
    assert rows(workspace.store, "SELECT issue_key, exception FROM failures") == [(f"{REPO}#1", "ValueError")]


@pytest.mark.parametrize("step", [0, 1])
def test_issues_edited_during_the_walk_hide_no_other(either_github, cli, workspace, step):
    tracker = either_github.tracker
    tracker.step, either_github.rest.page_size = timedelta(seconds=step), 25
    tracker.fill(70)
    tracker.step = timedelta(seconds=1)
    either_github.at_request(4, lambda _: [tracker.edit(number, "Edited") for number in (2, 3, 70)] and None)
    sync(cli)
    assert stored(workspace.store) == served(tracker)


def test_githubs_links_reach_the_readers_and_survive_a_new_parse(github, cli, workspace):
    tracker = github.tracker
    for width in range(6):
        tracker.open(shape_error(width))
    pull = tracker.open_pull()
    tracker.close(1, by_pull=pull)
    tracker.close(2, duplicate_of=1)
    tracker.comment(3, "Duplicate of #1")
    for number in (3, 4, 5):
        tracker.note(number, "MarkedAsDuplicateEvent", other=1)
    tracker.note(5, "UnmarkedAsDuplicateEvent", other=1)
    tracker.close(6, by_pull=pull)
    tracker.reopen(6)
    sync(cli)
    expected = [(1, "fix", f"{REPO}#{pull}"), *((number, "duplicate", f"{REPO}#1") for number in (2, 3, 4))]
    assert rows(workspace.store, LINKS) == expected
    rows(workspace.store, "UPDATE parses SET parser = 'older'")
    assert cli("classify").status == 0
    assert rows(workspace.store, LINKS) == expected
    [(class_id,)] = rows(workspace.store, "SELECT class_id FROM classes")
    assert f"#{pull}" in cli("show", class_id).out


def test_a_token_that_comes_later_brings_the_links(github, cli, workspace, monkeypatch):
    github.tracker.fill(2)
    github.tracker.close(2, duplicate_of=1)
    with monkeypatch.context() as anonymous:
        anonymous.delenv("GITHUB_TOKEN")
        sync(cli)
    sync(cli)
    assert rows(workspace.store, LINKS) == [(2, "duplicate", f"{REPO}#1")]


def test_the_bots_own_comment_is_stored_but_is_no_evidence(rest_github, cli, workspace):
    rest_github.tracker.comment(rest_github.tracker.open(), f"{BOT_MARKER}\nSame as #9\n{IMPORT_ERROR}")
    sync(cli)
    assert stored(workspace.store) == served(rest_github.tracker)
    assert rows(workspace.store, "FROM failures") == rows(workspace.store, "FROM links") == []


def test_secrets_are_not_stored(either_github, cli, workspace):
    secret = "ghp_" + "a1" * 18
    either_github.tracker.comment(either_github.tracker.open(f"I use {secret}"), f"So do I: {secret}")
    sync(cli)
    assert "I use ghp_*" in str(stored(workspace.store))
    assert secret not in str(stored(workspace.store))


def test_reconcile_finds_what_no_timestamp_shows(either_github, cli, workspace, tmp_path):
    tracker = either_github.tracker
    for body in (shape_error(), shape_error(), IMPORT_ERROR, "Fine"):
        tracker.comment(tracker.open(body), "Hm")
    tracker.now += timedelta(hours=1)
    tracker.open()
    sync(cli)
    cli("classify")
    tracker.delete(1)
    tracker.transfer(3)
    tracker.tickets[4].comments.clear()
    tracker.tickets[2].comments[0].body = "Edited"
    assert "2 removed" in sync(cli, REPO, "--reconcile").err
    assert stored(workspace.store) == served(tracker)
    assert rows(workspace.store, "SELECT issues, representative_key FROM classes") == [(1, f"{REPO}#2")]
    assert rows(workspace.store, "SELECT count(*) FROM evidence") == [(3,)]


def test_a_deletion_shows_in_the_count_and_imported_issues_stay(github, cli, workspace, tmp_path):
    (tmp_path / "old.json").write_text(json.dumps([{"number": 900, "body": "From an archive"}]))
    cli("import", tmp_path / "old.json", "--repo", REPO)
    github.tracker.fill(3)
    sync(cli)
    github.tracker.delete(2)
    assert "1 removed" in sync(cli).err
    assert rows(workspace.store, "SELECT number FROM issues ORDER BY 1") == [(1,), (3,), (900,)]


@pytest.mark.parametrize("asked", [REPO, "Acme/Engine"])
def test_a_rename_keeps_one_copy_with_its_decisions_and_scripts(either_github, cli, workspace, asked):
    from faultatlas_classifier.repro.logbook import Logbook, Run
    from faultatlas_classifier.repro.repros import Repro

    tracker = either_github.tracker
    tracker.open(shape_error())
    tracker.comment(tracker.open(shape_error(4)), "Duplicate of #1")
    sync(cli)
    cli("classify")
    [(class_id,)] = rows(workspace.store, "SELECT class_id FROM classes")
    assert cli("rename", class_id, "Our name").status == 0
    book, repro = Logbook(), Repro("paddle", "reporter", f"{REPO}#1", None, "import paddle")
    book.record(repro, Run(repro.repro_id, "3.0.0", "cpu", obstacle="no wheel"))
    book.save(workspace.store)

    tracker.rename("Acme/Engine")
    tracker.open()
    assert "is now Acme/Engine" in sync(cli, asked).err
    assert stored(workspace.store) == served(tracker)
    assert rows(workspace.store, "SELECT class_id, title, profile FROM classes") == [(class_id, "Our name", "paddle")]
    assert rows(workspace.store, LINKS) == [(2, "duplicate", "acme/engine#1")]
    book = Logbook.load(workspace.store, "paddle")
    assert [(r.issue_key, len(book.runs[r.repro_id])) for r in book.repros.values()] == [("acme/engine#1", 1)]
    assert "0 new, 0 changed" in sync(cli, REPO).err


def test_another_repository_under_the_old_name_overwrites_nothing(github, cli, workspace):
    github.tracker.fill(2)
    sync(cli)
    before = stored(workspace.store)
    github.tracker.id += 1
    github.tracker.delete(1)
    result = cli("sync", REPO)
    assert (result.status, "not the repository that was synced" in result.err) == (1, True)
    assert stored(workspace.store) == before


def test_a_profile_is_remembered_and_can_be_changed(rest_github, cli, workspace):
    rest_github.tracker.fill(2, comments=1)
    sync(cli)
    sync(cli, REPO, "--profile", "pytorch")
    rest_github.tracker.open()
    sync(cli)
    assert rows(workspace.store, "SELECT profile, count(*) FROM issues GROUP BY ALL") == [("pytorch", 3)]


def test_one_missing_repository_does_not_stop_the_next(either_github, cli, workspace):
    either_github.tracker.fill(1)
    result = cli("sync", "acme/typo", REPO)
    assert result.status == 1
    assert "acme/typo failed: there is no such repository" in result.err.splitlines()[-1]
    assert rows(workspace.store, "SELECT repo, problem FROM syncs") == [(REPO, None)]


@pytest.mark.parametrize("arguments", [(), ("paddle",), ("a/..",), ("a/b?c=d",), (REPO, "--profile", "nonesuch")])
def test_a_wrong_call_asks_nothing(rest_github, cli, arguments):
    result = cli("sync", *arguments)
    assert (result.status, len(result.err.splitlines()), rest_github.requests) == (2, 1, [])


def test_run_syncs_the_configured_repositories(rest_github, cli, workspace):
    rest_github.tracker.rename("acme/widgets")
    rest_github.tracker.open(IMPORT_ERROR)
    workspace.home.mkdir()
    (workspace.home / "faultatlas.toml").write_text('sources = ["acme/widgets"]')
    result = cli("run")
    assert result.status == 0, result.err
    assert result.out.split()[:3] == ["Issues", "read:", "1"]


def test_run_takes_a_missing_file_for_a_missing_file(rest_github, cli):
    result = cli("run", "exports/issues.csv")
    assert (result.status, "no such file" in result.err, rest_github.requests) == (1, True, [])


@pytest.mark.parametrize("as_app", [False, True])
def test_every_issue_and_comment_of_the_emulator(emulator, cli, workspace, monkeypatch, app_key, as_app):
    issues, expected = f"/repos/{REPO}/issues", []
    for number in range(1, 221):
        emulator.call("POST", issues, {"title": f"Report {number}", "body": f"第 {number} 个"})

    def comment(number, text):
        emulator.call("POST", f"{issues}/{number}/comments", {"body": text})
        expected.append((f"{REPO}#{number}", text))

    for index in range(125):
        comment(7 if index < 110 else index, f"Comment {index}")
    if as_app:
        monkeypatch.setenv("GITHUB_APP_ID", "7")
        monkeypatch.setenv("GITHUB_APP_PRIVATE_KEY", app_key)
    assert "220 issues (220 new" in sync(cli).err
    comment(3, "Right after the sync")
    assert "0 new, 1 changed" in sync(cli).err
    assert rows(workspace.store, "SELECT body FROM issues ORDER BY number") == [(f"第 {n} 个",) for n in range(1, 221)]
    assert sorted(rows(workspace.store, "SELECT issue_key, body FROM comments")) == sorted(expected)
