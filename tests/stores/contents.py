"""What a workspace holds, in a form that a fixture can keep beside it."""

import json
from contextlib import closing
from pathlib import Path

from faultatlas_flows.bot.database import connect
from faultatlas_miner.store.rows import select

FOLDER = Path(__file__).parent


def contents(workspace):
    """The rows of every table of the store, and the bot's log."""
    with workspace.store.read() as connection:
        names = [row["table_name"] for row in select(connection, "FROM duckdb_tables() ORDER BY table_name")]
        tables = {name: select(connection, f"FROM {name} ORDER BY ALL") for name in names if name != "store_format"}
    with closing(connect(workspace.home)) as connection:
        cursor = connection.execute("SELECT * FROM actions ORDER BY id")
        tables["bot"] = [dict(zip((column[0] for column in cursor.description), row, strict=True)) for row in cursor]
    return json.loads(json.dumps(tables, default=str))
