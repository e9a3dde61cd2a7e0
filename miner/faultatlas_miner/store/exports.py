"""The tables as users export them."""

import pyarrow as pa

from faultatlas_miner.store.database import Connection

QUERIES = {
    "issues": """
        SELECT repo, number, title, class_id, kind, reason, issue_key, profile, author, state, labels, created_at,
               updated_at, closed_at, url, parses.* EXCLUDE (issue_key, parser)
        FROM issues JOIN parses USING (issue_key)
        LEFT JOIN (FROM assignments WHERE main) USING (issue_key)
        LEFT JOIN issue_kinds USING (issue_key)
        ORDER BY repo, number, issue_key""",
    "failures": """
        SELECT repo, number, class_id, main, failures.*, coalesce(frames, []) AS frames
        FROM failures JOIN issues USING (issue_key)
        LEFT JOIN assignments USING (issue_key, failure)
        LEFT JOIN (
            SELECT issue_key, failure,
                   list(struct_pack(language, function, file, line, code, origin, role, stack, page_offset)
                        ORDER BY frame) AS frames
            FROM frames GROUP BY ALL
        ) USING (issue_key, failure)
        ORDER BY repo, number, issue_key, failure""",
    "classes": """
        SELECT class_id, title, kind, issues, coalesce(status, 'unconfirmed') AS status,
               classes.* EXCLUDE (class_id, title, kind, issues, intended)
        FROM classes LEFT JOIN class_status USING (class_id)
        ORDER BY issues DESC, class_id""",
    "repros": "FROM repros",
    "runs": "FROM runs",
}


def export_table(connection: Connection, name: str) -> pa.Table:
    return connection.sql(QUERIES[name]).to_arrow_table()
