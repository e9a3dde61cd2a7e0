"""`bot poll`, `bot undo` and `bot replay`."""

from datetime import timedelta

from tests.github.fixtures import IMPORT_ERROR, REPO, shape_error
from tests.github.rest_api import refusal
from tests.github.server import ACTIONS_TOKEN


def poll(cli, *options):
    return [look["number"] for look in cli("bot", "poll", REPO, "--json", *options).rows if look["actions"]]


def test_a_poll_takes_recent_issues_up_to_its_cap_and_looks_again_at_edits(tracker, cli, configure):
    configure("apply = true", "max_issues = 2")
    old, *recent = (tracker.open(shape_error()) for _ in range(4))
    tracker.tickets[old].created_at -= timedelta(days=30)
    tracker.edit(tracker.open_pull(), shape_error())
    assert poll(cli, "--dry-run") == poll(cli) == recent[:2]
    assert poll(cli) == recent[2:]
    assert cli("bot", "poll", REPO).out == ""
    tracker.edit(recent[0], IMPORT_ERROR)
    assert poll(cli) == recent[:1]
    assert [number for number, ticket in tracker.tickets.items() if ticket.labels] == recent


def test_one_issue_that_fails_stops_no_other_and_is_tried_again(tracker, cli, rest_github):
    first, second = tracker.open(shape_error()), tracker.open(shape_error())
    rest_github.intercept = lambda r: refusal(422, "No") if r.path.endswith(f"/{first}/labels") else None
    assert cli("bot", "poll", "acme/typo", REPO, "--apply").status == 1
    assert tracker.tickets[second].labels
    rest_github.intercept = lambda _: None
    assert poll(cli, "--apply") == [first]


def test_undo_takes_back_the_last_run_and_only_its_own(tracker, cli, event):
    event(kept := tracker.open(shape_error()))
    event(undone := tracker.open(shape_error()))
    tracker.label(undone, "failure/by-hand")
    tracker.comment(undone, "Thanks")
    ticket = tracker.tickets[undone]
    assert "would remove-label" in cli("bot", "undo").out
    assert len(ticket.labels) == 3
    assert cli("bot", "undo", "--apply").status == 0
    assert "left alone" in event(undone, action="edited").out
    assert (ticket.labels, [comment.body for comment in ticket.comments]) == (["failure/by-hand"], ["Thanks"])
    assert len(tracker.tickets[kept].labels) == 2
    run = cli("bot", "log", "--json").rows[0]["run"]
    assert cli("bot", "undo", "--run", run, "--apply").status == 0
    assert tracker.tickets[kept].labels == []


def test_what_a_workflow_did_can_be_undone_from_elsewhere(tracker, cli, event, workspace, monkeypatch):
    with monkeypatch.context() as workflow:
        workflow.setenv("GITHUB_TOKEN", ACTIONS_TOKEN)
        event(number := tracker.open(shape_error()))
    for file in workspace.home.glob("bot.sqlite*"):
        file.unlink()
    assert cli("bot", "undo").status == 1
    assert cli("bot", "undo", f"{REPO}#{number}", "--apply").status == 0
    assert (tracker.tickets[number].labels, tracker.tickets[number].comments) == ([], [])


def test_a_replay_calls_nobody_and_cites_only_earlier_issues(tracker, cli, rest_github, configure):
    configure("apply = true")
    looks = cli("bot", "replay", REPO, "--comment", "--json").rows
    assert [len(look["actions"]) for look in looks] == [1, 3, 3, 3, 1]
    assert "Earlier reports: #1\n" in looks[1]["actions"][2]["value"]
    assert "Of 2 issues, 0 left alone" in cli("bot", "replay", "--limit", "2").err
    assert (rest_github.requests, cli("bot", "log", "--json").rows) == ([], [])
