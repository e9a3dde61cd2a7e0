"""The frameworks of a workspace, as the repro lab needs them."""

from typing import NamedTuple

from faultatlas_classifier.repro.releases.choices import published
from faultatlas_classifier.repro.releases.recipes import Recipe, load_recipe
from faultatlas_classifier.repro.tracker import Tracker
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.profiles import DEFAULT
from faultatlas_miner.progress import Notify
from faultatlas_miner.store import runs as queries


def recipe_of(workspace: Workspace, profile: str) -> Recipe | None:
    return load_recipe(profile, workspace.profiles.folder)


def tracker_of(workspace: Workspace, profile: str) -> Tracker:
    return Tracker(workspace.store, workspace.profiles.get(profile), recipe_of(workspace, profile))


def main_profile(workspace: Workspace) -> str:
    """Of the profiles that can run scripts, the one with the most issues."""
    return next((name for name in profiles_in_use(workspace) if recipe_of(workspace, name)), DEFAULT)


def profiles_in_use(workspace: Workspace) -> list[str]:
    """Those that can run scripts come first, so that the others do not use up the budget."""
    with workspace.store.read() as connection:
        names = queries.profiles_in_use(connection)
    return sorted(names, key=lambda name: recipe_of(workspace, name) is None)


class Latest(NamedTuple):
    name: str
    has_run: bool
    """Whether any script has been started on it."""


def latest_release(workspace: Workspace, notify: Notify) -> Latest | None:
    """The main framework's newest release. None with no framework."""
    name = main_profile(workspace)
    recipe = recipe_of(workspace, name)
    if recipe is None or name not in profiles_in_use(workspace):
        return None
    with workspace.store.read() as connection:
        run = queries.releases_run(connection, name)
    latest = published(recipe, workspace.settings.confirm, notify)[-1]
    return Latest(latest, latest in run)
