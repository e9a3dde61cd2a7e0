"""Open reports of a wrong result that a script's assertion has shown."""

from faultatlas_miner.store.rows import Row
from faultatlas_reports.snapshot import Snapshot


def shown_wrong_results(snapshot: Snapshot) -> list[Row]:
    """One row per issue, from its most pressing script, with the `evidence` in words. Regressions come first."""
    return snapshot.rows("""
        SELECT ref, url, title, regressed_in IS NOT NULL AND fixed_in IS NULL AS regressed,
            CASE WHEN fixed_in IS NOT NULL THEN 'Its assertion holds again from ' || fixed_in
                 WHEN regressed THEN 'Its assertion held, and fails from ' || regressed_in
                 ELSE 'Its assertion fails on ' || latest_release END || ' (' || device || ').' AS evidence
        FROM wrong_results JOIN issues USING (issue)
        WHERE state IS DISTINCT FROM 'closed'
            AND (latest_verdict = 'reproduced' OR coalesce(fixed_in, regressed_in) NOT NULL)
        QUALIFY row_number() OVER (PARTITION BY issue ORDER BY regressed DESC, fixed_in NOT NULL, repro_id, device) = 1
        ORDER BY regressed DESC, fixed_in NOT NULL, issue DESC
    """)
