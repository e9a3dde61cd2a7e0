"""The import step, and taking an import back."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import UsageError
from faultatlas_miner.ingest import ingest, reparse
from faultatlas_miner.progress import Progress, silent
from faultatlas_miner.sources.files import IssueFiles
from faultatlas_miner.sources.rows import names_issue
from faultatlas_miner.store.issues import load_versions, load_without_repo
from faultatlas_miner.store.moves import delete_issues, delete_scripts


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
    with workspace.store.read() as connection:
        files.stored = load_without_repo(connection)
    done = ingest(workspace.store, files, workspace.profiles, profile, progress)
    reparse(workspace.store, workspace.profiles)
    return Imported(
        done.issues, done.new, done.changed, files.pull_requests, files.skipped_files, tuple(files.problems)
    )


def forget_issues(workspace: Workspace, names: Sequence[str]) -> int:
    """Remove stored issues with their scripts and runs, all of them or none. Returns how many."""
    with workspace.store.turn(), workspace.store.write() as connection:
        stored, keys = load_versions(connection), set()
        for name in names:
            named = [name] if name in stored else [key for key in stored if names_issue(name, key)]
            if len(named) != 1:
                raise UsageError(f"{name} names {', '.join(sorted(named)[:5]) or 'no stored issue'}; name exactly one")
            keys.update(named)
        delete_scripts(connection, keys)
        delete_issues(connection, keys)
    return len(keys)
