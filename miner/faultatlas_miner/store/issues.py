"""Storing issues with what was parsed from them, and reading them back."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, fields
from datetime import datetime
from operator import attrgetter

import pyarrow as pa

from faultatlas_miner.records import Comment, Environment, Issue, ParsedIssue
from faultatlas_miner.store.database import Connection
from faultatlas_miner.store.failures import FAILURE_COLUMNS
from faultatlas_miner.store.rows import insert_batch, register_keys, select, to_batch, wanted_rows

TABLES = ("issues", "comments", "parses", "failures", "frames", "scripts", "links")

_failure_values = attrgetter(*FAILURE_COLUMNS)
_environment_values = attrgetter(*(field.name for field in fields(Environment)))


@dataclass(frozen=True, slots=True)
class Entry:
    """An issue as it is stored."""

    issue: Issue
    profile: str
    digest: str
    """Of the row as it came, to tell an edit from a repeat."""


def to_tables(parsed: Iterable[tuple[Entry, ParsedIssue, str]]) -> dict[str, pa.Table]:
    """The rows of each table for these issues, each with the version of the parser that read it."""
    rows: dict[str, list[tuple[object, ...]]] = {table: [] for table in TABLES}
    for entry, parse, parser in parsed:
        issue, key = entry.issue, entry.issue.key
        identity = (key, issue.repo, issue.number, issue.path, entry.profile)
        content = (issue.title, issue.body, issue.author, issue.state, issue.labels)
        times = (issue.created_at, issue.updated_at, issue.closed_at)
        rows["issues"].append((*identity, *content, *times, issue.url, entry.digest))
        rows["comments"] += [(key, n, c.body, c.author, c.created_at) for n, c in enumerate(issue.comments or ())]
        rows["parses"].append((key, parser, *_environment_values(parse.environment), parse.screenshot_only))
        rows["scripts"] += [(key, n, s.code, s.form, s.comment) for n, s in enumerate(parse.scripts)]
        rows["links"] += [(key, link.relation, link.target) for link in parse.links]
        for position, failure in enumerate(parse.failures):
            rows["failures"].append((key, position, *_failure_values(failure)))
            rows["frames"] += [(key, position, n, *frame) for n, frame in enumerate(failure.frames)]
    return {table: to_batch(values) for table, values in rows.items()}


def save_tables(connection: Connection, tables: Mapping[str, pa.Table]) -> None:
    """Replace whatever is stored for these issues."""
    register_keys(connection, tables["issues"].column(0).to_pylist())
    stored = connection.execute("SELECT 1 FROM issues SEMI JOIN wanted USING (issue_key) LIMIT 1").fetchall()
    for table, batch in tables.items():
        if stored:
            connection.execute(f"DELETE FROM {table} WHERE issue_key IN (FROM wanted)")
        insert_batch(connection, table, batch)
    connection.execute("INSERT INTO links FROM github_links SEMI JOIN wanted USING (issue_key) EXCEPT FROM links")


def load_versions(connection: Connection) -> dict[str, tuple[datetime | None, str]]:
    """When each stored issue was last updated, and its digest."""
    rows = connection.execute("SELECT issue_key, updated_at, digest FROM issues").fetchall()
    return {key: (updated_at, digest) for key, updated_at, digest in rows}


def load_without_repo(connection: Connection) -> dict[int, Issue]:
    """By number, with no text but their titles."""
    query = "SELECT number, title, author, created_at FROM issues WHERE repo IS NULL AND number NOT NULL"
    return {row["number"]: Issue("", **row) for row in select(connection, query)}


def load_parsers(connection: Connection) -> list[tuple[str, str]]:
    """Each profile in use, with each version of the parser that has read its issues."""
    return connection.execute("SELECT DISTINCT profile, parser FROM issues JOIN parses USING (issue_key)").fetchall()


def load_keys_parsed_by(connection: Connection, parsers: Collection[str]) -> list[tuple[str, int]]:
    """Those issues' keys in the order of storage, each with the length of its body."""
    query = """
        SELECT issue_key, strlen(body) FROM issues JOIN parses USING (issue_key)
        WHERE list_contains(?, parser) ORDER BY issues.rowid"""
    return connection.execute(query, [list(parsers)]).fetchall()


def load_comments(connection: Connection, issue_keys: Collection[str]) -> dict[str, tuple[Comment, ...]]:
    register_keys(connection, issue_keys)
    comments = defaultdict(list)
    for row in connection.execute(f"{wanted_rows(connection, 'comments')} ORDER BY 1, 2").fetchall():
        comments[row[0]].append(Comment(*row[2:]))
    return {key: tuple(thread) for key, thread in comments.items()}


def load_entries(connection: Connection, issue_keys: Collection[str]) -> list[Entry]:
    comments = load_comments(connection, issue_keys)
    entries = []
    for row in select(connection, f"{wanted_rows(connection, 'issues')} ORDER BY issue_key"):
        key, profile, digest, labels = (row.pop(name) for name in ("issue_key", "profile", "digest", "labels"))
        entries.append(Entry(Issue(**row, labels=tuple(labels), comments=comments.get(key)), profile, digest))
    return entries
