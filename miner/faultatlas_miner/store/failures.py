"""Reading stored failures back as records."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import fields

from faultatlas_miner.records import Failure, Frame
from faultatlas_miner.store.database import Connection
from faultatlas_miner.store.rows import register_keys, wanted_rows

FailureKey = tuple[str, int]
"""An issue's key, and the failure's position in that issue."""

FAILURE_COLUMNS = tuple(field.name for field in fields(Failure) if field.name != "frames")


def load_failures(connection: Connection, issue_keys: Collection[str]) -> dict[FailureKey, Failure]:
    """Every failure of those issues, with its frames, in order."""
    register_keys(connection, issue_keys)
    frames: dict[FailureKey, list[Frame]] = defaultdict(list)
    for row in connection.execute(f"{wanted_rows(connection, 'frames')} ORDER BY 1, 2, 3").fetchall():
        frames[row[:2]].append(Frame._make(row[3:]))
    failures = {}
    for row in connection.execute(f"{wanted_rows(connection, 'failures')} ORDER BY 1, 2").fetchall():
        values = dict(zip(FAILURE_COLUMNS, row[2:], strict=True))
        values["followed_by"] = tuple(values["followed_by"])
        failures[row[:2]] = Failure(**values, frames=tuple(frames[row[:2]]))
    return failures
