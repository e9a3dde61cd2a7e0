"""The user's own scripts: reading one, and attaching it to an issue."""

from dataclasses import replace
from pathlib import Path

from faultatlas_classifier.repro import preparing
from faultatlas_classifier.repro.logbook import script_row
from faultatlas_classifier.repro.repros import Repro
from faultatlas_classifier.repro.selection import states_a_check
from faultatlas_flows.frameworks import main_profile, recipe_of
from faultatlas_flows.judging import refresh_history
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import UsageError
from faultatlas_miner.parse.redaction import redact
from faultatlas_miner.store import runs as queries
from faultatlas_miner.store.catalogue import current_id


def find_repro(workspace: Workspace, name: str, profile: str | None) -> Repro:
    """A file's script, or a stored one."""
    if not Path(name).exists():
        with workspace.store.read() as connection:
            if stored := queries.stored_script(connection, name):
                return Repro(**stored)
    return _read(workspace, Path(name), profile)


def attach(workspace: Workspace, path: Path, issue: str | None, class_id: str | None, profile: str | None) -> Repro:
    if issue and class_id:
        raise UsageError("give --issue or --class, not both")
    with workspace.store.read() as connection:
        # A script is tied to a class through one of its issues, which stays what it is when classes change.
        issues = queries.issues_named(connection, issue, str(Path(issue).resolve())) if issue else []
        issues = queries.issue_standing_for(connection, current_id(connection, class_id)) if class_id else issues
    if issue and not issues:
        raise UsageError(f"no stored issue is named {issue}")
    if issue and len(issues) > 1:
        raise UsageError(f"{issue} names {len(issues)} stored issues: give one as OWNER/REPO#NUMBER")
    repro = _read(workspace, path, issues[0]["profile"] if issues else profile)
    if issues and not issues[0]["classified"] and not (states_a_check(repro.code) or repro.header.expect):
        raise UsageError(f"{issue} is in no class, so its repro must state what is wrong as an assertion")
    repro = replace(repro, issue_key=issues[0]["issue_key"] if issues else None, code=redact(repro.code))
    with workspace.store.write() as connection:
        queries.save_log(connection, {"repro_scripts": [script_row(repro)]})
    return repro


def detach(workspace: Workspace, repro_id: str) -> None:
    with workspace.store.write() as connection:
        if not queries.remove_attached(connection, repro_id):
            raise UsageError(f"no attached script has the id {repro_id}")
    refresh_history(workspace)


def _read(workspace: Workspace, path: Path, profile: str | None) -> Repro:
    if not path.is_file():
        raise UsageError(f"{path} is not a file")
    code = preparing.repair(path.read_text(encoding="utf-8-sig", errors="replace"))
    if code is None or not code.strip():
        raise UsageError(f"{path} is not a Python script of 1 to {preparing.MAX_CHARACTERS} characters that compiles")
    name = workspace.profiles.get(profile or _imported_profile(workspace, code) or main_profile(workspace)).name
    recipe = recipe_of(workspace, name)
    repro = Repro(name, "attached", None, path.name, preparing.add_imports(code, recipe.imports if recipe else {}))
    # A wrong header is refused now, and not by every later `confirm`.
    _ = repro.header
    return repro


def _imported_profile(workspace: Workspace, code: str) -> str | None:
    tree = preparing.parse(code)
    packages = preparing.imported_packages(tree) if tree else set()
    recipes = ((name, recipe_of(workspace, name)) for name in workspace.profiles.names())
    return next((name for name, recipe in recipes if recipe and recipe.module in packages), None)
