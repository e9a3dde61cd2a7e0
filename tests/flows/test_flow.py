"""`faultatlas run` against a real Prefect server, which these tests start on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest
import requests

from faultatlas_flows.steps import STEPS

BIN = Path(sys.executable).parent
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
}
ISSUE = {
    "number": 1,
    "created_at": "2024-05-15T10:00:00Z",
    "body": "Traceback (most recent call last):\n  File \"train.py\", line 3, in <module>\nKeyError: 'learning_rate'",
}


def environment(**settings: str) -> dict[str, str]:
    """Without the developer's own Prefect settings or proxies."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
    return kept | NO_TELEMETRY | {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1", "FAULTATLAS_DEBUG": ""} | settings


def eventually(answer: Callable[[], Any]) -> Any:
    """The server starts, and records task runs, in its own time."""
    for _ in range(600):
        try:
            if found := answer():
                return found
        except requests.ConnectionError:
            pass
        time.sleep(0.3)
    pytest.fail("the Prefect server never gave the expected answer")


def query(api: str, things: str, **filters: object) -> list[dict[str, Any]]:
    with requests.Session() as session:
        session.trust_env = False
        response = session.post(f"{api}/{things}/filter", json=filters, timeout=60)
    response.raise_for_status()
    return response.json()


@pytest.fixture(scope="module")
def api(tmp_path_factory: pytest.TempPathFactory) -> Iterator[str]:
    home = tmp_path_factory.mktemp("prefect-server")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}/api"
    command = [BIN / "prefect", "server", "start", "--host", "127.0.0.1", "--port", str(port), "--no-ui"]
    with subprocess.Popen(command, env=environment(PREFECT_HOME=str(home)), cwd=home) as server:
        try:
            eventually(lambda: server.poll() is not None or query(url, "flows") == [])
            assert server.poll() is None, "the Prefect server did not start"
            yield url
        finally:
            server.terminate()


def run(api: str, folder: Path, lines: list[str], *options: str) -> subprocess.CompletedProcess[str]:
    (folder / "issues.jsonl").write_text("\n".join(lines))
    settings = environment(PREFECT_API_URL=api, PREFECT_HOME=str(folder / "prefect"))
    command = [BIN / "faultatlas", "run", "issues.jsonl", "--repo", "acme/widgets", *options]
    return subprocess.run(command, env=settings, cwd=folder, capture_output=True, text=True, timeout=300)


def latest_flow_run(api: str) -> dict[str, Any]:
    return query(api, "flow_runs", sort="START_TIME_DESC")[0]


def task_states(api: str, expected: int) -> dict[str, str]:
    of_the_run = {"id": {"any_": [latest_flow_run(api)["id"]]}}

    def ended() -> dict[str, str]:
        runs = query(api, "task_runs", flow_runs=of_the_run)
        states = {run["name"].partition("-")[0]: run["state_type"] for run in runs if run["end_time"]}
        return states if len(states) >= expected else {}

    return eventually(ended)


def test_run_is_a_flow_with_a_task_per_step(api: str, tmp_path: Path) -> None:
    done = run(api, tmp_path, [json.dumps(ISSUE)])
    assert done.returncode == 0, done.stderr
    assert "learning_rate" in (tmp_path / "home/reports/2024-W20/index.html").read_text(encoding="utf-8")
    assert latest_flow_run(api)["state_type"] == "COMPLETED"
    assert task_states(api, len(STEPS)) == {step.name: "COMPLETED" for step in STEPS}
    [artifact] = query(api, "artifacts", flow_runs={"id": {"any_": [latest_flow_run(api)["id"]]}})
    assert artifact["data"].split() == done.stdout.split()


def test_a_failed_step_fails_the_flow_without_a_traceback(api: str, tmp_path: Path) -> None:
    done = run(api, tmp_path, [json.dumps(ISSUE)], "--profile", "nonesuch")
    assert done.returncode == 2
    assert "Traceback" not in done.stderr
    [line] = [line for line in done.stderr.splitlines() if line.startswith("faultatlas: ")]
    assert "nonesuch" in line
    assert latest_flow_run(api)["state_type"] == "FAILED"
    assert task_states(api, 1) == {"import": "FAILED"}


def test_input_that_was_not_read_is_no_success(api: str, tmp_path: Path) -> None:
    done = run(api, tmp_path, [json.dumps(ISSUE), '{"number": 2, "bo'])
    assert done.returncode == 1
    assert "index.html" in done.stdout
    assert latest_flow_run(api)["state_type"] == "FAILED"


def test_a_server_that_is_down_gets_one_line(tmp_path: Path) -> None:
    # Bound but not listening: the port is this test's own, and refuses connections.
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        done = run(f"http://127.0.0.1:{reserved.getsockname()[1]}/api", tmp_path, [json.dumps(ISSUE)])
    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    assert "cannot reach the Prefect API" in line
