"""The `faultatlas` command: its subcommands, and how it exits."""

import gc
import io
import os
import sys

import typer

from faultatlas_flows.cli import bot, classes, decisions, export, health, parse, report, repro, run, serve, sync, triage
from faultatlas_flows.cli.console import tell
from faultatlas_miner.errors import FaultatlasError, UsageError
from faultatlas_miner.parallel import collect_less_often

app = typer.Typer(
    help="Group a framework's GitHub issues into failure classes, and confirm each by running its repro.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for commands in (run, serve, health, sync, parse, classes, triage, decisions, repro, report, bot, export):
    app.add_typer(commands.app)


def main() -> None:
    # Data is UTF-8 whatever the locale, so that a redirected export can be read anywhere.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    collect_less_often()
    status = call(sys.argv[1:])
    # The collector would otherwise go through every object once more on the way out.
    gc.freeze()
    sys.exit(status)


def call(arguments: list[str]) -> int:
    """Run one command line, and return its exit status."""
    try:
        status = app(arguments, prog_name="faultatlas", standalone_mode=False)
        sys.stdout.flush()
    except typer.TyperException as error:
        return _fail(f"{error.format_message()} See `faultatlas --help`.", error.exit_code)
    except BrokenPipeError:
        # The reader, such as `head`, has all it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (FaultatlasError, OSError) as error:
        return _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except Exception as error:
        if os.environ.get("FAULTATLAS_DEBUG"):
            raise
        return _fail(f"internal error ({type(error).__name__}: {error}); FAULTATLAS_DEBUG=1 shows where", 1)
    return status or 0


def _fail(message: str, status: int) -> int:
    tell(f"faultatlas: {' '.join(message.split())}")
    return status
