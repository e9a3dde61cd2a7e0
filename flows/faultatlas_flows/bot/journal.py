"""The log of what the bot did, or would have done. An action is entered before it is sent."""

import sqlite3
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from faultatlas_miner.sources.github.threads import write_time

Verb = Literal["add-label", "remove-label", "comment", "edit-comment", "delete-comment", "leave"]
"""`leave` is the note that `undo` makes, so that the bot does not come back to the issue."""
State = Literal["dry-run", "started", "done", "failed"]


class Action(NamedTuple):
    verb: Verb
    value: str = ""
    """The label, or the comment's text."""
    comment_id: int | None = None


class Entry(NamedTuple):
    id: int
    run: str
    at: str
    repo: str
    number: int
    verb: Verb
    value: str
    state: State
    reason: str
    comment_id: int | None


class Journal:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def enter(self, run: str, repo: str, number: int, action: Action, state: State, reason: str) -> int:
        row = (run, write_time(datetime.now(UTC)), repo, number, *action[:2], state, reason, action.comment_id)
        with self._connection:
            cursor = self._connection.execute("INSERT INTO actions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        return cursor.lastrowid or 0

    def settle(self, entry_id: int, state: State, comment_id: int | None = None) -> None:
        with self._connection:
            query = "UPDATE actions SET state = ?, comment_id = coalesce(?, comment_id) WHERE id = ?"
            self._connection.execute(query, (state, comment_id, entry_id))

    def of_issue(self, repo: str, number: int) -> list[Entry]:
        return self._entries("WHERE repo = ? AND number = ? ORDER BY id", repo, number)

    def of_run(self, run: str) -> list[Entry]:
        return self._entries("WHERE run = ? ORDER BY id", run)

    def latest(self, count: int) -> list[Entry]:
        return self._entries("ORDER BY id DESC LIMIT ?", count)[::-1]

    def last_run(self) -> str | None:
        """The latest that wrote to GitHub and was no undo."""
        undos = "SELECT run FROM actions WHERE verb = 'leave'"
        entries = self._entries(f"WHERE state IN ('started', 'done') AND run NOT IN ({undos}) ORDER BY id DESC LIMIT 1")
        return entries[0].run if entries else None

    def has_looked(self, issue_key: str, digest: str) -> bool:
        query = "SELECT 1 FROM looks WHERE issue_key = ? AND digest = ?"
        return bool(self._connection.execute(query, (issue_key, digest)).fetchall())

    def note_look(self, issue_key: str, digest: str) -> None:
        with self._connection:
            self._connection.execute("INSERT OR REPLACE INTO looks VALUES (?, ?)", (issue_key, digest))

    def _entries(self, clauses: str, *parameters: object) -> list[Entry]:
        return list(map(Entry._make, self._connection.execute(f"SELECT * FROM actions {clauses}", parameters)))
