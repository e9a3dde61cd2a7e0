"""The sync step."""

from collections.abc import Callable, Sequence

from faultatlas_flows.workspace import Workspace
from faultatlas_miner.ingest import reparse
from faultatlas_miner.progress import Notify, quiet
from faultatlas_miner.sources.github.client import Client
from faultatlas_miner.sources.github.mirror import Mirror
from faultatlas_miner.sources.github.sync import Outcome, Status, Sync
from faultatlas_miner.store import moves
from faultatlas_miner.store.database import Connection


def sync(
    workspace: Workspace,
    repos: Sequence[str],
    *,
    profile: str | None = None,
    reconcile: bool = False,
    max_wait: float | None = None,
    watch: Callable[[Status], None] = lambda _: None,
    notify: Notify = quiet,
) -> list[Outcome]:
    """Sync each repository in turn. One that fails says so in its outcome, and does not stop the rest."""
    max_wait = workspace.settings.sync.max_wait if max_wait is None else max_wait
    clients = {repo: Client.for_repo(repo, notify, max_wait) for repo in {r.lower(): r for r in repos}.values()}
    if profile:
        workspace.profiles.get(profile)
    outcomes = []
    with workspace.alone("sync", notify):
        for repo, client in clients.items():
            mirror = Mirror(workspace.store, workspace.profiles, repo, profile, _rename_scripts)
            outcome = Sync(client, mirror, repo, watch).run(reconcile)
            if outcome.removed or outcome.renamed_from:
                _refresh_classes(workspace)
            outcomes.append(outcome)
    reparse(workspace.store, workspace.profiles)
    return outcomes


def _refresh_classes(workspace: Workspace) -> None:
    """A class must not go on counting, or showing as its sample, an issue that is gone."""
    from faultatlas_flows.classifying import classify

    with workspace.store.read() as connection:
        classified = moves.has_classes(connection)
    if classified:
        classify(workspace)


def _rename_scripts(connection: Connection) -> None:
    """A script's id is derived from its issue's key, and its runs are found by that id."""
    from faultatlas_classifier.repro.repros import Repro

    for row in moves.load_scripts(connection):
        stored_id = row.pop("repro_id")
        if (new_id := Repro(**row).repro_id) != stored_id:
            moves.rename_script(connection, stored_id, new_id)
