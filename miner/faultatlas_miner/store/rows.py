"""Moving rows between Python and DuckDB in bulk."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

import pyarrow as pa

from faultatlas_miner.store.database import Connection

Row = dict[str, Any]


def to_batch(rows: Iterable[Sequence[object]]) -> pa.Table:
    """Rows as Arrow columns, which DuckDB takes hundreds of times faster than `executemany`."""
    return pa.table({str(index): column for index, column in enumerate(zip(*rows, strict=True))})


def insert_batch(connection: Connection, table: str, batch: pa.Table) -> None:
    if batch.num_rows:
        connection.from_arrow(batch).insert_into(table)


def insert(connection: Connection, table: str, rows: Iterable[Sequence[object]]) -> None:
    """Append rows whose values are in the order of the table's columns."""
    insert_batch(connection, table, to_batch(rows))


def replace_all(connection: Connection, table: str, rows: Iterable[Sequence[object]]) -> None:
    connection.execute(f"DELETE FROM {table}")
    insert(connection, table, rows)


def register_keys(connection: Connection, issue_keys: Collection[str]) -> None:
    """Make the keys a table, `wanted`, to join with."""
    connection.register("wanted", pa.table({"issue_key": pa.array(list(issue_keys), pa.string())}))


def wanted_rows(connection: Connection, table: str) -> str:
    """A query for a table's rows of the `wanted` issues. The range spares DuckDB unpacking the others' text."""
    query = f"SELECT coalesce(min(rowid), 0), coalesce(max(rowid), -1) FROM {table} WHERE issue_key IN (FROM wanted)"
    [(first, last)] = connection.execute(query).fetchall()
    return f"FROM {table} WHERE rowid BETWEEN {first} AND {last} AND issue_key IN (FROM wanted)"


def select(connection: Connection, query: str, *parameters: object) -> list[Row]:
    cursor = connection.execute(query, parameters)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]
