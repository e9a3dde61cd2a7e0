"""The scheduled flows when things go wrong, and their events."""

import threading

from tests.flows.scheduling.prefect_api import eventually
from tests.github.fixtures import REPO, shape_error
from tests.github.rest_api import Answer


def test_an_outage_is_tried_again_and_a_missing_repository_stops_nothing_but_is_no_success(
    api, run_flows, configure, rest_github, cli
):
    number = rest_github.tracker.open(shape_error())
    configure(["acme/nonesuch", REPO], "[schedule]", "retry_seconds = [0, 0]", "[bot]", "apply = true")
    outage = [Answer(503, {"message": "Down"}, {"retry-after": "0"})] * 6
    rest_github.intercept = lambda request: outage.pop() if outage and REPO in request.path else None

    run = run_flows("update")
    assert rest_github.tracker.tickets[number].labels == ["failure/shape"]
    assert run["state_type"] == "FAILED", run["summary"]
    assert "acme/nonesuch" in run["state"]["message"]
    assert "Labels:         1 failure/shape" in run["summary"]
    assert "Failed:         the sync of acme/nonesuch failed" in run["summary"]
    assert f"sync of {REPO}" not in run["summary"]
    tasks = {name: (task["state_type"], task["run_count"]) for name, task in api.tasks(run, 4).items()}
    assert tasks == {
        "sync": ("FAILED", 2),
        "classify": ("COMPLETED", 1),
        "label": ("FAILED", 1),
        "announce": ("COMPLETED", 1),
    }
    assert "update: the sync of acme/nonesuch failed" in cli("status").out


def test_a_new_release_is_confirmed_and_its_regression_is_announced_once(
    api, run_flows, configure, tracker, workspace, tmp_path
):
    tracker.report(1, "dropped")
    tracker.report(2, "stricter")
    tracker.classify()
    configure([tmp_path / "issues.jsonl"], 'releases = ["3.0.0"]')

    run_flows("releases")
    # Runs on a release in between show that the same regression began earlier.
    with workspace.store.write() as connection:
        connection.execute("UPDATE run_log SET release = '3.1.5' WHERE release = '3.2.0'")
    last = run_flows("confirm", "releases")
    assert (tracker.verdicts(1), tracker.status(1), tracker.status(2)) == (
        ["passed", "reproduced", "reproduced"],
        "regressed",
        "changed",
    )
    assert (last["state_type"], last["summary"].strip()) == ("COMPLETED", "No new release.")

    def events(prefix):
        return api.find("events", filter={"event": {"prefix": [prefix]}})["events"]

    # Events are stored in order, so all of ours are there once the end of the last run is.
    eventually(lambda: any(last["id"] in str(event["resource"]) for event in events("prefect.flow-run.Completed")))
    [event] = eventually(lambda: events("faultatlas."))
    assert event["event"] == "faultatlas.class.regressed"
    assert event["payload"]["class_id"] == tracker.class_of(1)
    assert event["payload"]["regressed_in"] == "3.2.0"
    assert event["payload"]["url"] == "https://github.com/toy/paddle/issues/1"


def test_a_silent_workers_batch_is_sent_again_and_with_no_worker_the_scripts_are_not_run(
    api, run_flows, configure, tracker, tmp_path
):
    tracker.report(1, "always")
    tracker.classify()
    pool = ("[pool]", 'name = "deserted"', "wait_seconds = 12", "silence_seconds = 1")
    configure([tmp_path / "issues.jsonl"], 'releases = ["3.2.0"]', *pool)

    def batches():
        return api.find("flow_runs", work_pools={"name": {"any_": ["deserted"]}}, sort="EXPECTED_START_TIME_ASC")

    def take_one_and_fall_silent():
        api.post(f"flow_runs/{eventually(batches)[0]['id']}/set_state", state={"type": "RUNNING"}, force=True)

    threading.Thread(target=take_one_and_fall_silent, daemon=True).start()
    run = run_flows("confirm")
    assert [(each["work_queue_name"], each["state_type"]) for each in batches()] == [
        ("gpu", "CRASHED"),
        ("gpu", "CANCELLED"),
    ]
    [script] = tracker.runs(1)
    assert (script["verdict"], script["release"]) == ("not-run", "3.2.0")
    assert "no worker took a batch" in script["reason"]
    assert run["state_type"] == "FAILED"
