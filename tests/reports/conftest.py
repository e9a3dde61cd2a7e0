import pytest

from faultatlas_flows.workspace import Workspace
from tests.reports.tracker import Tracker


@pytest.fixture
def tracker(workspace: Workspace) -> Tracker:
    return Tracker(workspace)
