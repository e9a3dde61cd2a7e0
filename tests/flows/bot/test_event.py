"""What the bot does to an issue, seen through `bot event`."""

import json
from datetime import timedelta

import pytest

from faultatlas_miner.ingest import BOT_MARKER, ingest
from faultatlas_miner.records import Issue
from tests.github import peers
from tests.github.comparing import rows
from tests.github.fixtures import IMPORT_ERROR, shape_error
from tests.github.rest_api import Answer, refusal
from tests.github.server import ACTIONS_TOKEN, HANG_UP

SHAPE = ["failure/shape", "failure/known"]


@pytest.fixture(params=["a person's token and a log", "Actions' token and no log"])
def look(request, event, workspace, monkeypatch):
    """The two ways in which the bot can know its own doings."""

    def in_a_new_job(*arguments, **options):
        for file in workspace.home.glob("bot.sqlite*"):
            file.unlink()
        return event(*arguments, **options)

    if "Actions" not in request.param:
        return event
    monkeypatch.setenv("GITHUB_TOKEN", ACTIONS_TOKEN)
    return in_a_new_job


def test_it_is_a_dry_run_until_told_otherwise(tracker, event, rest_github, cli):
    number = tracker.open(shape_error())
    result = event(number, "--profile", "paddle")
    assert "would add-label failure/shape, add-label failure/known" in result.out
    assert rest_github.writes == []
    assert [entry["state"] for entry in cli("bot", "log", "--json").rows] == ["dry-run", "dry-run"]
    event(number, "--apply")
    assert (tracker.tickets[number].labels, tracker.tickets[number].comments) == (SHAPE, [])


def test_it_labels_and_comments_once(tracker, look, rest_github):
    tracker.label(number := tracker.open(shape_error()), "type/bug-report")
    look(number)
    writes = rest_github.writes
    look(number)
    [comment] = tracker.tickets[number].comments
    assert tracker.tickets[number].labels == ["type/bug-report", *SHAPE]
    assert "Input(Y) has error dim" in comment.body
    assert "Earlier reports: #1, #2, #3\n" in comment.body
    assert rest_github.writes == writes


def test_edits_change_the_labels_and_the_comment_in_place(tracker, look):
    ticket = tracker.tickets[number := tracker.open("![error](https://example.org/shot.png)", "训练报错")]
    look(number)
    assert (ticket.labels, "以文本形式" in ticket.comments[0].body) == (["failure/screenshot"], True)
    for body, labels, words in (
        (shape_error(), SHAPE, "#1, #2, #3"),
        (IMPORT_ERROR, ["failure/known", "failure/api"], "之前的 issue：#5"),
        ("Never mind.", [], "不再适用"),
        (shape_error(), SHAPE, "#1, #2, #3"),
    ):
        tracker.edit(number, body)
        look(number, action="edited")
        [comment] = ticket.comments
        assert (ticket.labels, words in comment.body) == (labels, True)


@pytest.mark.parametrize("remover", ["maintainer", "labeller", "cleaner[bot]", None])
def test_a_label_that_someone_removed_is_not_put_back(tracker, look, remover):
    look(number := tracker.open(shape_error()))
    tracker.unlabel(number, "failure/shape", remover)
    tracker.edit(number, shape_error(9))
    look(number, action="edited")
    assert tracker.tickets[number].labels == ["failure/known"]


def test_a_persons_own_label_stays_and_is_not_argued_with(tracker, look):
    tracker.label(number := tracker.open(shape_error()), "Failure/Dtype")
    look(number)
    assert tracker.tickets[number].labels == ["Failure/Dtype", "failure/known"]


def test_another_workflows_label_under_the_same_prefix_stays(tracker, look):
    tracker.label(number := tracker.open(shape_error()), "failure/in-ci", "github-actions[bot]")
    look(number)
    assert "failure/in-ci" in tracker.tickets[number].labels


def test_a_deleted_comment_is_not_written_again(tracker, event):
    event(number := tracker.open(shape_error()))
    tracker.tickets[number].comments.clear()
    event(number, action="edited")
    assert tracker.tickets[number].comments == []


def test_a_strangers_comment_with_the_marker_is_not_taken_for_its_own(tracker, look):
    tracker.comment(number := tracker.open(shape_error()), f"{BOT_MARKER} mine")
    look(number)
    theirs, own = tracker.tickets[number].comments
    assert (theirs.body, "#1" in own.body) == (f"{BOT_MARKER} mine", True)


def test_a_job_that_got_no_classes_takes_nothing_back(tracker, look, workspace, rest_github):
    look(number := tracker.open(shape_error()))
    writes = rest_github.writes
    workspace.store.path.unlink()
    assert "no classes" in look(number, action="edited").err
    assert rest_github.writes == writes


@pytest.mark.parametrize("body", ["Please add a new optimizer.", None, "Training hangs after the first epoch."])
def test_it_abstains_without_good_evidence(tracker, event, rest_github, body):
    assert "no change" in event(tracker.open(body)).out
    assert rest_github.writes == []


def test_it_abstains_below_the_threshold(tracker, event, rest_github, configure):
    configure("min_confidence = 1")
    assert "too unsure" in event(tracker.open(shape_error())).out
    assert rest_github.writes == []


def test_old_closed_locked_and_moved_issues_are_left_alone(tracker, event, rest_github):
    old, closed, locked, moved = (tracker.open(shape_error()) for _ in range(4))
    tracker.tickets[old].created_at -= timedelta(days=30)
    tracker.close(closed)
    tracker.tickets[locked].locked = True
    for number, why in ((old, "older than 7 days"), (closed, "closed"), (locked, "locked")):
        assert f"({why})" in event(number, action="edited").out
    rest_github.at_request(1, lambda _: tracker.transfer(moved))
    assert "transferred" in event(moved).out
    assert rest_github.writes == []


@pytest.mark.parametrize(("version", "came_back"), [("2.6.2", False), ("3.1.0", True)])
def test_a_fix_is_recommended_only_to_those_before_it(tracker, event, workspace, version, came_back):
    fixed = "SELECT class_id, 'fixed' AS status, '' AS reason, '3.0.0' AS fixed_in FROM classes"
    rows(workspace.store, f"INSERT INTO class_status BY NAME {fixed}")
    event(number := tracker.open(f"Paddle version: {version}\n{shape_error()}"))
    ticket = tracker.tickets[number]
    assert ("failure/regression" in ticket.labels) == came_back
    assert ("release 3.0.0" in ticket.comments[0].body) != came_back


@pytest.mark.parametrize("private", [True, False])
def test_another_repository_is_cited_only_if_it_is_public(tracker, event, workspace, cli, rest_github, private):
    error = IMPORT_ERROR.replace("paddle.fluid", "paddle_custom_device")
    ingest(workspace.store, [Issue(error, repo="acme/paddle-next", number=8)], workspace.profiles)
    cli("classify")
    rest_github.intercept = lambda r: Answer(200, {"private": private}) if r.path.endswith("-next") else None
    event(number := tracker.open(error))
    assert ("acme/paddle-next#8" in tracker.tickets[number].comments[0].body) != private


@pytest.mark.parametrize("arrived", [True, False])
def test_a_comment_whose_answer_is_lost_ends_up_there_once(tracker, event, rest_github, cli, arrived):
    def lose_the_first(request):
        if request.method == "POST" and request.path.endswith("/comments"):
            rest_github.intercept = lambda _: None
            return rest_github.answer(request) and HANG_UP if arrived else refusal(502, "Bad gateway")
        return None

    rest_github.intercept = lose_the_first
    event(number := tracker.open(shape_error()))
    assert len(tracker.tickets[number].comments) == 1
    states = [entry["state"] for entry in cli("bot", "log", "--json").rows if entry["verb"] == "comment"]
    assert states == (["done"] if arrived else ["failed", "done"])


def test_a_missing_permission_is_an_error_and_costs_no_label(tracker, event, rest_github):
    rest_github.intercept = lambda r: refusal(403, "Resource not accessible") if r.method == "POST" else None
    number = tracker.open(shape_error())
    assert "not accessible" in event(number, status=1).err
    rest_github.intercept = lambda _: None
    event(number)
    assert tracker.tickets[number].labels == SHAPE


@pytest.mark.parametrize("prefix", ["status/", "Type/failure-", "", "failure", "a" * 40 + "/"])
def test_prefixes_that_are_not_its_own_are_refused(tracker, event, rest_github, configure, prefix):
    configure(f'prefix = "{prefix}"')
    assert "bot.prefix" in event(tracker.open(shape_error()), status=1).err
    assert rest_github.requests == []


def test_the_settings_can_apply_rename_and_switch_off(tracker, event, configure):
    configure("apply = true", 'prefix = "triage: "')
    event(first := tracker.open(shape_error()), "--json")
    configure("enabled = false")
    event(second := tracker.open(shape_error()))
    assert (tracker.tickets[first].labels, tracker.tickets[second].labels) == (["triage: shape", "triage: known"], [])


def test_without_credentials_it_only_shows_what_it_would_do(tracker, event, rest_github, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    number = tracker.open(shape_error())
    assert "| Earlier reports: #1" in event(number, "--comment").out
    assert "GITHUB_TOKEN" in event(number, status=2).err
    assert rest_github.requests == []


def test_it_does_not_wait_for_a_flow(tracker, event, workspace):
    with workspace.store.turn():
        event(number := tracker.open(shape_error()))
    assert tracker.tickets[number].labels == SHAPE


@pytest.mark.parametrize(
    "text", ["{", "[]", '{"action": "opened", "issue": {"number": 1}, "repository": {"full_name": "a/../b"}}']
)
def test_a_broken_event_gets_one_line(cli, event, tmp_path, text):
    (tmp_path / "event.json").write_text(text)
    result = cli("bot", "event")
    assert (result.status, len(result.err.splitlines())) == (1, 1)


def test_githubs_example_events_are_all_understood(cli, event, tmp_path, monkeypatch):
    peers.require()
    monkeypatch.delenv("GITHUB_TOKEN")
    for example in (*peers.example_webhooks("issues"), *peers.example_webhooks("issue_comment")):
        (tmp_path / "event.json").write_text(json.dumps(example))
        wanted = example["action"] in ("opened", "edited", "reopened") and "comment" not in example
        assert len(cli("bot", "event", "--json").rows) == (wanted and "pull_request" not in example["issue"])
