"""`releases`: what can be installed, and what is in the cache."""

from typing import Annotated

import typer

from faultatlas_flows.cli.console import print_json, print_table, tell
from faultatlas_flows.cli.repro_options import ProfileOption, open_lab
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import UsageError

app = typer.Typer()


@app.callback(invoke_without_command=True)
def releases(
    context: typer.Context,
    profile: ProfileOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON line per release.")] = False,
) -> None:
    """List a framework's releases, with those that are new on the index and those that are in the cache."""
    if context.invoked_subcommand:
        return
    from faultatlas_classifier.repro.releases.inventory import inventory

    _, lab = open_lab(Workspace.from_environment(), profile)
    entries = inventory(lab.recipe, lab.settings, lab.cache, tell)
    if as_json:
        for entry in entries:
            print_json(entry._asdict())
    else:
        rows = [(e.release, e.source, " ".join(e.cached), f"{e.megabytes} MB" if e.cached else "") for e in entries]
        print_table(("release", "source", "cached builds", "size"), rows)


@app.command()
def prune(
    names: Annotated[list[str] | None, typer.Argument(metavar="[RELEASE]...", help="Versions, or `all`.")] = None,
) -> None:
    """Delete cached environments. With no release: only what interrupted or superseded builds left. Runs are kept."""
    from faultatlas_classifier.repro.releases.inventory import prunable

    cache = Workspace.from_environment().cache
    for name in names or ():
        if name != "all" and not prunable(cache, [name]):
            raise UsageError(f"{name} is not in the cache: `faultatlas releases` lists what is")
    freed = 0
    for slot in prunable(cache, names or ()):
        size = slot.size
        removed = slot.remove()
        freed += size * removed
        tell(f"Removed {slot.folder.name}" if removed else f"Kept {slot.folder.name}, which is in use")
    tell(f"Freed {freed >> 20} MB")
