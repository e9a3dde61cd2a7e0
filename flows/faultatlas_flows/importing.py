"""The import step."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from faultatlas_flows.workspace import Workspace
from faultatlas_miner.ingest import ingest, reparse
from faultatlas_miner.progress import Progress, silent
from faultatlas_miner.sources.files import IssueFiles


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
