"""The commands that run repros."""

from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Annotated

import typer

from faultatlas_flows.cli import repro_releases, repro_scripts
from faultatlas_flows.cli.console import print_table, progress_bar, tell
from faultatlas_flows.cli.repro_options import DeviceOption, ProfileOption, ReleaseOption, ReleasesOption, open_lab
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import FaultatlasError
from faultatlas_miner.text import escaped, tally_of

if TYPE_CHECKING:
    from faultatlas_flows.confirming import ConfirmSummary

app = typer.Typer()
app.add_typer(repro_scripts.app, name="repro")
app.add_typer(repro_releases.app, name="releases")


@app.command()
def confirm(
    release: ReleasesOption = None,
    device: DeviceOption = None,
    profile: ProfileOption = None,
    classes: Annotated[
        list[str] | None, typer.Option("--class", metavar="ID", parser=escaped, help="Only this class.")
    ] = None,
    again: Annotated[bool, typer.Option("--again", help="Also run what has not changed since its last run.")] = False,
    minimize: Annotated[
        bool, typer.Option("--minimize", help="Minimise a script of every confirmed class, not only of regressions.")
    ] = False,
    max_scripts: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="How many reporters' scripts to run.")
    ] = None,
    max_seconds: Annotated[int | None, typer.Option(min=1, metavar="N", help="When to stop starting scripts.")] = None,
) -> None:
    """Classify what is new, then run each class's best reporter script, and the bundled repros, in the sandbox."""
    from faultatlas_flows import classifying, confirming

    workspace = Workspace.from_environment()
    settings = workspace.settings.confirm
    classifying.classify(workspace)
    with ExitStack() as shown:
        # The bar appears with the first script, so that a wrong call prints nothing but its one line.
        bar = cache(lambda: shown.enter_context(progress_bar("confirm")))
        summary = confirming.confirm(
            workspace,
            releases=release or (),
            device=device,
            profile=profile,
            classes=classes or (),
            again=again,
            minimize=minimize,
            settings=replace(
                settings,
                max_scripts=max_scripts or settings.max_scripts,
                max_seconds=max_seconds or settings.max_seconds,
            ),
            progress=lambda done, total: bar()(done, total),
            notify=tell,
        )
    if summary.learned:
        classifying.classify(workspace)
    _tell_summary(summary, confirming.status_counts(workspace))


def _tell_summary(summary: "ConfirmSummary", statuses: dict[str, int]) -> None:
    for note in summary.notes:
        tell(note)
    reused = f" ({summary.reused} unchanged, and not run again)" if summary.reused else ""
    verdicts = tally_of(summary.verdicts, "none, for no class has a script or matches a bundled repro")
    tell(f"Verdicts: {verdicts}{reused}")
    tell(f"Classes:  {tally_of(statuses, 'none yet: import some issues')}")


@app.command("gpu-check")
def gpu_check(release: ReleaseOption = None, profile: ProfileOption = None) -> None:
    """Check that this host can confirm GPU failures: run an out-of-memory and a device-side-assert repro."""
    from faultatlas_classifier.repro.gpu_check import check_gpu_host

    workspace = Workspace.from_environment()
    name, lab = open_lab(workspace, profile)
    with lab:
        checks = list(check_gpu_host(lab, workspace.profiles.get(name), release))
    print_table(("check", "result", "detail"), ((c.name, "ok" if c.passed else "FAILED", c.detail) for c in checks))
    if failed := [check for check in checks if not check.passed]:
        raise FaultatlasError(f"the check of {failed[0].name} failed: {failed[0].detail}")
