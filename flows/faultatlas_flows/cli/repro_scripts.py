"""`repro`: working with one script."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from faultatlas_flows.cli.console import print_json, print_table, tell
from faultatlas_flows.cli.repro_options import DeviceOption, ProfileOption, ReleaseOption, ReleasesOption, open_lab
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import UsageError
from faultatlas_miner.text import escaped, printable

if TYPE_CHECKING:
    from faultatlas_classifier.repro.history import History

app = typer.Typer(help="Run, shrink or attach one script.")

ScriptArgument = Annotated[
    str, typer.Argument(metavar="SCRIPT", help="A Python file, or a repro_id from `export repros`.")
]


@app.command()
def run(
    script: ScriptArgument,
    release: ReleasesOption = None,
    device: DeviceOption = None,
    profile: ProfileOption = None,
    output: Annotated[bool, typer.Option("--output", help="Also print what the script printed.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON line per release, with the output.")] = False,
) -> None:
    """Run a script in the sandbox on each release, and show where it was fixed or broken. Stores nothing."""
    from faultatlas_classifier.repro.sites import open_sites
    from faultatlas_classifier.repro.trials import trace
    from faultatlas_flows import confirming_scripts, frameworks

    workspace = Workspace.from_environment()
    repro = confirming_scripts.find_repro(workspace, script, profile)
    _, lab = open_lab(workspace, repro.profile)
    with lab:
        sites = open_sites(lab, release or (), device)
        found = trace(repro, sites, frameworks.tracker_of(workspace, repro.profile), lab.settings.repeats)
    if not found:
        raise UsageError(f"the script's header keeps it to the releases {repro.header.releases}")
    rows = [row for history in found for row in _rows(history)]
    if as_json:
        for row in rows:
            print_json(row)
        return
    for row in rows if output else ():
        print(printable(f"--- {row['release']} ({row['device']})\n{row['output']}"))
    columns = ("release", "device", "verdict", "reason")
    print_table(columns, ([row[column] for column in columns] for row in rows))
    for history in found:
        facts = {"class": history.class_id, "regressed in": history.regressed_in, "fixed in": history.fixed_in}
        if any(facts.values()):
            print(f"On the {history.device}:", ", ".join(f"{name} {value}" for name, value in facts.items() if value))


def _rows(history: "History") -> list[dict[str, object]]:
    return [
        {
            "release": run.release,
            "device": run.device,
            "verdict": verdict.name,
            "reason": verdict.reason,
            "class_id": history.class_id,
            "fixed_in": history.fixed_in,
            "regressed_in": history.regressed_in,
            "output": run.attempts[verdict.attempt or 0].output if run.attempts else "",
        }
        for run, verdict in history.verdicts.items()
    ]


@app.command()
def minimize(
    script: ScriptArgument, release: ReleaseOption = None, device: DeviceOption = None, profile: ProfileOption = None
) -> None:
    """Print a script without the statements that its failure does not need."""
    from faultatlas_classifier.repro.shrinking import shrink
    from faultatlas_classifier.repro.sites import open_sites
    from faultatlas_flows import confirming_scripts, frameworks

    workspace = Workspace.from_environment()
    repro = confirming_scripts.find_repro(workspace, script, profile)
    _, lab = open_lab(workspace, repro.profile)
    with lab:
        if release == "all":
            raise UsageError("a script is minimized on one release")
        site = open_sites(lab, [release or "installed"], device)[-1]
        smallest = shrink(repro.code, site, frameworks.tracker_of(workspace, repro.profile))
    print(printable(smallest), end="")
    tell(
        f"From {len(repro.code.splitlines())} lines to {len(smallest.splitlines())}, on {site.release} ({site.device})"
    )


@app.command()
def add(
    script: Annotated[Path, typer.Argument(metavar="SCRIPT", help="A Python file.")],
    issue: Annotated[str | None, typer.Option(help="The issue that it reproduces: 7, OWNER/REPO#7 or a path.")] = None,
    class_id: Annotated[
        str | None, typer.Option("--class", metavar="ID", parser=escaped, help="The class that it reproduces.")
    ] = None,
    profile: ProfileOption = None,
) -> None:
    """Attach a script of your own, for every `confirm` to run. Without an issue or class, its failure decides."""
    from faultatlas_flows import confirming_scripts

    repro = confirming_scripts.attach(Workspace.from_environment(), script, issue, class_id, profile)
    print(repro.repro_id)
    tell(f"Attached {repro.name}{f' to {repro.issue_key}' if repro.issue_key else ''}. `faultatlas confirm` runs it.")


@app.command()
def remove(
    repro_id: Annotated[str, typer.Argument(metavar="REPRO_ID", parser=escaped, help="As `repro add` printed it.")],
) -> None:
    """Delete a script that was attached, with its runs."""
    from faultatlas_flows import confirming_scripts

    confirming_scripts.detach(Workspace.from_environment(), repro_id)
    tell(f"Removed {repro_id}")
