"""The report step."""

from pathlib import Path
from tempfile import TemporaryDirectory

from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import UsageError
from faultatlas_reports.extract import write_snapshot
from faultatlas_reports.files import write_report
from faultatlas_reports.publish import publish
from faultatlas_reports.snapshot import Snapshot
from faultatlas_reports.weekly import Weekly
from faultatlas_reports.weeks import Week


def report(workspace: Workspace, *, week: str | None = None, out: Path | None = None) -> Path:
    """Write the report of `week` (by default the latest with issues), and return the path of its page."""
    wanted = None if week is None else Week.parse(week)
    if out and out.exists() and not out.is_dir():
        raise UsageError(f"{out} is not a folder")
    # Built aside, so that a failure leaves the previous report whole.
    with TemporaryDirectory() as scratch:
        draft = Path(scratch)
        write_snapshot(workspace.store, workspace.profiles, draft / "snapshot")
        weekly = Weekly(Snapshot(draft / "snapshot", wanted))
        write_report(weekly, draft)
        folder = out or workspace.reports / str(weekly.week or "undated")
        publish(draft, folder)
    return folder / "index.html"
