"""Keeping what is derived from the run log in step with it and with the classes."""

from collections import defaultdict

from faultatlas_classifier.repro import findings
from faultatlas_classifier.repro.logbook import Logbook
from faultatlas_flows.frameworks import recipe_of, tracker_of
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.records import Failure
from faultatlas_miner.store import runs as queries


def refresh_history(workspace: Workspace) -> None:
    """Judge every stored run against the classes as they are now."""
    with workspace.store.read() as connection:
        profiles = queries.profiles_to_judge(connection)
    rows = defaultdict(list)
    for name in profiles:
        for table, row in findings.derived_rows(Logbook.load(workspace.store, name), tracker_of(workspace, name)):
            rows[table].append(row)
    with workspace.store.write() as connection:
        queries.replace_findings(connection, rows)


def proven_wordings(workspace: Workspace) -> dict[str, list[list[Failure]]]:
    """By profile, the groups of failures that one script showed to be one failure in several releases' words."""
    with workspace.store.read() as connection:
        profiles = queries.profiles_to_judge(connection)
    return {
        name: findings.proven_wordings(Logbook.load(workspace.store, name), workspace.profiles.get(name), recipe)
        for name in profiles
        if (recipe := recipe_of(workspace, name))
    }
