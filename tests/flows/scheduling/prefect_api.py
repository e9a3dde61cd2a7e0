"""A real Prefect server on loopback, and the processes that tests point at it."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import requests
from requests.adapters import HTTPAdapter, Retry

from faultatlas_flows.scheduling.api import NO_TELEMETRY
from tests.github.fixtures import free_port

BIN = Path(sys.executable).parent
QUICK = {"PREFECT_RUNNER_POLL_FREQUENCY": "1", "PREFECT_WORKER_QUERY_SECONDS": "0.5"}


def environment(**settings):
    """Without the developer's own Prefect settings or proxies."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
    direct = {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1", "FAULTATLAS_DEBUG": ""}
    return kept | NO_TELEMETRY | QUICK | direct | {name: str(value) for name, value in settings.items()}


def eventually(answer):
    """Servers and workers go at their own pace. The limit only keeps a broken test from hanging."""
    for _ in range(1000):
        with suppress(requests.ConnectionError):
            if found := answer():
                return found
        time.sleep(0.3)
    pytest.fail("it never happened")


@contextmanager
def running(command, **options):
    """Afterwards the process is gone, with all that it started."""
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


class Api:
    def __init__(self, url):
        self.url = url
        self._session = requests.Session()
        self._session.trust_env = False
        # Prefect answers 503 while its database is busy, and expects to be asked again.
        retry = Retry(
            total=50, connect=0, status_forcelist=[503], allowed_methods=None, backoff_factor=0.1, backoff_max=1
        )
        self._session.mount("http://", HTTPAdapter(max_retries=retry))

    def post(self, path, **body):
        # A connection of its own each time, since the server closes idle ones.
        response = self._session.post(f"{self.url}/{path}", json=body, headers={"connection": "close"}, timeout=120)
        response.raise_for_status()
        return response.json()

    def find(self, things, **filters):
        return self.post(f"{things}/filter", **filters)

    def latest_run(self, job):
        return self.find("flow_runs", flows={"name": {"any_": [f"faultatlas-{job}"]}}, sort="START_TIME_DESC")[0]

    def of_run(self, things, run):
        return self.find(things, flow_runs={"id": {"any_": [run["id"]]}})

    def tasks(self, run, expected):
        """They are recorded a little after they end."""

        def ended():
            tasks = {task["name"].partition("-")[0]: task for task in self.of_run("task_runs", run) if task["end_time"]}
            return len(tasks) >= expected and tasks

        return eventually(ended)

    def environment(self, folder):
        return environment(PREFECT_API_URL=self.url, PREFECT_HOME=folder / "prefect")


@contextmanager
def prefect_server(home):
    port = free_port()
    api = Api(f"http://127.0.0.1:{port}/api")
    command = [BIN / "prefect", "server", "start", "--host", "127.0.0.1", "--port", str(port), "--no-ui"]
    with running(command, env=environment(PREFECT_HOME=home), cwd=home, stdout=subprocess.DEVNULL) as server:
        eventually(lambda: server.poll() is not None or api.find("flows") == [])
        assert server.poll() is None, "the Prefect server did not start"
        yield api
