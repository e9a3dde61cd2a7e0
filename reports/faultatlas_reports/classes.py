"""Every class, with its counts."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from faultatlas_reports.snapshot import Snapshot
from faultatlas_reports.weeks import Week

TREND_WEEKS = 12

# Without a name, each issue has to count as a reporter of its own.
_REPORTERS = "count(DISTINCT coalesce(reporter, '#' || issue))"


@dataclass(frozen=True)
class FailureClass:
    class_id: str
    title: str
    kind: str | None
    cause: str | None
    generic: bool
    status: str
    status_reason: str | None
    fixed_in: str | None
    regressed_in: str | None
    repro_id: str | None
    issues: int
    reporters: int
    open_issues: int
    closed_issues: int
    undated: int
    anonymous: bool
    """No report names its author, so `reporters` is only the number of issues."""
    has_script: bool
    first_seen: datetime | None
    last_seen: datetime | None
    weekly: tuple[int, ...]
    """Distinct reporters in each week of the trend, the report's week last."""

    @property
    def this_week(self) -> int:
        return self.weekly[-1] if self.weekly else 0


def recent_weeks(snapshot: Snapshot, most: int) -> list[Week]:
    """The weeks up to the report's, oldest first. Those before the first issue are unknown, not empty."""
    first = snapshot.value("SELECT min(created_at) FROM issues")
    if not (snapshot.week and first):
        return []
    count = min(most, snapshot.week.weeks_since(Week.of(first)) + 1)
    return [snapshot.week.before(weeks) for weeks in reversed(range(count))]


def load_classes(snapshot: Snapshot) -> list[FailureClass]:
    """Most reporters first."""
    weeks = recent_weeks(snapshot, TREND_WEEKS)
    weekly: dict[str, dict[datetime, int]] = defaultdict(dict)
    for row in snapshot.rows(
        f"SELECT class_id, date_trunc('week', seen_at)::TIMESTAMP AS week, {_REPORTERS} AS n "
        "FROM sightings GROUP BY ALL"
    ):
        weekly[row["class_id"]][row["week"]] = row["n"]
    rows = snapshot.rows(f"""
        FROM classes JOIN (
            SELECT class_id, count(DISTINCT issue) AS issues, {_REPORTERS} AS reporters,
                count(DISTINCT issue) FILTER (state = 'open') AS open_issues,
                count(DISTINCT issue) FILTER (state = 'closed') AS closed_issues,
                count(DISTINCT issue) FILTER (seen_at IS NULL) AS undated,
                count(reporter) = 0 AS anonymous, bool_or(has_script) AS has_script,
                min(seen_at) AS first_seen, max(seen_at) AS last_seen
            FROM sightings JOIN issues USING (issue) GROUP BY ALL
        ) USING (class_id)
        ORDER BY reporters DESC, issues DESC, last_seen DESC, status = 'unconfirmed', class_id
    """)
    return [
        FailureClass(**row, weekly=tuple(weekly[row["class_id"]].get(week.start, 0) for week in weeks)) for row in rows
    ]
