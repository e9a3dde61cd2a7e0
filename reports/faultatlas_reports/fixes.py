"""Open issues that a release has already fixed, and reports that contradict a fix."""

from faultatlas_classifier.repro.releases.recipes import release_order
from faultatlas_miner.store.rows import Row
from faultatlas_reports.snapshot import Snapshot


def fixed_but_open(snapshot: Snapshot) -> list[Row]:
    """Issues whose own script now passes, or whose class is fixed. `own_script` tells which."""
    rows = snapshot.rows("""
        WITH own AS (
            -- A script that still fails on another device is not fixed.
            SELECT class_id, issue, max(fixed_in) AS fixed_in, bool_and(fixed_in IS NOT NULL) AS settled
            FROM repros WHERE (repro_id, device) IN (SELECT (repro_id, device) FROM runs WHERE verdict != 'not-run')
            GROUP BY ALL
        )
        SELECT class_id, issue, ref, url, i.title, framework_version,
            coalesce(own.fixed_in, c.fixed_in) AS fixed_in, own.fixed_in IS NOT NULL AS own_script
        FROM (SELECT DISTINCT class_id, issue FROM sightings)
        JOIN issues i USING (issue) JOIN classes c USING (class_id) LEFT JOIN own USING (class_id, issue)
        WHERE state = 'open'
        -- An issue with several errors is fixed when all of them are.
        QUALIFY bool_and(coalesce(settled, c.status = 'fixed')) OVER (PARTITION BY issue)
        ORDER BY own_script DESC, issue DESC, class_id
    """)
    last_fix: dict[int, Row] = {}
    for row in rows:
        last_fix[row["issue"]] = max(last_fix.get(row["issue"], row), row, key=lambda r: release_order(r["fixed_in"]))
    return [row for row in last_fix.values() if not _has_fix(row["framework_version"], row["fixed_in"])]


def recurrences(snapshot: Snapshot) -> list[Row]:
    """Reports of a fixed class on a release that should hold the fix."""
    return snapshot.rows("""
        SELECT class_id, ref, url, title, release, fixed_in FROM recurrences JOIN issues USING (issue)
        WHERE state IS DISTINCT FROM 'closed' ORDER BY issue DESC, class_id
    """)


def _has_fix(version: str | None, fixed_in: str) -> bool:
    return version is not None and release_order(version) >= release_order(fixed_in)
