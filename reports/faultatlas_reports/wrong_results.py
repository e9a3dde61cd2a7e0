"""Open reports of a wrong result that a script's assertion has shown."""

from faultatlas_classifier.repro.history import reported_after_fix
from faultatlas_miner.store.rows import Row
from faultatlas_reports.snapshot import Snapshot


def shown_wrong_results(snapshot: Snapshot) -> list[Row]:
    """One row per issue, from its most pressing script, with the `evidence` in words. Regressions come first."""
    rows = snapshot.rows("""
        SELECT ref, url, title, framework_version, device, latest_release, fixed_in, regressed_in,
            regressed_in IS NOT NULL AND fixed_in IS NULL AS regressed
        FROM wrong_results JOIN issues USING (issue)
        WHERE state IS DISTINCT FROM 'closed'
            AND (latest_verdict = 'reproduced' OR coalesce(fixed_in, regressed_in) NOT NULL)
        QUALIFY row_number() OVER (PARTITION BY issue ORDER BY regressed DESC, fixed_in NOT NULL, repro_id, device) = 1
        ORDER BY regressed DESC, fixed_in NOT NULL, issue DESC
    """)
    return [row | {"evidence": f"Its assertion {_history(row)} ({row['device']})."} for row in rows]


def _history(row: Row) -> str:
    if not row["fixed_in"]:
        return (
            f"held, and fails from {row['regressed_in']}" if row["regressed"] else f"fails on {row['latest_release']}"
        )
    if reported_after_fix(row["framework_version"], row["fixed_in"]):
        return (
            f"fails only before {row['fixed_in']}, so it does not show what was reported on {row['framework_version']}"
        )
    return f"failed, and holds from {row['fixed_in']}"
