"""`faultatlas import`, `run` and `demo`"""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from faultatlas_flows.cli import arguments
from faultatlas_flows.cli.console import progress_bar, tell
from faultatlas_flows.cli.sync import tell_synced
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import UsageError

if TYPE_CHECKING:
    from faultatlas_flows.steps import Imported, Summary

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
    from faultatlas_flows.sources import configured_sources, split_sources
    from faultatlas_flows.steps import Job, run_job

    workspace = Workspace.from_environment()
    paths, repos = split_sources(sources, Path.cwd()) if sources else configured_sources(workspace)
    if not paths and not repos:
        raise UsageError(f"name a source, or list `sources` in {workspace.home / 'faultatlas.toml'}")
    job = Job(workspace.home, paths, repo, profile, encoding, repos)
    if _prefect_is_configured():
        from faultatlas_flows.flow import run_flow

        _conclude(run_flow(job))
    else:
        _conclude(run_job(job, progress_bar))


@app.command()
def demo() -> None:
    """Do a whole run on a bundled synthetic tracker, in a workspace of its own."""
    from faultatlas_data import sample
    from faultatlas_flows.steps import Job, run_job

    home = Workspace.from_environment().home / "demo"
    _conclude(run_job(Job(home, (sample.ISSUES,), sample.REPO), progress_bar))
    tell(f"These issues are synthetic. To explore them, set FAULTATLAS_HOME={home} and try `faultatlas classes`.")


@app.command("import")
def import_(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Issue files or folders.")],
    repo: arguments.Repo = None,
    profile: arguments.ProfileName = None,
    encoding: arguments.Encoding = "utf-8",
) -> None:
    """Store and parse issues from files or folders."""
    from faultatlas_flows.steps import import_issues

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


def _conclude(summary: "Summary") -> None:
    if summary.imported.issues or not summary.synced:
        _tell_imported(summary.imported)
    tell_synced(summary.synced)
    print("\n".join(summary.lines()))
    arguments.raise_problems(summary.problems)


def _prefect_is_configured() -> bool:
    """Importing Prefect takes seconds, so it is asked only when one of the places that it reads might say yes."""
    home = Path(os.environ.get("PREFECT_HOME", "~/.prefect")).expanduser()
    places = (os.environ.get("PREFECT_PROFILES_PATH", home / "profiles.toml"), "prefect.toml", "pyproject.toml", ".env")
    if not os.environ.get("PREFECT_API_URL") and not any(
        Path(place).is_file() and (b"api" in (text := Path(place).read_bytes().lower())) and b"url" in text
        for place in places
    ):
        return False
    from prefect.settings import get_current_settings

    return bool(get_current_settings().api.url)
