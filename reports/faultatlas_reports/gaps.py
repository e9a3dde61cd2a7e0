"""What the report could not see."""

from dataclasses import dataclass

from faultatlas_miner.store.rows import Row
from faultatlas_reports.snapshot import Snapshot

EXAMPLES = 5

_GAPS = (
    ("NOT classified", "Not classified yet", "They are in no class until the next classify."),
    ("screenshot_only", "Only a screenshot", "Images are not read: ask for the error as text."),
    ("unparsed", "Error text that was not parsed", "They look as if they hold an error, and are in no class."),
    ("truncated", "Error cut short", "They were grouped on less evidence."),
    ("has_failure AND framework_version IS NULL", "Error with no stated version", "They are in no version count."),
    ("created_at IS NULL", "No date", "They count in totals, but in no week. Their classes are never called new."),
    (
        "issue IN (SELECT issue FROM sightings WHERE reporter IS NULL)",
        "Error with no known author",
        "Each counts as one reporter, so re-posts count again.",
    ),
)


@dataclass(frozen=True)
class Gap:
    name: str
    effect: str
    issues: int
    this_week: int
    examples: list[Row]
    """The newest."""


def load_gaps(snapshot: Snapshot) -> list[Gap]:
    start = snapshot.week.start if snapshot.week else None
    gaps = []
    for condition, name, effect in _GAPS:
        [counts] = snapshot.rows(
            f"SELECT count(*) AS issues, count(*) FILTER (created_at >= ?) AS this_week FROM issues WHERE {condition}",
            start,
        )
        if counts["issues"]:
            examples = snapshot.rows(
                f"SELECT ref, url FROM issues WHERE {condition} ORDER BY created_at DESC, issue DESC LIMIT {EXAMPLES}"
            )
            gaps.append(Gap(name, effect, **counts, examples=examples))
    return gaps


def load_obstacles(snapshot: Snapshot) -> list[Row]:
    """The commonest reasons why scripts were not started."""
    return snapshot.rows(f"""
        SELECT reason, count(DISTINCT repro_id) AS scripts FROM runs WHERE verdict = 'not-run'
        GROUP BY reason ORDER BY scripts DESC, reason LIMIT {EXAMPLES}
    """)


def coverage_notes(snapshot: Snapshot) -> list[str]:
    """Signs that the issues are only a part of the tracker."""
    notes = _partial_syncs(snapshot)
    if snapshot.week and snapshot.last_issue_at and snapshot.last_issue_at < snapshot.week.end:
        notes.append(
            f"The newest stored issue is from {snapshot.last_issue_at:%Y-%m-%d %H:%M} UTC. Anything later is missing."
        )
    if first := snapshot.value("SELECT min(created_at) FROM issues"):
        notes.append(
            f"The oldest dated issue is from {first:%Y-%m-%d}. A new class may have been reported before that."
        )
    if snapshot.value("SELECT NOT bool_or(has_comments) FROM issues"):
        notes.append("No comments are stored, so errors that were pasted in a comment are missing.")
    return notes


def _partial_syncs(snapshot: Snapshot) -> list[str]:
    notes = []
    for sync in snapshot.rows("FROM syncs WHERE partial"):
        ended = sync["completed_at"]
        whole = f"The last whole one ended {ended:%Y-%m-%d %H:%M} UTC." if ended else "None has been whole yet."
        notes.append(f"The latest sync of {sync['repo']} was partial, so issues or comments may be missing. {whole}")
    return notes
