"""Queries on repros and their runs."""

from collections.abc import Mapping, Sequence

import pyarrow as pa

from faultatlas_miner.store.database import Connection
from faultatlas_miner.store.rows import Row, insert, replace_all, select

Rows = Mapping[str, Sequence[Sequence[object]]]
"""Rows by the name of their table."""

DERIVED_TABLES = ("verdicts", "histories", "class_status", "suspected_regressions")
_KEYS = {
    "repro_scripts": "repro_id",
    "minimal_scripts": "repro_id",
    "run_environments": "environment",
    "run_log": "run_id",
    "attempts": "run_id",
}


def save_log(connection: Connection, rows: Rows) -> None:
    """Store scripts, environments, runs and attempts, in place of those with the same first column."""
    for table, new in rows.items():
        connection.register("replaced", pa.table({"key": pa.array([row[0] for row in new], pa.string())}))
        connection.execute(f"DELETE FROM {table} WHERE {_KEYS[table]} IN (FROM replaced)")
        insert(connection, table, new)


def load_log(connection: Connection, profile: str) -> tuple[list[Row], list[Row], list[Row]]:
    """A profile's scripts, their runs from the oldest on, and the attempts of those in order."""
    mine = "SEMI JOIN (FROM repro_scripts WHERE profile = ?) USING (repro_id)"
    return (
        select(connection, "FROM repro_scripts WHERE profile = ? ORDER BY repro_id", profile),
        select(connection, f"FROM run_log {mine} ORDER BY ran_at, run_id", profile),
        select(connection, f"FROM attempts SEMI JOIN (FROM run_log {mine}) USING (run_id) ORDER BY attempt", profile),
    )


def keep_minimal_scripts(connection: Connection, passes_on: Mapping[str, str]) -> set[str]:
    """Delete those that were not made to pass on the release that is given for them. Returns the others' ids."""
    stored = dict(connection.execute("SELECT repro_id, passes_on FROM minimal_scripts").fetchall())
    stale = [repro_id for repro_id, release in stored.items() if passes_on.get(repro_id, release) != release]
    if stale:
        connection.execute("DELETE FROM minimal_scripts WHERE list_contains(?, repro_id)", [stale])
    return stored.keys() - stale


def releases_run(connection: Connection, profile: str) -> set[str]:
    """Those on which some script has been started."""
    query = """
        SELECT DISTINCT release FROM run_log JOIN repro_scripts USING (repro_id)
        WHERE profile = ? AND obstacle IS NULL"""
    return {row["release"] for row in select(connection, query, profile)}


def remove_attached(connection: Connection, repro_id: str) -> bool:
    """Delete a user's script with its runs, and say whether there was one."""
    if not select(connection, "FROM repro_scripts WHERE repro_id = ? AND origin = 'attached'", repro_id):
        return False
    connection.execute(
        "DELETE FROM attempts WHERE run_id IN (SELECT run_id FROM run_log WHERE repro_id = ?)", [repro_id]
    )
    for table in ("run_log", "minimal_scripts", "repro_scripts"):
        connection.execute(f"DELETE FROM {table} WHERE repro_id = ?", [repro_id])
    return True


def replace_findings(connection: Connection, rows: Rows) -> None:
    for table in DERIVED_TABLES:
        replace_all(connection, table, rows.get(table, ()))


def profiles_to_judge(connection: Connection) -> list[str]:
    """Those in which a class could have a status."""
    query = "SELECT profile FROM repro_scripts UNION SELECT profile FROM classes WHERE intended ORDER BY 1"
    return [row["profile"] for row in select(connection, query)]


def profiles_in_use(connection: Connection) -> list[str]:
    """Those with an issue or a script, the one with the most first."""
    both = "SELECT profile FROM issues UNION ALL SELECT profile FROM repro_scripts"
    return [
        row["profile"] for row in select(connection, f"SELECT profile FROM ({both}) GROUP BY 1 ORDER BY -count(*), 1")
    ]


def classes_by_priority(connection: Connection, profile: str) -> list[str]:
    """The largest and the newest classes in turn, so that neither kind uses up a budget."""
    query = """
        SELECT class_id FROM classes WHERE profile = ?
        ORDER BY least(
            row_number() OVER (ORDER BY issues DESC, last_seen DESC NULLS LAST, class_id),
            row_number() OVER (ORDER BY first_seen DESC NULLS LAST, issues DESC, class_id)
        ), issues DESC, class_id
    """
    return [row["class_id"] for row in select(connection, query, profile)]


def members(connection: Connection, profile: str) -> list[Row]:
    """Each failure's class, an issue's main failure first."""
    query = """
        SELECT issue_key, failure, class_id, framework_version
        FROM assignments JOIN issues USING (issue_key) LEFT JOIN parses USING (issue_key)
        WHERE profile = ? ORDER BY issue_key, main DESC, failure
    """
    return select(connection, query, profile)


def code_blocks(connection: Connection, profile: str) -> list[Row]:
    query = "SELECT s.* FROM scripts s JOIN issues USING (issue_key) WHERE profile = ? ORDER BY issue_key, script"
    return select(connection, query, profile)


def wrong_result_issues(connection: Connection, profile: str) -> list[str]:
    """Those with no class, the newest first."""
    query = """
        SELECT issue_key FROM issues JOIN issue_kinds USING (issue_key) ANTI JOIN assignments USING (issue_key)
        WHERE profile = ? AND kind = 'wrong-result' ORDER BY created_at DESC NULLS LAST, issue_key
    """
    return [row["issue_key"] for row in select(connection, query, profile)]


def issues_saying(connection: Connection, profile: str, phrase: str) -> list[str]:
    query = "SELECT issue_key FROM issues WHERE profile = ? AND contains(body, ?) ORDER BY issue_key"
    return [row["issue_key"] for row in select(connection, query, profile, phrase)]


def intended_classes(connection: Connection) -> set[str]:
    return {row["class_id"] for row in select(connection, "SELECT class_id FROM classes WHERE intended")}


def stored_script(connection: Connection, repro_id: str) -> Row | None:
    return next(
        iter(select(connection, "SELECT * EXCLUDE repro_id FROM repro_scripts WHERE repro_id = ?", repro_id)), None
    )


def issues_named(connection: Connection, name: str, path: str) -> list[Row]:
    """The issues that a key, a bare number or a file's path could mean."""
    query = """
        SELECT issue_key, profile, issue_key IN (SELECT issue_key FROM assignments) AS classified FROM issues
        WHERE issue_key IN (lower($1), $2) OR number::VARCHAR = ltrim($1, '#')
    """
    return select(connection, query, name, path)


def issue_standing_for(connection: Connection, class_id: str) -> list[Row]:
    query = "SELECT representative_key AS issue_key, profile, true AS classified FROM classes WHERE class_id = ?"
    return select(connection, query, class_id)


def status_counts(connection: Connection) -> dict[str, int]:
    query = """
        SELECT coalesce(status, 'unconfirmed'), count(*) FROM classes LEFT JOIN class_status USING (class_id)
        GROUP BY 1 ORDER BY 2 DESC, 1
    """
    return dict(connection.execute(query).fetchall())
