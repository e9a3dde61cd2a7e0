"""`faultatlas sync`"""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from faultatlas_flows.cli import arguments
from faultatlas_flows.cli.console import tell
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import FaultatlasError, UsageError

if TYPE_CHECKING:
    from faultatlas_miner.sources.github.sync import Outcome, Status

app = typer.Typer()

Repos = Annotated[
    list[str] | None,
    typer.Argument(metavar="[OWNER/REPO]...", help="Default: the repositories among `sources` in faultatlas.toml."),
]

_SECONDS_BETWEEN_LOG_LINES = 10


@app.command()
def sync(
    repos: Repos = None,
    profile: arguments.ProfileName = None,
    reconcile: Annotated[
        bool, typer.Option("--reconcile", help="Read everything again, to find deletions and silent edits.")
    ] = False,
    max_wait: Annotated[
        int | None, typer.Option(min=0, metavar="SECONDS", help="The longest wait for a rate limit. Default: 900.")
    ] = None,
) -> None:
    """Store and parse issues from GitHub, going on from the last sync."""
    from faultatlas_flows import syncing

    workspace = Workspace.from_environment()
    names = named_or_configured(repos, workspace)
    with _progress() as watch:
        outcomes = syncing.sync(
            workspace, names, profile=profile, reconcile=reconcile, max_wait=max_wait, watch=watch, notify=tell
        )
    tell_synced(outcomes)
    if problems := [outcome.failure for outcome in outcomes if outcome.problem]:
        raise FaultatlasError("; ".join(problems))


def named_or_configured(repos: list[str] | None, workspace: Workspace) -> Sequence[str]:
    from faultatlas_flows.sources import configured_sources

    if names := repos or configured_sources(workspace).repos:
        return names
    raise UsageError(f"name a repository, or list it under `sources` in {workspace.settings_file}")


def tell_synced(outcomes: Sequence["Outcome"]) -> None:
    for outcome in outcomes:
        if outcome.renamed_from:
            tell(f"{outcome.renamed_from} is now {outcome.repo}, here too.")
        if outcome.issues or not outcome.problem:
            quota = "" if outcome.quota is None else f", quota left: {outcome.quota:,}"
            tell(
                f"{outcome.repo}: {outcome.issues:,} issues{' so far' if outcome.problem else ''} "
                f"({outcome.new:,} new, {outcome.changed:,} changed, {outcome.removed:,} removed). "
                f"Requests: {outcome.requests:,}{quota}."
            )


@contextmanager
def _progress() -> Iterator[Callable[["Status"], None]]:
    """One changing line on a terminal, and a line now and then in a log."""
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    last = time.monotonic()

    def show(status: "Status") -> None:
        nonlocal last
        total = "" if status.total is None else f" of {status.total:,}"
        quota = "" if status.quota is None else f", quota left: {status.quota:,}"
        line = f"{status.repo}: {status.stage} {status.done:,}{total}{quota}"
        if sys.stderr.isatty():
            live.update(Text(line))
        elif time.monotonic() - last > _SECONDS_BETWEEN_LOG_LINES:
            last = time.monotonic()
            tell(line)

    with Live(console=Console(stderr=True), transient=True) as live:
        yield show
