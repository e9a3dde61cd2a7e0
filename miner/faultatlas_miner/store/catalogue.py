"""Looking classes up, as the commands show them."""

from faultatlas_miner.errors import FaultatlasError
from faultatlas_miner.store.database import Connection
from faultatlas_miner.store.exports import QUERIES
from faultatlas_miner.store.rows import Row, select

_CLASSES = f"({QUERIES['classes']})"


def current_id(connection: Connection, class_id: str) -> str:
    """The class that an id names now, which is another one after a merge."""
    query = (
        "SELECT class_id FROM classes WHERE class_id = $1 UNION ALL SELECT class_id FROM redirects WHERE old_id = $1"
    )
    rows = connection.execute(query, [class_id.strip().lower()]).fetchall()
    if not rows:
        raise FaultatlasError(f"there is no class {class_id!r}; `faultatlas classes` lists them")
    return str(rows[0][0])


def class_of(connection: Connection, issue_key: str, failure: int) -> str:
    query = "SELECT class_id FROM assignments WHERE issue_key = ? AND failure = ?"
    return str(connection.execute(query, [issue_key, failure]).fetchall()[0][0])


def list_classes(connection: Connection, kind: str | None, status: str | None, limit: int | None) -> list[Row]:
    query = f"""
        FROM {_CLASSES} WHERE ($1 IS NULL OR kind = $1) AND ($2 IS NULL OR status = $2)
        ORDER BY issues DESC, class_id LIMIT $3"""
    return select(connection, query, kind, status, limit)


def get_class(connection: Connection, class_id: str) -> Row:
    return select(connection, f"FROM {_CLASSES} WHERE class_id = ?", current_id(connection, class_id))[0]


def class_members(connection: Connection, class_id: str) -> list[Row]:
    query = """
        SELECT issue_key, failure, repo, number, title, created_at, framework_version, main, signature, reason, url
        FROM assignments JOIN issues USING (issue_key) JOIN parses USING (issue_key)
        WHERE class_id = ? ORDER BY created_at NULLS FIRST, number, issue_key, failure"""
    return select(connection, query, class_id)


def class_links(connection: Connection, class_id: str) -> list[Row]:
    """What the tracker says of the class's issues, with the class of the issue that a link leads to."""
    query = """
        SELECT l.issue_key, relation, target, a.class_id AS target_class
        FROM links l LEFT JOIN assignments a ON a.issue_key = l.target AND a.main
        WHERE l.issue_key IN (SELECT issue_key FROM assignments WHERE class_id = $1) OR a.class_id = $1
        ORDER BY ALL"""
    return select(connection, query, class_id)


def search_classes(connection: Connection, words: list[str], limit: int | None) -> list[Row]:
    """The classes with a failure whose text, frames or titles hold every word, by how many issues do."""
    holds_all = " AND ".join(f"contains(text, lower(${index + 2}))" for index in range(len(words)))
    query = f"""
        WITH texts AS (
            SELECT class_id, issue_key, lower(concat_ws(' ', class_id, issue_key, c.title, i.title, exception,
                   error_code, operator, inferred_operator, message, hint, f.cause, source_file,
                   functions)) AS text
            FROM assignments JOIN failures f USING (issue_key, failure) JOIN issues i USING (issue_key)
            JOIN classes c USING (class_id)
            LEFT JOIN (SELECT issue_key, failure, string_agg(function, ' ') AS functions FROM frames GROUP BY ALL)
            USING (issue_key, failure)
        )
        SELECT c.*, matches
        FROM (SELECT class_id, count(DISTINCT issue_key) AS matches FROM texts WHERE {holds_all} GROUP BY ALL)
        JOIN {_CLASSES} c USING (class_id) ORDER BY matches DESC, issues DESC, class_id LIMIT $1"""
    return select(connection, query, limit, *words)


def class_outlines(connection: Connection) -> dict[str, Row]:
    query = """
        SELECT class_id, title, kind, issues, coalesce(status, 'unconfirmed') AS status, fixed_in
        FROM classes LEFT JOIN class_status USING (class_id)"""
    return {row["class_id"]: row for row in select(connection, query)}
