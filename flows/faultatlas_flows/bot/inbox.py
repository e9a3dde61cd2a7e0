"""Webhook deliveries between their arrival and their handling. GitHub does not send one again by itself."""

import sqlite3
import time
from collections.abc import Sequence
from typing import Literal, NamedTuple

from faultatlas_flows.bot.events import Notice
from faultatlas_miner.sources.github.threads import read_time, write_time

_GIVE_UP_AFTER = 3 * 86_400
_FORGET_AFTER = 14 * 86_400
_LONGEST_PAUSE = 900


class Delivery(NamedTuple):
    id: str
    notice: Notice


class Inbox:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def add(self, deliveries: Sequence[Delivery]) -> None:
        """One that is known waits again, as a redelivery by hand asks. Looking twice at an issue repeats nothing."""
        now = time.time()
        rows = [(key, repo, number, at and write_time(at), now, now) for key, (repo, number, at) in deliveries]
        query = """
            INSERT INTO deliveries VALUES (?, ?, ?, ?, ?, 'waiting', 0, ?, NULL) ON CONFLICT (id)
            DO UPDATE SET state = 'waiting', received = excluded.received, due = excluded.due"""
        with self._connection:
            self._connection.executemany(query, rows)

    def take(self) -> Delivery | None:
        """The next that is due. It is put off first, so that one which kills the worker cannot block the rest."""
        query = "SELECT * FROM deliveries WHERE state = 'waiting' AND due <= ? ORDER BY due, rowid LIMIT 1"
        for key, repo, number, at, _, _, attempts, *_ in self._connection.execute(query, [time.time()]).fetchall():
            due = time.time() + min(2 * 2 ** min(attempts, 20), _LONGEST_PAUSE)
            self._change("attempts = attempts + 1, due = ?", key, due)
            return Delivery(key, Notice(repo, number, read_time(at)))
        return None

    def close(self, delivery: Delivery, note: str) -> None:
        self._change("state = 'done', note = ?", delivery.id, note)

    def put_off(self, delivery: Delivery, note: str, until: float = 0) -> None:
        state = "iif(received < ?, 'failed', 'waiting')"
        self._change(
            f"state = {state}, note = ?, due = max(due, ?)", delivery.id, time.time() - _GIVE_UP_AFTER, note, until
        )

    def wake(self) -> None:
        """Make all that waits due, in order of arrival: what held it up may have changed."""
        with self._connection:
            self._connection.execute("UPDATE deliveries SET due = received WHERE state = 'waiting'")
            forgotten = [time.time() - _FORGET_AFTER]
            self._connection.execute("DELETE FROM deliveries WHERE state <> 'waiting' AND received < ?", forgotten)

    def counts(self) -> dict[Literal["waiting", "done", "failed"], int]:
        rows = self._connection.execute("SELECT state, count(*) FROM deliveries GROUP BY state").fetchall()
        return {"waiting": 0, "done": 0, "failed": 0, **dict(rows)}

    def _change(self, assignments: str, key: str, *parameters: object) -> None:
        with self._connection:
            self._connection.execute(f"UPDATE deliveries SET {assignments} WHERE id = ?", (*parameters, key))
