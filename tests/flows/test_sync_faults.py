"""`faultatlas sync` when GitHub, or the process itself, fails."""

import subprocess
import time

import pytest

from tests.github.comparing import rows, served, stored
from tests.github.fixtures import FAULTATLAS, REPO
from tests.github.rest_api import Answer, refusal
from tests.github.server import HANG_UP, TOKEN

PARTIAL = "SELECT problem IS NOT NULL FROM syncs"


def errors(kind, message="It went wrong", **more):
    return {"errors": [{"type": kind, "message": message, **more}]}


def is_page(request):
    return "first" in (request.body or {}).get("variables", {})


def test_errors_inside_a_200_are_retried(github, cli, workspace, pauses):
    def half_a_page(request):
        answer = github.answer(request)
        answer.body["data"]["repository"]["issues"]["nodes"][3] = None
        return Answer(200, answer.body | errors("RESOURCE_LIMITS_EXCEEDED", path=["repository", "issues", "nodes", 3]))

    github.tracker.fill(30, comments=1)
    github.at_request(2, lambda _: Answer(200, errors("RATE_LIMITED"), {"retry-after": "9"}))
    github.at_request(3, lambda _: Answer(200, errors("RATE_LIMIT")))
    github.at_request(4, half_a_page)
    github.at_request(6, lambda _: Answer(200, {"data": None} | errors(None, "Something went wrong")))
    assert cli("sync", REPO).status == 0
    assert stored(workspace.store) == served(github.tracker)
    assert pauses == [9, 120, 0.5, 0.5]


def test_a_page_that_is_too_heavy_is_made_smaller(github, cli, workspace):
    github.tracker.fill(12)
    github.intercept = lambda r: refusal(504, "Timeout") if is_page(r) and r.body["variables"]["first"] > 5 else None
    assert cli("sync", REPO).status == 0
    assert stored(workspace.store) == served(github.tracker)


def test_a_pull_request_that_the_token_may_not_see_is_no_error(github, cli, pauses):
    github.tracker.fill(1)
    hidden = errors("FORBIDDEN", path=["repository", "issues", "nodes", 0, "timelineItems", "nodes", 0, "closer"])
    github.intercept = lambda r: Answer(200, github.answer(r).body | hidden)
    assert (cli("sync", REPO).status, pauses) == (0, [])


@pytest.mark.parametrize("unknown", [["duplicateOf"], ["fullDatabaseId", "duplicateOf"]])
def test_an_older_server_is_asked_only_for_what_it_has(github, cli, workspace, unknown):
    github.tracker.label(github.tracker.open(), "bug")

    def refuse_new_fields(request):
        field = next((field for field in unknown if field in request.body["query"]), None)
        return field and Answer(200, errors(None, f"Field '{field}' doesn't exist on type 'Node'"))

    github.intercept = refuse_new_fields
    assert cli("sync", REPO).status == 0
    assert stored(workspace.store, events=True) == served(github.tracker, events=True)


def test_a_repository_id_past_32_bits(github, cli, workspace):
    github.tracker.id = 2**31 + 7
    github.tracker.fill(1)
    assert cli("sync", REPO).status == 0
    assert rows(workspace.store, "SELECT github_id FROM syncs") == [(2**31 + 7,)]


@pytest.mark.parametrize(
    ("said", "advice"), [("This API version is no longer supported", "needs version"), ("Issues are disabled", "")]
)
def test_a_410_is_not_taken_for_a_missing_repository(rest_github, cli, said, advice):
    rest_github.intercept = lambda _: refusal(410, said)
    [line] = cli("sync", REPO).err.splitlines()
    assert said in line
    assert advice in line


def test_when_graphql_stays_broken_rest_brings_the_issues(github, cli, workspace):
    github.tracker.fill(3, comments=1)
    github.intercept = lambda r: Answer(200, errors("INTERNAL")) if is_page(r) else None
    result = cli("sync", REPO)
    assert (result.status, "links and label events are missing" in result.err) == (1, True)
    assert stored(workspace.store) == served(github.tracker)
    assert rows(workspace.store, PARTIAL) == [(True,)]


def test_an_outage_leaves_a_partial_sync_that_the_next_one_finishes(either_github, cli, workspace):
    server = either_github
    server.rest.page_size = 25
    server.tracker.fill(80)
    server.intercept = lambda _: refusal(503, "Down") if len(server.requests) > 3 else None
    result = cli("sync", REPO)
    assert result.status == 1
    assert "is partial" in result.err.splitlines()[-1]
    assert rows(workspace.store, PARTIAL) == [(True,)]
    before = len(stored(workspace.store))
    server.intercept = lambda _: None
    assert f"({80 - before} new, 0 changed" in cli("sync", REPO).err
    assert before >= 25
    assert stored(workspace.store) == served(server.tracker)
    assert rows(workspace.store, PARTIAL) == [(False,)]


def test_a_cursor_that_has_expired_is_done_without(github, cli, workspace):
    github.tracker.fill(30)
    github.at_request(3, lambda _: refusal(401, "Bad credentials"))
    assert cli("sync", REPO).status == 1
    rows(workspace.store, "UPDATE sync_positions SET cursor = 'stale'")
    assert cli("sync", REPO).status == 0
    assert stored(workspace.store) == served(github.tracker)


def test_comments_fetched_before_the_quota_ran_out_are_kept(rest_github, cli, workspace, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    rest_github.tracker.fill(5, comments=1)
    reset = str(int(time.time()) + 3000)
    rest_github.at_request(5, lambda _: refusal(403, "Limit", x_ratelimit_remaining="0", x_ratelimit_reset=reset))
    result = cli("sync", REPO)
    assert (result.status, "set GITHUB_TOKEN" in result.err) == (1, True)
    assert rows(workspace.store, "SELECT issue_key FROM comments ORDER BY 1") == [(f"{REPO}#4",), (f"{REPO}#5",)]
    rest_github.requests.clear()
    assert cli("sync", REPO).status == 0
    assert len(rest_github.requests) == 4
    assert stored(workspace.store) == served(rest_github.tracker)


def test_an_issue_deleted_before_its_comments_are_read(either_github, cli, workspace):
    either_github.tracker.fill(2, comments=101)

    def delete(request):
        if 1 in either_github.tracker.tickets and ("comments" in request.path or "$number" in str(request.body)):
            either_github.tracker.delete(1)

    either_github.intercept = delete
    assert cli("sync", REPO).status == 0
    assert stored(workspace.store) == served(either_github.tracker)


def test_changes_during_a_census_hide_no_later_deletion(github, cli, workspace):
    github.tracker.fill(4)
    cli("sync", REPO)
    github.tracker.delete(1)
    github.at_request(2, lambda _: github.tracker.open() and None)
    cli("sync", REPO)
    github.tracker.delete(2)
    assert "1 removed" in cli("sync", REPO).err
    assert stored(workspace.store) == served(github.tracker)


def test_a_census_stops_when_the_counts_agree_and_resumes_when_cut_off(github, cli, workspace):
    def rolls():
        return sum("CREATED_AT" in str(request.body) for request in github.requests)

    github.tracker.fill(230)
    cli("sync", REPO)
    github.tracker.delete(228)
    assert ("1 removed" in cli("sync", REPO).err, rolls()) == (True, 1)
    github.tracker.delete(3)
    github.requests.clear()
    github.at_request(4, lambda _: refusal(401, "Bad credentials"))
    assert (cli("sync", REPO).status, rolls()) == (1, 3)
    assert ("1 removed" in cli("sync", REPO).err, rolls()) == (True, 4)
    assert stored(workspace.store) == served(github.tracker)


def test_an_issue_deleted_behind_a_reconcile_is_found(github, cli, workspace):
    github.tracker.fill(30)
    cli("sync", REPO)
    github.at_request(2, lambda _: github.tracker.delete(1))
    assert "1 removed" in cli("sync", REPO, "--reconcile").err


def test_a_token_that_may_not_use_graphql_uses_rest(rest_github, cli, workspace):
    rest_github.tracker.fill(2, comments=1)
    rest_github.intercept = lambda r: refusal(403, "Forbidden") if r.method == "POST" else None
    assert "trying REST" in cli("sync", REPO).err
    assert stored(workspace.store) == served(rest_github.tracker)


def test_losing_access_deletes_nothing(github, cli, workspace):
    github.tracker.fill(3)
    cli("sync", REPO)
    github.tracker.delete(1)
    github.intercept = lambda r: refusal(404, "Not Found") if r.method == "GET" else None
    assert cli("sync", REPO).status == 1
    assert len(stored(workspace.store)) == 3


@pytest.mark.parametrize("answer", [Answer(200, b"<html>Sign in"), Answer(200, {"hello": 1}), Answer(200, [1])])
def test_a_server_that_is_not_github_gets_one_line(rest_github, cli, answer):
    rest_github.intercept = lambda _: answer
    result = cli("sync", REPO)
    assert (result.status, result.err.splitlines()[-1].startswith("faultatlas: the sync of")) == (1, True)


def test_a_bad_token_is_named_and_never_shown(rest_github, cli):
    rest_github.logins.clear()
    [line] = cli("sync", REPO).err.splitlines()
    assert "Bad credentials" in line
    assert TOKEN not in line


def test_a_kill_repeats_at_most_a_page(github, cli, workspace):
    github.tracker.fill(100, comments=1)
    github.at_request(4, lambda _: process.kill() or HANG_UP)
    process = subprocess.Popen([FAULTATLAS, "sync", REPO])
    assert process.wait() == -9
    assert (len(stored(workspace.store)), rows(workspace.store, PARTIAL)) == (50, [(True,)])
    github.requests.clear()
    assert cli("sync", REPO).status == 0
    assert len(github.requests) == 2
    assert stored(workspace.store) == served(github.tracker)


def test_the_report_says_that_a_sync_was_partial(rest_github, cli, workspace, tmp_path):
    from faultatlas_reports.extract import write_snapshot
    from faultatlas_reports.gaps import coverage_notes
    from faultatlas_reports.snapshot import Snapshot

    rest_github.tracker.fill(2)
    for name, fault in (("whole", None), ("partial", refusal(503, "Down"))):
        rest_github.intercept = lambda _, fault=fault: fault
        cli("sync", REPO)
        write_snapshot(workspace.store, workspace.profiles, tmp_path / name)
        notes = " ".join(coverage_notes(Snapshot(tmp_path / name)))
        assert (f"The latest sync of {REPO} was partial" in notes) == bool(fault)
