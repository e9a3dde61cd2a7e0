"""`faultatlas bot`"""

import os
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from faultatlas_flows.cli import arguments
from faultatlas_flows.cli.console import print_json, print_table, tell
from faultatlas_flows.cli.sync import Repos, named_or_configured
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import UsageError
from faultatlas_miner.text import escaped, printable

if TYPE_CHECKING:
    from faultatlas_flows.bot.acting import Look
    from faultatlas_flows.bot.options import BotSettings

app = typer.Typer()
bot = typer.Typer(help="Label new issues on GitHub. It writes nothing until told to.")
app.add_typer(bot, name="bot")

Apply = Annotated[bool | None, typer.Option("--apply/--dry-run", help="Write to GitHub. Default: a dry run.")]
Comment = Annotated[bool | None, typer.Option("--comment/--no-comment", help="Also keep one comment. Default: no.")]


@bot.command()
def event(
    apply: Apply = None,
    comment: Comment = None,
    profile: arguments.ProfileName = None,
    as_json: arguments.AsJson = False,
) -> None:
    """Handle the GitHub Actions event at GITHUB_EVENT_PATH."""
    from faultatlas_flows.bot.runs import handle_event

    if look := handle_event(*_prepare(apply=apply, comment=comment, profile=profile), tell):
        _show([look], as_json)
    else:
        tell("This event is not about an issue that was opened, reopened or edited.")


@bot.command()
def serve(
    apply: Apply = None,
    comment: Comment = None,
    profile: arguments.ProfileName = None,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 8642,
) -> None:
    """Receive webhooks that are signed with FAULTATLAS_WEBHOOK_SECRET."""
    if not (secret := os.environ.get("FAULTATLAS_WEBHOOK_SECRET", "").strip()):
        raise UsageError("set FAULTATLAS_WEBHOOK_SECRET to the webhook's secret; the server does not run without one")
    from faultatlas_flows.bot import server

    overrides = {"apply": apply, "comment": comment, "profile": profile}
    workspace, settings = _prepare(**overrides)
    mode = "writing to GitHub" if settings.apply else "as a dry run"
    with suppress(KeyboardInterrupt):
        server.serve(
            workspace.home, secret, overrides, host, port, lambda at: tell(f"Listening on http://{host}:{at}/, {mode}.")
        )


@bot.command()
def poll(
    repos: Repos = None,
    apply: Apply = None,
    comment: Comment = None,
    profile: arguments.ProfileName = None,
    as_json: arguments.AsJson = False,
) -> None:
    """Look at the recent open issues that are new or edited since the last poll."""
    from faultatlas_flows.bot import runs

    workspace, settings = _prepare(apply=apply, comment=comment, profile=profile)
    if not _show(runs.poll(workspace, named_or_configured(repos, workspace), settings, tell), as_json):
        tell("No issue to look at.")


@bot.command()
def replay(
    repos: Annotated[list[str] | None, typer.Argument(metavar="[OWNER/REPO]...", help="Default: all.")] = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="How many of the latest issues.")] = 100,
    comment: Comment = None,
    as_json: arguments.AsJson = False,
) -> None:
    """Show what the bot would have done on stored issues. Calls nobody."""
    from faultatlas_flows.bot import runs

    workspace, settings = _prepare(apply=False, comment=comment)
    looks = _show(runs.replay(workspace, repos or (), settings, limit, tell), as_json, hint=False)
    counts = Counter(a.value if a.verb == "add-label" else "comments" for look in looks for a in look.actions)
    totals = "".join(f", {count:,} {name}" for name, count in counts.most_common())
    tell(f"Of {len(looks):,} issues, {sum(not look.actions for look in looks):,} left alone{totals}.")


@bot.command()
def undo(
    issues: Annotated[
        list[str] | None, typer.Argument(metavar="[OWNER/REPO#NUMBER]...", help="Default: those of the last run.")
    ] = None,
    run: Annotated[
        str | None, typer.Option(metavar="ID", parser=escaped, help="The issues of this run in `bot log`.")
    ] = None,
    apply: Apply = None,
    as_json: arguments.AsJson = False,
) -> None:
    """Take the bot's labels and comment off issues, and leave those alone from now on."""
    from faultatlas_flows.bot import runs

    # The off switch is often thrown just before an undo.
    workspace, settings = _prepare(apply=apply, enabled=True)
    _show(runs.undo(workspace, issues or (), run, settings, tell), as_json)


@bot.command()
def log(
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="How many of the latest actions.")] = 50,
    as_json: arguments.AsJson = False,
) -> None:
    """List what the bot did, and what it would have done in dry runs."""
    from faultatlas_flows.bot.database import connect
    from faultatlas_flows.bot.journal import Journal

    entries = Journal(connect(Workspace.from_environment().home)).latest(limit)
    if as_json:
        for entry in entries:
            print_json(entry._asdict())
    elif entries:
        cells = (
            (e.run, f"{e.repo}#{e.number}", f"{e.verb} {e.value}" if "label" in e.verb else e.verb, e.state, e.reason)
            for e in entries
        )
        print_table(("run", "issue", "action", "state", "why"), cells)
    else:
        tell("The bot has done nothing in this workspace.")


def _prepare(**overrides: object) -> tuple[Workspace, "BotSettings"]:
    from faultatlas_flows.bot.setup import bot_settings

    workspace = Workspace.from_environment()
    return workspace, bot_settings(workspace, overrides)


def _show(looks: Iterable["Look"], as_json: bool, hint: bool = True) -> list["Look"]:
    shown = []
    for look in looks:
        shown.append(look)
        if as_json:
            print_json(asdict(look) | {"actions": [action._asdict() for action in look.actions]})
            continue
        # Actions obeys a line that starts with `::` or holds `##[`, and the reason quotes a stranger's error.
        lines = [" ".join(look.line().split())]
        lines += (f"    | {line}" for a in look.actions if "comment" in a.verb for line in a.value.splitlines() if line)
        print(printable("\n".join(lines)).replace("##[", "## ["), flush=True)
    if hint and any(look.actions and not look.applied for look in shown):
        tell("That was a dry run. With --apply it writes to GitHub.")
    return shown
