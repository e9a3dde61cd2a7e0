"""Telling whether anything that classes and statuses are derived from has changed."""

from faultatlas_miner.store.database import Connection

_SOURCES = {
    "issues": "issue_key, digest",
    "decisions": "decision_id, details, undone",
    "repro_scripts": "repro_id",
    "run_log": "run_id",
    "attempts": "run_id, attempt",
}


def sources_digest(connection: Connection) -> str:
    sums = (f"(SELECT sum(hash({columns})) FROM {table})" for table, columns in _SOURCES.items())
    return str(connection.execute(f"SELECT {', '.join(sums)}").fetchall()[0])


def load_refreshed(connection: Connection) -> str | None:
    return next((str(inputs) for (inputs,) in connection.execute("FROM refreshed").fetchall()), None)


def save_refreshed(connection: Connection, inputs: str | None) -> None:
    connection.execute("DELETE FROM refreshed")
    if inputs:
        connection.execute("INSERT INTO refreshed VALUES (?)", [inputs])
