"""The queries behind scheduled runs: their log, and what they have announced."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from faultatlas_miner.store.database import Connection
from faultatlas_miner.store.rows import Row, select

_PROBLEMS_KEPT = 20


class JobEntry(NamedTuple):
    entry: int
    job: str
    started_at: datetime
    ended_at: datetime | None
    problems: list[str]


def start(connection: Connection, job: str) -> int:
    query = "INSERT INTO job_log SELECT coalesce(max(entry), 0) + 1, ?, ?, NULL, [] FROM job_log RETURNING entry"
    return int(connection.execute(query, [job, _now()]).fetchall()[0][0])


def end(connection: Connection, entry: int, problems: Sequence[str]) -> None:
    # A problem may quote a file's name, which need not be valid Unicode.
    texts = [problem.encode(errors="replace").decode() for problem in problems[:_PROBLEMS_KEPT]]
    connection.execute("UPDATE job_log SET ended_at = ?, problems = ? WHERE entry = ?", [_now(), texts, entry])


def latest_entries(connection: Connection) -> dict[str, JobEntry]:
    """Each job's, the oldest first."""
    query = "FROM job_log QUALIFY entry = max(entry) OVER (PARTITION BY job) ORDER BY entry"
    return {row[1]: JobEntry._make(row) for row in connection.execute(query).fetchall()}


def was_cut_off(connection: Connection, job: str) -> bool:
    """Whether the run before this one never ended."""
    query = "SELECT ended_at FROM job_log WHERE job = ? ORDER BY entry DESC LIMIT 1 OFFSET 1"
    return connection.execute(query, [job]).fetchall() == [(None,)]


def latest_failures(connection: Connection, count: int) -> list[JobEntry]:
    query = "FROM job_log WHERE len(problems) > 0 ORDER BY entry DESC LIMIT ?"
    return list(map(JobEntry._make, connection.execute(query, [count]).fetchall()))


def regressions(connection: Connection) -> list[Row]:
    """`announced` lists the releases that events have named for the class, or for one that was merged into it."""
    query = """
        SELECT class_id, regressed_in, reason, title, kind, profile, issues, reporters,
               (SELECT url FROM issues WHERE issue_key = representative_key) AS url,
               (SELECT coalesce(list(release), []) FROM announcements a LEFT JOIN redirects r ON r.old_id = a.class_id
                WHERE classes.class_id IN (a.class_id, r.class_id)) AS announced
        FROM classes JOIN class_status USING (class_id) WHERE status = 'regressed' ORDER BY class_id"""
    return select(connection, query)


def note_announcement(connection: Connection, class_id: str, release: str) -> None:
    connection.execute("INSERT INTO announcements VALUES (?, ?)", [class_id, release])


def _now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)
