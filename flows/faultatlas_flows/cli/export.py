"""`faultatlas export`"""

import csv
import re
import sys
from datetime import datetime
from typing import Annotated, Literal

import typer

from faultatlas_flows.cli.console import print_json, to_json
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import UsageError

app = typer.Typer()

# Where the comma is the decimal sign, a spreadsheet cuts at semicolons, tabs and line ends, whatever the quotes say.
_BEFORE_A_FORMULA = re.compile(
    r"\A(?=[\t\r]|[\s\x00-\x1f\u200b\ufeff]*[-=+@＝＋－＠])|(?<=[;\t\r\n])(?=\"*[-=+@＝＋－＠])"
)


@app.command()
def export(
    table: Literal["issues", "failures", "classes", "repros", "runs"],
    form: Annotated[Literal["jsonl", "csv", "parquet"], typer.Option("--format")] = "jsonl",
) -> None:
    """Print a table."""
    from faultatlas_miner.ingest import reparse
    from faultatlas_miner.store.exports import export_table

    if form == "parquet" and sys.stdout.isatty():
        raise UsageError("Parquet is binary: redirect it to a file")
    workspace = Workspace.from_environment()
    reparse(workspace.store, workspace.profiles)
    with workspace.store.read() as connection:
        data = export_table(connection, table)
    rows = (row for batch in data.to_batches(2000) for row in batch.to_pylist())
    if form == "parquet":
        from pyarrow.parquet import write_table

        write_table(data, sys.stdout.buffer)
    elif form == "csv":
        writer = csv.writer(sys.stdout)
        writer.writerow(data.column_names)
        writer.writerows(map(_cell, row.values()) for row in rows)
    else:
        for row in rows:
            print_json(row)


def _cell(value: object) -> object:
    if isinstance(value, datetime):
        return to_json(value).strip('"')
    # A spreadsheet would run issue text that starts like a formula.
    value = to_json(value) if isinstance(value, list) else value
    return _BEFORE_A_FORMULA.sub("'", value) if isinstance(value, str) else value
