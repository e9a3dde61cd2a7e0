"""`faultatlas serve`, as a process."""

import json
import signal
import threading
import tomllib
from contextlib import suppress

import psutil
import requests

from tests.flows.scheduling.prefect_api import BIN, environment, eventually, running
from tests.github.fixtures import REPO
from tests.github.server import TOKEN

BY_HAND = [f'{job} = ""' for job in ("confirm", "releases", "report")]


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_a_new_issue_becomes_a_class_a_label_a_workers_verdict_and_a_line_in_the_report(
    api, configure, tracker, rest_github, workspace, cli, tmp_path
):
    worker_home = tmp_path / "worker"
    (worker_home / "workspace").mkdir(parents=True)
    (worker_home / "workspace/faultatlas.toml").write_text(workspace.settings_file.read_text())
    schedule = ("[schedule]", 'name = "whole"', 'timezone = "Asia/Shanghai"', 'update = "0 0 29 2 *"', *BY_HAND)
    configure([REPO], 'releases = ["3.2.0"]', *schedule, "[bot]", "apply = true", "[pool]", 'name = "cards"')
    number = rest_github.tracker.open(tracker.report(1, "always")["body"], "A convolution fails")
    own = {"HOME": worker_home, "FAULTATLAS_HOME": worker_home / "workspace", "FAULTATLAS_CACHE": worker_home / "cache"}
    inherited = {name: value for name, value in api.environment(worker_home).items() if "GITHUB" not in name}
    start_worker = [BIN / "prefect", "worker", "start", "-p", "cards", "-q", "gpu", "-t", "process", "-l", "1"]
    ours = {"name": {"any_": ["whole"]}}

    def deployments():
        found = api.find("deployments", deployments=ours)
        return {each["entrypoint"].rpartition(".")[2]: each for each in found}

    def ended(job):
        final = {"state": {"type": {"any_": ["COMPLETED", "FAILED", "CRASHED"]}}}
        flow = {"name": {"any_": [f"faultatlas-{job}"]}}
        runs = api.find("flow_runs", flows=flow, deployments=ours, flow_runs=final, sort="START_TIME_ASC")
        return [run["state_type"] for run in runs]

    # The first request is held until the run that made it has been killed.
    asked, killed = threading.Event(), threading.Event()
    rest_github.at_request(1, lambda _: asked.set() or (killed.wait() and None))
    scheduler = api.environment(tmp_path) | {"FAULTATLAS_CACHE": str(tmp_path / "cache")}
    with (
        running([BIN / "faultatlas", "serve"], env=scheduler, cwd=tmp_path) as server,
        running(start_worker, env=inherited | {name: str(path) for name, path in own.items()}, cwd=worker_home),
    ):
        eventually(asked.is_set)
        [flow_process] = [each for each in psutil.Process(server.pid).children() if "prefect.engine" in each.cmdline()]
        flow_process.kill()
        killed.set()
        assert eventually(lambda: ended("update")[1:] and ended("update")) == ["CRASHED", "COMPLETED"]
        assert rest_github.tracker.tickets[number].labels == ["failure/shape"]
        [cron] = deployments()["update"]["schedules"]
        assert (cron["schedule"]["cron"], cron["schedule"]["timezone"]) == ("0 0 29 2 *", "Asia/Shanghai")

        for job in ("confirm", "report"):
            api.post(f"deployments/{deployments()[job]['id']}/create_flow_run")
        assert eventually(lambda: ended("report")) == ended("confirm") == ["COMPLETED"]
        assert cli("status", "--json").rows[0]["serving"]
        assert "another `faultatlas serve`" in cli("serve").err
        server.terminate()
        assert server.wait() == 0
    assert all(deployment["paused"] for deployment in deployments().values())

    assert (tracker.verdicts(number), tracker.status(number)) == (["reproduced"], "confirmed")
    page = max(workspace.reports.glob("*/index.html")).read_text(encoding="utf-8")
    assert tracker.class_of(number) in page
    assert "It reproduces on 3.2.0" in page

    assert list(worker_home.glob("cache/environments/paddle-3.2.0-*"))
    assert not list(tmp_path.glob("cache/environments/*"))
    assert not list(worker_home.rglob("*.duckdb"))
    batches = api.find("flow_runs", work_pools={"name": {"any_": ["cards"]}})
    assert {(each["work_queue_name"], each["state_type"]) for each in batches} == {("gpu", "COMPLETED")}
    assert TOKEN not in json.dumps([batches, api.find("deployments"), api.find("logs")])


def test_the_local_server_has_a_password_and_neither_it_nor_a_run_outlives_a_kill(
    configure, workspace, rest_github, tmp_path
):
    configure([REPO], "[schedule]", *BY_HAND)
    (workspace.home / "prefect").mkdir(mode=0o755)
    asked, over = threading.Event(), threading.Event()
    rest_github.intercept = lambda _: asked.set() or (over.wait() and None)
    settings = environment(PREFECT_HOME=tmp_path / "unused")
    log = tmp_path / "log"
    with (
        log.open("w") as errors,
        running([BIN / "faultatlas", "serve", "--port", "0"], env=settings, cwd=tmp_path, stderr=errors) as server,
        requests.Session() as session,
    ):
        eventually(lambda: "Serving" in log.read_text() or server.poll() is not None)
        assert server.poll() is None, log.read_text()
        profile = tomllib.loads((workspace.home / "prefect/profiles.toml").read_text())["profiles"]["local"]
        url, login = f"{profile['PREFECT_API_URL']}/deployments/filter", profile["PREFECT_API_AUTH_STRING"].split(":")
        session.trust_env = False
        assert url.startswith("http://127.0.0.1:")
        assert session.post(url).status_code == 401
        assert len(session.post(url, auth=tuple(login)).json()) == 4
        assert (workspace.home / "prefect").stat().st_mode & 0o077 == 0
        eventually(asked.is_set)
        children = psutil.Process(server.pid).children()
        assert [child.environ()["DO_NOT_TRACK"] for child in children] == ["1", "1"]
        server.send_signal(signal.SIGKILL)
        eventually(lambda: not any(map(is_alive, children)))
        over.set()
    assert not (workspace.home / "prefect/profiles.toml").exists()


def test_what_a_killed_server_left_is_cleared_when_the_next_one_starts(api, configure, tmp_path):
    configure([REPO], "[schedule]", 'name = "cleared"', 'update = ""', *BY_HAND)
    flow = api.post("flows/", name="faultatlas-update")
    deployment = api.post("deployments/", name="cleared", flow_id=flow["id"])
    past = {"scheduled_time": "2024-01-01T00:00:00Z"}
    for state, tags in (({"type": "RUNNING"}, []), ({"type": "SCHEDULED", "state_details": past}, ["auto-scheduled"])):
        api.post("flow_runs/", flow_id=flow["id"], deployment_id=deployment["id"], state=state, tags=tags)

    def states():
        return [run["state_type"] for run in api.find("flow_runs", deployments={"name": {"any_": ["cleared"]}})]

    assert sorted(states()) == ["RUNNING", "SCHEDULED"]
    with running([BIN / "faultatlas", "serve"], env=api.environment(tmp_path), cwd=tmp_path):
        assert eventually(lambda: len(states()) == 1 and states()) == ["CRASHED"]
