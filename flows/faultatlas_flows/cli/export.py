"""`faultatlas export`"""

import csv
import sys
from datetime import datetime
from typing import Annotated, Literal

import typer

from faultatlas_flows.cli.console import print_json, to_json
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import UsageError

app = typer.Typer()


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
    if isinstance(value, list):
        return to_json(value)
    if isinstance(value, datetime):
        return to_json(value).strip('"')
    # A spreadsheet would run issue text that starts like a formula.
    if isinstance(value, str) and (value.lstrip()[:1] in tuple("=+-@＝＋－＠") or value[:1] in ("\t", "\r")):
        return f"'{value}"
    return value
