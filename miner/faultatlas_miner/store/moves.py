"""Following GitHub when it deletes an issue or renames a repository. Both reach into every group of tables."""

from collections.abc import Collection

from faultatlas_miner.store.database import Connection
from faultatlas_miner.store.rows import Row, register_keys, select

# Scripts stay with their runs, which are facts about a release whatever became of the issue.
_OUTLIVE_THEIR_ISSUE = ("repro_scripts",)
_OTHER_KEYS = (("links", "target"), ("github_links", "target"), ("classes", "representative_key"))


def delete_issues(connection: Connection, issue_keys: Collection[str]) -> None:
    """Remove them with all that was derived from them. The next `classify` then rebuilds the classes."""
    register_keys(connection, issue_keys)
    for table in _tables_with(connection, "issue_key"):
        if table not in _OUTLIVE_THEIR_ISSUE:
            connection.execute(f"DELETE FROM {table} WHERE issue_key IN (FROM wanted)")
    connection.execute("DELETE FROM classified; DELETE FROM refreshed")


def delete_scripts(connection: Connection, issue_keys: Collection[str]) -> None:
    """Those of these issues, with their runs."""
    register_keys(connection, issue_keys)
    scripts = "SELECT repro_id FROM repro_scripts WHERE issue_key IN (FROM wanted)"
    runs = f"SELECT run_id FROM run_log WHERE repro_id IN ({scripts})"
    for column, doomed, owner in (("run_id", runs, "run_log"), ("repro_id", scripts, "repro_scripts")):
        # The table that the query reads goes last.
        for table in sorted(_tables_with(connection, column), key=owner.__eq__):
            connection.execute(f"DELETE FROM {table} WHERE {column} IN ({doomed})")


def rename_repo(connection: Connection, old_key: str, new: str) -> None:
    """Give the issues, and all that names them, the new name. Copies that were imported under it give way."""
    names = {"old": f"{old_key}#", "new": f"{new.lower()}#"}
    if names["old"] != names["new"]:
        copies = """
            SELECT issue_key FROM issues
            WHERE issue_key IN (SELECT $new || number FROM issues WHERE starts_with(issue_key, $old))"""
        delete_issues(connection, [key for (key,) in connection.execute(copies, names).fetchall()])
    for table, column in (*((table, "issue_key") for table in _tables_with(connection, "issue_key")), *_OTHER_KEYS):
        connection.execute(
            f"UPDATE {table} SET {column} = $new || split_part({column}, '#', 2) WHERE starts_with({column}, $old)",
            names,
        )
    connection.execute("""UPDATE decisions SET details = replace(details, '"' || $old, '"' || $new)""", names)
    connection.execute(
        "UPDATE issues SET repo = $1, url = replace(url, '/' || repo || '/', '/' || $1 || '/') "
        "WHERE starts_with(issue_key, $2)",
        [new, names["new"]],
    )
    connection.execute("UPDATE sync_positions SET repo_key = ? WHERE repo_key = ?", [new.lower(), old_key])
    connection.execute("DELETE FROM syncs WHERE repo_key = ?", [old_key])


def has_classes(connection: Connection) -> bool:
    return bool(connection.execute("FROM classes LIMIT 1").fetchall())


def load_scripts(connection: Connection) -> list[Row]:
    return select(connection, "FROM repro_scripts WHERE issue_key NOT NULL")


def rename_script(connection: Connection, old_id: str, new_id: str) -> None:
    for table in _tables_with(connection, "repro_id"):
        connection.execute(f"UPDATE {table} SET repro_id = ? WHERE repro_id = ?", [new_id, old_id])


def _tables_with(connection: Connection, column: str) -> list[str]:
    """Asked of the catalogue, so that a table that is added later is not forgotten."""
    query = """
        SELECT table_name FROM duckdb_columns() SEMI JOIN duckdb_tables() t USING (table_oid) WHERE column_name = ?"""
    return [table for (table,) in connection.execute(query, [column]).fetchall()]
