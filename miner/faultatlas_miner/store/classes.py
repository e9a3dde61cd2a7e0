"""The queries behind classifying: what it reads, and what the matcher loads."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import NamedTuple

import pyarrow as pa

from faultatlas_miner.store.database import Connection
from faultatlas_miner.store.rows import insert_batch, register_keys, wanted_rows


class IssueFacts(NamedTuple):
    key: str
    profile: str
    number: int | None
    author: str | None
    created_at: datetime | None
    version: str | None
    has_script: bool
    commenters: list[str | None]
    """By failure, who pasted it in a comment."""


class Pending(NamedTuple):
    """An issue whose evidence is missing or out of date."""

    key: str
    profile: str
    digest: str
    screenshot_only: bool
    size: int
    edited: bool


class Member(NamedTuple):
    key: str
    repo: str | None
    number: int | None
    title: str
    url: str | None
    created_at: datetime | None


def load_profiles(connection: Connection) -> list[str]:
    return [name for (name,) in connection.execute("SELECT DISTINCT profile FROM issues ORDER BY 1").fetchall()]


def load_pending(connection: Connection, profile: str, version: str) -> list[Pending]:
    due = """
        SELECT issue_key FROM issues i LEFT JOIN evidence e USING (issue_key)
        WHERE profile = ? AND (e.digest IS DISTINCT FROM i.digest OR e.version <> ?)"""
    if not (keys := [key for (key,) in connection.execute(due, [profile, version]).fetchall()]):
        return []
    # In two steps, because measuring a body means unpacking it.
    register_keys(connection, keys)
    issues = wanted_rows(connection, "issues")
    query = f"""
        SELECT issue_key, profile, i.digest, screenshot_only, size, coalesce(e.digest <> i.digest, false)
        FROM (SELECT issue_key, profile, digest, strlen(body) AS size, rowid AS place {issues}) i
        JOIN parses USING (issue_key) LEFT JOIN evidence e USING (issue_key) ORDER BY place"""
    return list(map(Pending._make, connection.execute(query).fetchall()))


def load_facts(connection: Connection) -> list[IssueFacts]:
    query = """
        SELECT issue_key, profile, number, author, created_at, framework_version,
               issue_key IN (SELECT issue_key FROM scripts), coalesce(commenters, [])
        FROM issues JOIN parses USING (issue_key) LEFT JOIN (
            SELECT issue_key, list(author ORDER BY failure) AS commenters
            FROM failures LEFT JOIN comments USING (issue_key, comment) GROUP BY ALL
        ) USING (issue_key)
        ORDER BY created_at NULLS FIRST, number, issue_key"""
    return list(map(IssueFacts._make, connection.execute(query).fetchall()))


def load_evidence(connection: Connection, issue_keys: Collection[str] | None = None) -> dict[str, str]:
    query = "SELECT issue_key, evidence FROM evidence"
    if issue_keys is not None:
        register_keys(connection, issue_keys)
        query += " SEMI JOIN wanted USING (issue_key)"
    return dict(connection.execute(query).fetchall())


def save_evidence(connection: Connection, batch: pa.Table) -> None:
    if batch.num_rows:
        register_keys(connection, batch.column(0).to_pylist())
        connection.execute("DELETE FROM evidence WHERE issue_key IN (FROM wanted)")
        insert_batch(connection, "evidence", batch)


def load_state(connection: Connection) -> tuple[str | None, int, int]:
    """The digest of what the classes were built from, and the numbers of classes and of issues."""
    query = """
        SELECT (SELECT any_value(inputs) FROM classified), (SELECT count(*) FROM classes), count(*) FROM issues"""
    inputs, classes, issues = connection.execute(query).fetchall()[0]
    return inputs, classes, issues


def load_ids(connection: Connection) -> dict[str, tuple[str, str]]:
    """Each signature's class and home."""
    rows = connection.execute("SELECT signature, class_id, home_id FROM signatures WHERE class_id NOT NULL").fetchall()
    return {key: (class_id, home_id) for key, class_id, home_id in rows}


def load_assigned(connection: Connection) -> dict[tuple[str, int], str]:
    """Each failure's signature."""
    rows = connection.execute("SELECT issue_key, failure, signature FROM assignments").fetchall()
    return {(key, failure): signature for key, failure, signature in rows}


def load_redirects(connection: Connection) -> dict[str, str]:
    return dict(connection.execute("FROM redirects").fetchall())


def save_classes(connection: Connection, tables: Mapping[str, pa.Table]) -> None:
    for table, batch in tables.items():
        connection.execute(f"DELETE FROM {table}")
        insert_batch(connection, table, batch)


def set_title(connection: Connection, class_id: str, title: str) -> None:
    connection.execute("UPDATE classes SET title = ? WHERE class_id = ?", [title, class_id])
    # The classes are no longer what their inputs gave, even if those inputs come back by an undo.
    connection.execute("DELETE FROM classified")


def load_signatures(connection: Connection, profile: str) -> list[tuple[str, str]]:
    """Each signature's class (empty if it has none) and evidence."""
    query = "SELECT coalesce(class_id, ''), evidence FROM signatures WHERE profile = ? ORDER BY signature"
    return connection.execute(query, [profile]).fetchall()


def load_first_members(connection: Connection, count: int) -> list[tuple[str, str, Member]]:
    """The first few issues of each signature, oldest first, after their class and signature."""
    query = """
        SELECT class_id, signature, issue_key, repo, number, title, url, created_at
        FROM (SELECT DISTINCT class_id, signature, issue_key FROM assignments) JOIN issues USING (issue_key)
        QUALIFY row_number() OVER (PARTITION BY signature ORDER BY created_at NULLS FIRST, number, issue_key) <= ?
        ORDER BY created_at NULLS FIRST, number, issue_key"""
    return [(row[0], row[1], Member._make(row[2:])) for row in connection.execute(query, [count]).fetchall()]


def load_duplicates(connection: Connection) -> list[tuple[str, str]]:
    return connection.execute("SELECT issue_key, target FROM links WHERE relation = 'duplicate'").fetchall()
