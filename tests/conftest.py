import json
from dataclasses import dataclass

import pytest

from faultatlas_flows.cli.main import call
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.profiles import Profiles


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
