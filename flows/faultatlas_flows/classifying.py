"""The classify step."""

from pathlib import Path

import faultatlas_classifier
import faultatlas_data
import faultatlas_miner.parse
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.ingest import reparse
from faultatlas_miner.profiles import BASE
from faultatlas_miner.progress import Progress, silent
from faultatlas_miner.store import freshness
from faultatlas_miner.store.overview import totals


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
    from faultatlas_flows.judging import proven_wordings, refresh_history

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
