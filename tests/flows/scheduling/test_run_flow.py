"""`faultatlas run` with a Prefect API."""

import json
import socket
import subprocess

from tests.flows.scheduling.prefect_api import BIN, Api

ISSUE = {
    "number": 1,
    "created_at": "2024-05-15T10:00:00Z",
    "body": "Traceback (most recent call last):\n  File \"train.py\", line 3, in <module>\nKeyError: 'learning_rate'",
}


def run(api, folder, lines, *options):
    (folder / "issues.jsonl").write_text("\n".join(lines))
    command = [BIN / "faultatlas", "run", "issues.jsonl", "--repo", "acme/widgets", *options]
    return subprocess.run(command, env=api.environment(folder), cwd=folder, capture_output=True, text=True, timeout=300)


def task_states(api, expected):
    return {name: task["state_type"] for name, task in api.tasks(api.latest_run("run"), expected).items()}


def test_run_is_a_flow_with_a_task_per_step(api, tmp_path):
    done = run(api, tmp_path, [json.dumps(ISSUE)])
    assert done.returncode == 0, done.stderr
    assert "learning_rate" in (tmp_path / "home/reports/2024-W20/index.html").read_text(encoding="utf-8")
    assert api.latest_run("run")["state_type"] == "COMPLETED"
    assert task_states(api, 5) == dict.fromkeys(("import", "classify", "confirm", "report", "announce"), "COMPLETED")
    [artifact] = api.of_run("artifacts", api.latest_run("run"))
    assert artifact["data"].split() == done.stdout.split()


def test_a_failed_step_fails_the_flow_without_a_traceback(api, tmp_path):
    done = run(api, tmp_path, [json.dumps(ISSUE)], "--profile", "nonesuch")
    assert done.returncode == 2
    assert "Traceback" not in done.stderr
    [line] = [line for line in done.stderr.splitlines() if line.startswith("faultatlas: ")]
    assert "nonesuch" in line
    assert api.latest_run("run")["state_type"] == "FAILED"
    assert task_states(api, 1) == {"import": "FAILED"}


def test_input_that_was_not_read_is_no_success(api, tmp_path):
    done = run(api, tmp_path, [json.dumps(ISSUE), '{"number": 2, "bo'])
    assert done.returncode == 1
    assert "index.html" in done.stdout
    assert api.latest_run("run")["state_type"] == "FAILED"


def test_a_server_that_is_down_gets_one_line(tmp_path):
    # Bound but not listening: the port is this test's own, and refuses connections.
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        done = run(Api(f"http://127.0.0.1:{reserved.getsockname()[1]}/api"), tmp_path, [json.dumps(ISSUE)])
    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    assert "cannot reach the Prefect API" in line
