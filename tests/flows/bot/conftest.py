import shutil

import pytest

from faultatlas_flows import classifying
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.ingest import ingest
from faultatlas_miner.records import Issue
from tests.github.fixtures import IMPORT_ERROR, REPO, shape_error
from tests.github.webhooks import payload_of

EARLIER = (shape_error(2), shape_error(4), shape_error(5), shape_error(6), IMPORT_ERROR)


@pytest.fixture(scope="session")
def classified_store(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("classified"))
    issues = (Issue(body, repo=REPO, number=number) for number, body in enumerate(EARLIER, 1))
    ingest(workspace.store, issues, workspace.profiles)
    classifying.classify(workspace)
    return workspace.store.path


@pytest.fixture
def configure(workspace):
    def write(*lines):
        workspace.home.mkdir(exist_ok=True)
        (workspace.home / "faultatlas.toml").write_text("\n".join(["[bot]", "write_interval = 0", *lines]))

    return write


@pytest.fixture
def classes(workspace, classified_store, configure):
    """Issues 1 to 4 are one shape error, and 5 is an import error."""
    configure()
    shutil.copyfile(classified_store, workspace.store.path)


@pytest.fixture
def tracker(rest_github, classes, monkeypatch):
    monkeypatch.setattr("faultatlas_flows.bot.acting.sleep", lambda _: None)
    for body in EARLIER:
        rest_github.tracker.close(rest_github.tracker.open(body))
    return rest_github.tracker


@pytest.fixture
def event(cli, rest_github, monkeypatch, tmp_path):
    """Run `bot event` for an issue, writing and commenting unless other options are given."""
    path = tmp_path / "event.json"
    monkeypatch.setenv("GITHUB_EVENT_PATH", str(path))

    def run(number, *options, action="opened", status=0):
        path.write_bytes(payload_of(rest_github, number, action))
        result = cli("bot", "event", *(options or ("--apply", "--comment")))
        assert result.status == status, result.err
        return result

    return run
