"""The bot's own file. It is SQLite, because a delivery must be stored at once while a flow holds the DuckDB store."""

import errno
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock

from faultatlas_miner.errors import FaultatlasError

_FORMAT = 0
"""A later schema raises SQLite's `user_version`, which starts at this."""
_SCHEMA = """
CREATE TABLE IF NOT EXISTS actions (
    id INTEGER PRIMARY KEY, run TEXT NOT NULL, at TEXT NOT NULL, repo TEXT NOT NULL COLLATE NOCASE,
    number INTEGER NOT NULL, verb TEXT NOT NULL, value TEXT NOT NULL, state TEXT NOT NULL, reason TEXT NOT NULL,
    comment_id INTEGER
);
CREATE INDEX IF NOT EXISTS actions_by_issue ON actions (repo, number);
CREATE TABLE IF NOT EXISTS looks (issue_key TEXT PRIMARY KEY, digest TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS deliveries (
    id TEXT PRIMARY KEY, repo TEXT NOT NULL, number INTEGER NOT NULL, happened_at TEXT, received REAL NOT NULL,
    state TEXT NOT NULL, attempts INTEGER NOT NULL, due REAL NOT NULL, note TEXT
);
CREATE INDEX IF NOT EXISTS deliveries_by_state ON deliveries (state, due);
"""


class DatabaseError(FaultatlasError, sqlite3.OperationalError):
    """SQLite could not use its file, as on a full disk."""


class _Connection(sqlite3.Connection):
    """Any statement or commit can meet a full disk, which is the user's to know and no internal error."""

    path: Path

    def execute(self, sql: str, parameters: Any = (), /) -> sqlite3.Cursor:
        with _named(self.path):
            return super().execute(sql, parameters)

    def executemany(self, sql: str, parameters: Iterable[Any], /) -> sqlite3.Cursor:
        with _named(self.path):
            return super().executemany(sql, parameters)

    def __exit__(self, *details: Any) -> Literal[False]:
        with _named(self.path):
            return super().__exit__(*details)


def connect(home: Path) -> sqlite3.Connection:
    path = home / "bot.sqlite"
    # Switching a new file to WAL fails, without waiting, if another process is doing the same.
    with _named(path), FileLock(f"{path}.lock"):
        connection = sqlite3.connect(path, timeout=60, check_same_thread=False, factory=_Connection)
        connection.path = path
        if connection.execute("PRAGMA user_version").fetchone()[0] > _FORMAT:
            connection.close()
            raise FaultatlasError(f"{path} was written by a newer faultatlas: upgrade this one")
        connection.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; {_SCHEMA}")
    return connection


@contextmanager
def _named(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        # With no room for its shared memory, SQLite says only "disk I/O error".
        full = getattr(error, "sqlite_errorname", None) in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
        raise DatabaseError(f"cannot use {path}: {os.strerror(errno.ENOSPC) if full else error}") from error
