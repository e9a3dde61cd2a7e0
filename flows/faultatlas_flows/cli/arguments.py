"""The arguments that several commands share."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from faultatlas_flows.cli.console import tell
from faultatlas_miner.errors import FaultatlasError, UsageError
from faultatlas_miner.text import escaped

PathsOrInput = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[PATH]...", help="Issue files or folders. Default: one issue's text on standard input."),
]
Repo = Annotated[str | None, typer.Option(metavar="OWNER/REPO", help="Default: from each row's URLs.")]
ProfileName = Annotated[
    str | None,
    typer.Option("--profile", metavar="NAME", help="paddle, pytorch, tensorflow or generic. Default: by repository."),
]
Encoding = Annotated[str, typer.Option(metavar="NAME", help="The files' encoding, such as gbk or utf-16.")]
Issues = Annotated[
    list[str], typer.Argument(metavar="ISSUE...", parser=escaped, help="A number, OWNER/REPO#NUMBER, URL or path.")
]
ClassId = Annotated[str, typer.Argument(metavar="ID", parser=escaped)]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]

_PROBLEMS_SHOWN = 20


def paths_or_input(paths: list[Path] | None) -> list[Path]:
    if not paths and sys.stdin.isatty():
        raise UsageError("name a file, or pipe an issue's text in")
    return paths or [Path("-")]


def raise_problems(problems: Sequence[str]) -> None:
    """After the good rows have been handled, fail for the bad ones."""
    if len(problems) == 1:
        raise FaultatlasError(problems[0])
    if problems:
        for problem in problems[:_PROBLEMS_SHOWN]:
            tell(problem)
        raise FaultatlasError(f"{len(problems):,} rows or files could not be read; the first is {problems[0]}")
