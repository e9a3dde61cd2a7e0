"""`faultatlas report`."""

from pathlib import Path
from typing import Annotated

import typer

from faultatlas_flows.workspace import Workspace

app = typer.Typer()


@app.command()
def report(
    week: Annotated[
        str | None, typer.Option(metavar="2024-W01", help="An ISO week. Default: the latest week with issues.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write. Default: reports/WEEK in the workspace.")
    ] = None,
) -> None:
    """Write the weekly report: index.html, summary.md and weekly.ipynb. Prints the path of the page."""
    from faultatlas_flows import reporting

    print(reporting.report(Workspace.from_environment(), week=week, out=out))
