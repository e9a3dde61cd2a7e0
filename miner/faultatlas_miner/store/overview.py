"""How much the store holds, and how fresh it is."""

from faultatlas_miner.store.database import Connection
from faultatlas_miner.store.rows import Row, select


def totals(connection: Connection) -> Row:
    query = """
        SELECT count(*) AS issues, max(created_at) AS newest_issue_at,
               count(*) FILTER (evidence.digest IS DISTINCT FROM issues.digest) AS unclassified,
               (SELECT count(*) FROM failures) AS failures, (SELECT count(*) FROM classes) AS classes,
               (SELECT count(*) FROM run_log) AS runs, (SELECT max(ran_at) FROM run_log) AS last_run_at
        FROM issues LEFT JOIN evidence USING (issue_key)"""
    return select(connection, query)[0]


def repositories(connection: Connection) -> list[Row]:
    """Those that have been synced."""
    query = """
        SELECT repo, (SELECT count(*) FROM issues WHERE starts_with(issue_key, repo_key || '#')) AS issues,
               completed_at AS synced_at, problem
        FROM syncs ORDER BY repo_key"""
    return select(connection, query)
