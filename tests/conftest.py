import json
import os
import socket
from dataclasses import dataclass

import pytest

from faultatlas_flows.cli.main import call
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.profiles import Profiles

pytest_plugins = ["tests.github.fixtures"]


def pytest_addoption(parser):
    parser.addoption("--update-golden", action="store_true", help="rewrite the expected results in tests/golden")


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.status == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture(scope="session", autouse=True)
def _no_real_github():
    """GitHub is a loopback port of this session's that refuses connections, until a test starts a server."""
    with socket.socket() as reserved, pytest.MonkeyPatch.context() as patch:
        reserved.bind(("127.0.0.1", 0))
        nowhere = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        for name in list(os.environ):
            if name.startswith(("GITHUB_", "FAULTATLAS_WEBHOOK_")):
                patch.delenv(name)
        # The variable is for the processes that tests start, and the default for a test that unsets it.
        patch.setenv("GITHUB_API_URL", nowhere)
        patch.setattr("faultatlas_miner.sources.github.host.DEFAULT_API_URL", nowhere)
        patch.setenv("no_proxy", ",".join(filter(None, [os.environ.get("no_proxy"), "127.0.0.1"])))
        yield


@pytest.fixture(autouse=True)
def _no_outside_services(monkeypatch, tmp_path):
    """A developer's own Prefect server and workspace are never a test's."""
    monkeypatch.delenv("PREFECT_API_URL", raising=False)
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path / "prefect"))
    monkeypatch.setenv("FAULTATLAS_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("FAULTATLAS_DEBUG", "1")


@pytest.fixture
def workspace():
    return Workspace.from_environment()


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        capsys.readouterr()
        status = call([str(argument) for argument in arguments])
        return Result(status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def paddle():
    return Profiles().get("paddle")
