"""The bot's own file. It is SQLite, because a delivery must be stored at once while a flow holds the DuckDB store."""

import sqlite3
from pathlib import Path

from filelock import FileLock

from faultatlas_miner.errors import FaultatlasError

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


def connect(home: Path) -> sqlite3.Connection:
    path = home / "bot.sqlite"
    try:
        # Switching a new file to WAL fails, without waiting, if another process is doing the same.
        with FileLock(f"{path}.lock"):
            connection = sqlite3.connect(path, timeout=60, check_same_thread=False)
            connection.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; {_SCHEMA}")
    except sqlite3.Error as error:
        raise FaultatlasError(f"cannot use {path}: {error}") from error
    return connection
