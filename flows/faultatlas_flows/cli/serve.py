"""`faultatlas init` and `serve`"""

import json
import os
import signal
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from string import Template
from typing import Annotated

import typer

from faultatlas_flows.cli.console import tell
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import FaultatlasError, UsageError

app = typer.Typer()


@app.command()
def init(repos: Annotated[list[str], typer.Argument(metavar="OWNER/REPO...", help="The trackers to follow.")]) -> None:
    """Write the workspace's faultatlas.toml, with every setting explained. Prints its path."""
    from importlib.resources import files

    from faultatlas_miner.sources.github.host import checked_repo

    sources = json.dumps(list(dict.fromkeys(map(checked_repo, repos))))
    template = Template((files("faultatlas_flows") / "faultatlas.toml").read_text(encoding="utf-8"))
    path = Workspace.from_environment().settings_file
    if path.exists() and path.stat().st_size:
        raise FaultatlasError(f"{path} exists, and was left as it is: edit its `sources`, or move it away")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(template.substitute(sources=sources), encoding="utf-8")
    print(path)
    tell("Next, set GITHUB_TOKEN and run `faultatlas doctor`. Then `faultatlas run` once, or `faultatlas serve`.")


@app.command()
def serve(
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="N", help="Of the local Prefect server. Default: 4200 if it is free."),
    ] = None,
) -> None:
    """Run the jobs on their schedules, with the configured Prefect server or a local one."""
    from faultatlas_flows.bot.setup import bot_settings
    from faultatlas_flows.scheduling import api
    from faultatlas_flows.scheduling.local_server import local_server
    from faultatlas_flows.sources import required_sources

    workspace = Workspace.from_environment()
    if required_sources(workspace).repos:
        bot_settings(workspace)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with suppress(KeyboardInterrupt), ExitStack() as held:
        try:
            held.enter_context(workspace.lock("serve").acquire(timeout=1))
        except TimeoutError:
            raise FaultatlasError(f"another `faultatlas serve` is running for {workspace.home}") from None
        home = workspace.home / "prefect"
        # After a power cut, the profile in that folder still names the local server of the last time.
        own_profile = Path(os.environ.get("PREFECT_HOME", "")).expanduser().resolve() == home.resolve()
        if (own_profile and not os.environ.get("PREFECT_API_URL")) or not api.is_configured():
            tell("Starting a Prefect server.")
            address = held.enter_context(local_server(home, port))
            tell(f"It is at {address}, and its password is in {home / 'password'}.")
            tell(f"The `prefect` command reaches it with PREFECT_HOME={home}")
        elif port is not None:
            raise UsageError("--port is for a local Prefect server, and another one is configured")
        from faultatlas_flows.scheduling import deployments

        deployments.serve(workspace, tell)
