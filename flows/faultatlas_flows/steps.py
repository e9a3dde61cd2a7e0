"""The import and classify steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import faultatlas_classifier
import faultatlas_data
import faultatlas_miner.parse
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.ingest import ingest, reparse
from faultatlas_miner.profiles import BASE
from faultatlas_miner.progress import Progress, silent
from faultatlas_miner.sources.files import IssueFiles
from faultatlas_miner.store import freshness
from faultatlas_miner.store.overview import totals


@dataclass(frozen=True)
class Imported:
    issues: int = 0
    new: int = 0
    changed: int = 0
    pull_requests: int = 0
    skipped_files: int = 0
    problems: tuple[str, ...] = ()
    """The rows and files that could not be read. All others were stored."""


def import_issues(
    workspace: Workspace,
    paths: Sequence[Path],
    *,
    repo: str | None = None,
    profile: str | None = None,
    encoding: str = "utf-8",
    progress: Progress = silent,
) -> Imported:
    files = IssueFiles([Path(path) for path in paths], repo, encoding)
    if profile:
        workspace.profiles.get(profile)
    done = ingest(workspace.store, files, workspace.profiles, profile, progress)
    reparse(workspace.store, workspace.profiles)
    return Imported(
        done.issues, done.new, done.changed, files.pull_requests, files.skipped_files, tuple(files.problems)
    )


def classify(workspace: Workspace, progress: Progress = silent) -> int:
    """Bring the parses, the classes and their statuses up to date. Returns the number of classes."""
    store = workspace.store
    reparse(store, workspace.profiles, progress)
    version = _derivation_version(workspace)
    with store.write() as connection:
        inputs = f"{version} {freshness.sources_digest(connection)}"
        if inputs == freshness.load_refreshed(connection):
            return int(totals(connection)["classes"])
        # Until the work is done, the tables fit no inputs, not even the earlier ones.
        freshness.save_refreshed(connection, None)

    from faultatlas_classifier.classify import classify as update_classes
    from faultatlas_flows.confirming import proven_wordings, refresh_history

    classes = update_classes(store, workspace.profiles, proven_wordings(workspace), progress)
    refresh_history(workspace)
    with store.write() as connection:
        freshness.save_refreshed(connection, inputs)
    return classes


def _derivation_version(workspace: Workspace) -> str:
    """Changes with any code, profile, recipe or bundled repro that a class or a verdict could depend on."""
    packages = (faultatlas_data, faultatlas_miner.parse, faultatlas_classifier)
    folders = [*(Path(package.__path__[0]) for package in packages), workspace.home / "profiles"]
    files = (file for folder in folders for file in folder.rglob("*") if file.suffix in (".py", ".toml", ".gz"))
    return workspace.profiles.get(BASE).version_with(filter(Path.is_file, files))
