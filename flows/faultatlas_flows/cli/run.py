"""`faultatlas import`, `forget`, `run` and `demo`"""

import shlex
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from faultatlas_flows.cli import arguments
from faultatlas_flows.cli.console import progress_bar, tell
from faultatlas_flows.cli.sync import tell_synced
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import UsageError

if TYPE_CHECKING:
    from faultatlas_flows.importing import Imported
    from faultatlas_flows.jobs import Job
    from faultatlas_flows.summary import Summary

app = typer.Typer()


@app.command()
def run(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SOURCE]...", help="OWNER/REPO, or issue files or folders. Default: `sources` in faultatlas.toml."
        ),
    ] = None,
    repo: arguments.Repo = None,
    profile: arguments.ProfileName = None,
    encoding: arguments.Encoding = "utf-8",
) -> None:
    """Sync or import, classify, confirm and report."""
    from faultatlas_flows.jobs import Job
    from faultatlas_flows.scheduling import api
    from faultatlas_flows.sources import required_sources, split_sources

    workspace = Workspace.from_environment()
    paths, repos = split_sources(sources, Path.cwd()) if sources else required_sources(workspace)
    job = Job("run", workspace.home, paths, repos, repo, profile, encoding)
    if api.is_configured():
        from faultatlas_flows.scheduling.flows import run_as_flow

        _conclude(run_as_flow(job))
    elif workspace.settings.pool.name:
        raise UsageError("the settings send scripts to a [pool], and no Prefect API is configured: set PREFECT_API_URL")
    else:
        _conclude(_run_here(job))


@app.command()
def forget(issues: arguments.Issues) -> None:
    """Remove issues from the workspace."""
    from faultatlas_flows.importing import forget_issues

    tell(f"Issues removed: {forget_issues(Workspace.from_environment(), issues):,}. Next, run `faultatlas classify`.")


@app.command()
def demo() -> None:
    """Do a whole run on a bundled synthetic tracker, in a workspace of its own."""
    from faultatlas_data import sample
    from faultatlas_flows.jobs import Job

    home = Workspace.from_environment().home / "demo"
    _conclude(_run_here(Job("run", home, (sample.ISSUES,), repo=sample.REPO)))
    command = shlex.quote("faultatlas" if shutil.which("faultatlas") else sys.argv[0])
    tell(
        f"These issues are synthetic. To explore them, try: FAULTATLAS_HOME={shlex.quote(str(home))} {command} classes"
    )


@app.command("import")
def import_(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Issue files or folders.")],
    repo: arguments.Repo = None,
    profile: arguments.ProfileName = None,
    encoding: arguments.Encoding = "utf-8",
) -> None:
    """Store and parse issues from files or folders."""
    from faultatlas_flows.importing import import_issues

    with progress_bar("import") as progress:
        imported = import_issues(
            Workspace.from_environment(), paths, repo=repo, profile=profile, encoding=encoding, progress=progress
        )
    _tell_imported(imported)
    arguments.raise_problems(imported.problems)


def _tell_imported(imported: "Imported") -> None:
    tell(
        f"Read {imported.issues:,} issues: {imported.new:,} new, {imported.changed:,} changed. "
        f"Skipped {imported.pull_requests:,} pull requests and {imported.skipped_files:,} other files."
    )


def _run_here(job: "Job") -> "Summary":
    from faultatlas_flows.jobs import Means, Step
    from faultatlas_flows.running import run_job

    def perform(step: Step, summary: "Summary") -> "Summary":
        with progress_bar(step.name) as progress:
            return step.run(job, summary, Means(tell, progress))

    return run_job(job, perform, tell)


def _conclude(summary: "Summary") -> None:
    if summary.imported:
        _tell_imported(summary.imported)
    tell_synced(summary.synced)
    print("\n".join(summary.lines()))
    arguments.raise_problems([problem.text for problem in summary.problems])
