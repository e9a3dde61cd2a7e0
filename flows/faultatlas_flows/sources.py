"""Telling repositories from paths among a run's sources."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import UsageError
from faultatlas_miner.sources.github.host import is_repo

_FILE_ENDINGS = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".md", ".txt", ".log", ".gz")


class Sources(NamedTuple):
    paths: tuple[Path, ...]
    repos: tuple[str, ...]


def split_sources(names: Iterable[str], folder: Path) -> Sources:
    """What exists is a path. So is a missing `data/issues.csv`: a typing error, not to be asked of GitHub."""
    paths, repos = [], []
    for name in names:
        path = folder / Path(name).expanduser()
        mistyped = path.suffix.lower() in _FILE_ENDINGS
        if is_repo(name) and not path.exists() and not mistyped:
            repos.append(name)
        else:
            paths.append(path)
    return Sources(tuple(paths), tuple(repos))


def configured_sources(workspace: Workspace) -> Sources:
    return split_sources(workspace.settings.sources, workspace.home)


def required_sources(workspace: Workspace) -> Sources:
    if not workspace.settings.sources:
        raise UsageError(f"{workspace.settings_file} lists no `sources`: `faultatlas init OWNER/REPO` writes one")
    return configured_sources(workspace)
