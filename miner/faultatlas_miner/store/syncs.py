"""The queries behind `sync`: where each repository stands, and what came from GitHub."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import astuple, dataclass
from datetime import datetime
from typing import NamedTuple

from faultatlas_miner.store.database import Connection
from faultatlas_miner.store.rows import insert, register_keys


@dataclass(frozen=True)
class SyncState:
    """A row of `syncs`."""

    repo_key: str
    repo: str
    github_id: int | None
    profile: str
    completed_at: datetime | None = None
    problem: str | None = None
    unlisted: int | None = 0


@dataclass(frozen=True)
class Position:
    since: datetime | None = None
    cursor: str | None = None
    """With `since`, the next page of a walk. None between walks."""
    newest: datetime | None = None
    """The latest change that was seen."""
    settled: bool = False
    """That change was already old when it was read, so no other can still turn up with the same time."""
    recheck: datetime | None = None
    """Pages from this time on may have shifted while they were read."""


class Synced(NamedTuple):
    updated_at: datetime | None
    digest: str
    comments_due: bool


class LabelEvent(NamedTuple):
    label: str
    added: bool
    actor: str | None
    by_app: bool
    created_at: datetime | None


def load_syncs(connection: Connection) -> dict[str, SyncState]:
    return {row[0]: SyncState(*row) for row in connection.execute("FROM syncs ORDER BY repo_key").fetchall()}


def save_sync(connection: Connection, state: SyncState) -> None:
    connection.execute("DELETE FROM syncs WHERE repo_key = ?", [state.repo_key])
    insert(connection, "syncs", [astuple(state)])


def load_positions(connection: Connection, repo_key: str) -> dict[str, Position]:
    rows = connection.execute("FROM sync_positions WHERE repo_key = ?", [repo_key]).fetchall()
    return {row[1]: Position(*row[2:]) for row in rows}


def save_position(connection: Connection, repo_key: str, api: str, position: Position) -> None:
    connection.execute("DELETE FROM sync_positions WHERE repo_key = ? AND api = ?", [repo_key, api])
    insert(connection, "sync_positions", [(repo_key, api, *astuple(position))])


def load_synced(connection: Connection, repo_key: str) -> dict[str, Synced]:
    rows = connection.execute("FROM synced_issues WHERE starts_with(issue_key, ?)", [f"{repo_key}#"]).fetchall()
    return {row[0]: Synced(*row[1:]) for row in rows}


def load_synced_keys(connection: Connection) -> set[str]:
    return {key for (key,) in connection.execute("SELECT issue_key FROM synced_issues").fetchall()}


def forget_digests(connection: Connection, issue_keys: Collection[str]) -> None:
    """The next walk that meets these issues stores them again."""
    register_keys(connection, issue_keys)
    connection.execute("UPDATE synced_issues SET digest = '' WHERE issue_key IN (FROM wanted)")


def load_created(connection: Connection, repo_key: str) -> dict[int, datetime]:
    """When each synced issue was opened, by number."""
    query = """
        SELECT number, coalesce(created_at, 'epoch') FROM issues SEMI JOIN synced_issues USING (issue_key)
        WHERE starts_with(issue_key, ?)"""
    return dict(connection.execute(query, [f"{repo_key}#"]).fetchall())


def mark_comments_due(connection: Connection, repo_key: str) -> None:
    query = """
        UPDATE synced_issues SET comments_due = true
        WHERE starts_with(issue_key, ?) AND issue_key IN (SELECT issue_key FROM comments)"""
    connection.execute(query, [f"{repo_key}#"])


def load_profile(connection: Connection, repo_key: str) -> str | None:
    """The one that the repository's stored issues were read with."""
    query = "SELECT mode(profile) FROM issues WHERE starts_with(issue_key, ?)"
    [(profile,)] = connection.execute(query, [f"{repo_key}#"]).fetchall()
    return str(profile) if profile else None


def load_latest_keys(connection: Connection, repo_keys: Sequence[str], limit: int) -> list[str]:
    """Of the issues in those repositories, or in any, the newest first."""
    query = """
        SELECT issue_key FROM issues WHERE number NOT NULL AND (len($1) = 0 OR list_contains($1, lower(repo)))
        ORDER BY created_at DESC NULLS LAST, number DESC LIMIT $2"""
    return [key for (key,) in connection.execute(query, [list(repo_keys), limit]).fetchall()]


def replace_rows(
    connection: Connection, table: str, issue_keys: Collection[str], rows: Iterable[Sequence[object]]
) -> None:
    register_keys(connection, issue_keys)
    connection.execute(f"DELETE FROM {table} WHERE issue_key IN (FROM wanted)")
    insert(connection, table, rows)


def load_label_events(connection: Connection, issue_keys: Collection[str]) -> dict[str, list[LabelEvent]]:
    register_keys(connection, issue_keys)
    events = defaultdict(list)
    for row in connection.execute("FROM label_events SEMI JOIN wanted USING (issue_key) ORDER BY 1, 2").fetchall():
        events[row[0]].append(LabelEvent(*row[2:]))
    return events
