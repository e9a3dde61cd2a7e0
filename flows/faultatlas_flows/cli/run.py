"""`faultatlas import`, `run` and `demo`"""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from faultatlas_flows.cli import arguments
from faultatlas_flows.cli.console import progress_bar, tell
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import FaultatlasError, UsageError
from faultatlas_miner.sources.rows import REPO

if TYPE_CHECKING:
    from faultatlas_flows.steps import Imported, Summary

app = typer.Typer()


@app.command()
def run(
    sources: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[SOURCE]...", help="Issue files or folders. Default: `sources` in faultatlas.toml."),
    ] = None,
    repo: arguments.Repo = None,
    profile: arguments.ProfileName = None,
    encoding: arguments.Encoding = "utf-8",
) -> None:
    """Import, classify, confirm and report."""
    from faultatlas_flows.steps import Job, run_job

    workspace = Workspace.from_environment()
    paths = sources or [workspace.home / Path(source).expanduser() for source in workspace.settings.sources]
    if not paths:
        raise UsageError(f"name a source, or list `sources` in {workspace.home / 'faultatlas.toml'}")
    for path in paths:
        if not path.exists() and REPO.fullmatch(str(path)) and not path.parent.exists():
            raise FaultatlasError(
                f"{path}: no such file or folder. For a GitHub repository, first save its issues: "
                f"gh api --paginate 'repos/{path}/issues?state=all&per_page=100' > issues.json"
            )
    job = Job(workspace.home, tuple(path.absolute() for path in paths), repo, profile, encoding)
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
    _tell_imported(summary.imported)
    print("\n".join(summary.lines()))
    arguments.raise_problems(summary.imported.problems)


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
