import pytest

from faultatlas_miner import ingest, parallel
from faultatlas_miner.store.issues import TABLES
from tests.trackers import quota, row, windows, write


def dump(workspace):
    with workspace.store.read() as connection:
        return {table: connection.execute(f"FROM {table} ORDER BY ALL").fetchall() for table in TABLES}


def messages(cli):
    return [(failure["number"], failure["message"][:12]) for failure in cli("export", "failures").rows]


def test_importing_twice_changes_nothing(cli, workspace, tmp_path):
    path = write(tmp_path / "a.jsonl", [row(1, windows(3), comments=[{"body": quota("a")}]), row(2, None)])
    assert "2 new, 0 changed" in cli("import", path).err
    before = dump(workspace)
    assert "0 new, 0 changed" in cli("import", path).err
    assert dump(workspace) == before
    assert len(before["failures"]) == 2


def test_an_edit_replaces_the_parse_and_an_older_row_does_not(cli, tmp_path):
    first, edited = row(1, windows(3), updated_at="2024-02-01"), row(1, quota("a"), updated_at="2024-03-01")
    for rows in ([first], [edited], [first], [edited, first]):
        cli("import", write(tmp_path / "a.jsonl", rows))
    assert messages(cli) == [(1, "Device quota")]


def test_a_row_without_comments_keeps_the_stored_ones(cli, tmp_path):
    cli("import", write(tmp_path / "a.jsonl", [row(1, "a", comments=[{"body": quota("a")}])]))
    cli("import", write(tmp_path / "a.jsonl", [row(1, "b", comments=1)]))
    assert messages(cli) == [(1, "Device quota")]


def test_a_later_row_of_one_import_keeps_the_earlier_comments(cli, tmp_path):
    cli("import", write(tmp_path / "a.jsonl", [row(1, "a", comments=[{"body": quota("a")}]), row(1, "b")]))
    assert messages(cli) == [(1, "Device quota")]


@pytest.mark.parametrize("together", [False, True])
def test_a_row_keeps_the_fields_that_it_has_no_column_for(cli, workspace, tmp_path, together):
    full = {"number": 1, "title": "T", "body": "a", "user": "ann", "labels": ["bug"], "state": "closed"}
    full |= {"closed_at": "2024-02-01", "updated_at": "2024-03-01"}
    rows = [full, {"number": 1, "body": "b", "closed_at": None}, full | {"body": "old", "updated_at": "2024-01-01"}]
    for batch in [rows] if together else [[each] for each in rows]:
        assert cli("import", write(tmp_path / "a.jsonl", batch)).status == 0
    with workspace.store.read() as connection:
        stored = connection.execute("SELECT title, body, author, labels, closed_at, month(updated_at) FROM issues")
        assert stored.fetchall() == [("T", "b", "ann", ["bug"], None, 3)]


@pytest.mark.parametrize(
    ("first", "second", "status"),
    [
        ({}, {}, 1),
        ({"user": "ann", "updated_at": "2024-01-01"}, {"user": "bo", "updated_at": "2024-01-02"}, 1),
        ({"user": "ann"}, {"user": "ann"}, 0),
        ({"updated_at": "2024-01-01"}, {"updated_at": "2024-01-02"}, 0),
    ],
)
def test_one_number_in_two_files_without_a_repository_is_an_edit_or_refused(cli, tmp_path, first, second, status):
    a = write(tmp_path / "a.jsonl", [{"number": 1, "title": "A", "body": "a"} | first])
    b = write(tmp_path / "b.jsonl", [{"number": 1, "title": "B", "body": "b"} | second])
    result = cli("import", a, b)
    assert (result.status, "import each file with its --repo" in result.err) == (status, bool(status))
    assert [issue["title"] for issue in cli("export", "issues").rows] == ["A" if status else "B"]


def test_a_stored_issue_without_a_repository_is_not_replaced_by_anothers(cli, tmp_path):
    for name, status in (("ann", 0), ("bo", 1)):
        path = write(tmp_path / "a.jsonl", [{"number": 1, "title": name, "body": "a", "user": name}])
        assert cli("import", path).status == status
    assert [issue["title"] for issue in cli("export", "issues").rows] == ["ann"]


def test_a_url_that_names_no_repository_gives_no_number(cli, tmp_path):
    rows = [{"url": f"https://git.example/group/{name}/-/issues/7", "body": name} for name in "ab"]
    assert "2 new" in cli("import", write(tmp_path / "a.jsonl", rows)).err


def test_a_url_names_its_issue_and_a_comment_is_no_issue(cli, tmp_path):
    url = "https://github.example/pytorch/pytorch/issues/5"
    thread = {"Issue URL": url, "body": "a", "comments": {"nodes": [{"body": quota("a")}]}}
    write(tmp_path / "issues.jsonl", [thread])
    comments = write(tmp_path / "comments.jsonl", [{"html_url": f"{url}#issuecomment-9", "body": windows(3)}])
    assert cli("import", tmp_path).status == 0
    assert [(issue["repo"], issue["number"]) for issue in cli("export", "issues").rows] == [("pytorch/pytorch", 5)]
    assert [failure["part"] for failure in cli("export", "failures").rows] == ["comment"]
    result = cli("import", comments)
    assert (result.status, "a comment" in result.err) == (1, True)


def test_forget_removes_exactly_the_named_issues(cli, tmp_path):
    path = write(tmp_path / "a.jsonl", [{"number": 1, "body": windows(3)}, {"number": 2, "body": quota("a")}])
    cli("import", path)
    cli("import", path, "--repo", "acme/paddle")
    cli("classify")
    assert [cli("forget", "#2", name).status for name in ("1", "7")] == [2, 2]
    assert cli("forget", "#1", "#2", "acme/paddle#2").status == 0
    cli("classify")
    assert [(issue["repo"], issue["number"]) for issue in cli("export", "issues").rows] == [("acme/paddle", 1)]
    assert [found["issues"] for found in cli("export", "classes").rows] == [1]


def test_a_secret_never_reaches_the_store(cli, workspace, tmp_path):
    token = "ghp_" + "a1B2" * 9
    cli(
        "import",
        write(tmp_path / "a.jsonl", [row(1, f"OSError: bad {token}", title=token, comments=[{"body": token}])]),
    )
    assert "OSError" in str(dump(workspace))
    assert token[4:] not in str(dump(workspace))


def test_a_broken_row_fails_the_command_and_keeps_the_rest(cli, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"number": 1, "body": "a"}\n{oops\n{"number": 2, "body": "b"}\n')
    result = cli("import", tmp_path / "a.jsonl")
    assert result.status == 1
    assert "a.jsonl:2: not JSON" in result.err.splitlines()[-1]
    assert len(cli("export", "issues").rows) == 2


def test_repo_and_profile_can_be_given(cli, tmp_path):
    cli("import", write(tmp_path / "a.jsonl", [row(1, "a")]), "--repo", "Some/Other")
    cli("import", write(tmp_path / "a.jsonl", [row(1, "a")]), "--repo", "some/third", "--profile", "pytorch")
    found = [(issue["repo"], issue["profile"]) for issue in cli("export", "issues").rows]
    assert found == [("Some/Other", "generic"), ("some/third", "pytorch")]


def test_a_new_profile_parses_the_stored_issues_again(cli, workspace, tmp_path, monkeypatch):
    cli("import", write(tmp_path / "a.jsonl", [row(1, "MILL JAMMED at gear 3")]))
    assert messages(cli) == []
    # Profiles are read once per process and folder.
    moved = workspace.home.rename(tmp_path / "moved")
    monkeypatch.setenv("FAULTATLAS_HOME", str(moved))
    (moved / "profiles").mkdir()
    notice = 'notices = [{ anchor = "MILL", pattern = "(?P<message>MILL JAMMED)", kind = "abort" }]'
    (moved / "profiles" / "paddle.toml").write_text(notice)
    assert messages(cli) == [(1, "MILL JAMMED")]


def test_a_new_parser_parses_them_again_once(cli, workspace, tmp_path, monkeypatch):
    cli("import", write(tmp_path / "a.jsonl", [row(1, windows(3)), row(2, "")]))
    monkeypatch.setattr(ingest, "parser_version", lambda profile: "next")
    assert [ingest.reparse(workspace.store, workspace.profiles) for _ in range(2)] == [2, 0]
    assert messages(cli) == [(1, "The count of")]


@pytest.mark.parametrize("command", ["import", "parse"])
def test_many_batches_go_to_workers_and_keep_their_order(command, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(parallel, "_BATCH_CHARACTERS", 2000)
    path = write(tmp_path / "a.jsonl", [*(row(number, quota("a")) for number in range(1, 21)), row(1, windows(1))])
    if command == "import":
        assert cli("import", path).status == 0
        found = messages(cli)
    else:
        found = [(issue["number"], issue["failures"][0]["message"][:12]) for issue in cli("parse", "--json", path).rows]
    assert found == [(1, "The count of"), *((number, "Device quota") for number in range(2, 21))]
