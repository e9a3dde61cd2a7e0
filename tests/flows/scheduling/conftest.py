import subprocess
import sys

import pytest

from tests.classifier.repro.fixtures import bwrap, index, toy_workspace, tracker  # noqa: F401
from tests.flows.scheduling.prefect_api import prefect_server


@pytest.fixture(scope="session")
def api(tmp_path_factory):
    with prefect_server(tmp_path_factory.mktemp("prefect-server")) as running:
        yield running


@pytest.fixture
def run_flows(api, workspace, tmp_path):
    """Run scheduled flows one after the other, in one new process. Returns the last one's run, with its artifact."""

    def run(*jobs):
        calls = [f"SCHEDULED[{job!r}]({str(workspace.home)!r}, return_state=True)" for job in jobs]
        program = "\n".join(["from faultatlas_flows.scheduling.flows import SCHEDULED", *calls])
        done = subprocess.run(
            [sys.executable, "-c", program], env=api.environment(tmp_path), cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
        latest = api.latest_run(jobs[-1])
        [artifact] = api.of_run("artifacts", latest)
        return latest | {"summary": artifact["data"]}

    return run


@pytest.fixture
def configure(workspace):
    """Give the workspace sources and more tables. What it has under [confirm] stays, and can be added to."""

    def write(sources, *lines):
        workspace.home.mkdir(exist_ok=True)
        before = workspace.settings_file.read_text() if workspace.settings_file.exists() else ""
        workspace.settings_file.write_text("\n".join([f"sources = {list(map(str, sources))!r}", before, *lines]))

    return write
