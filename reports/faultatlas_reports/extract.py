"""Copying what a report needs out of the store. A snapshot can be shared: it holds no issue bodies or home paths."""

from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from faultatlas_miner.parse.origins import base_name, telling_frames
from faultatlas_miner.parse.redaction import hide_homes
from faultatlas_miner.profiles import Profiles
from faultatlas_miner.records import Failure, Frame
from faultatlas_miner.store.database import Store
from faultatlas_miner.store.failures import load_failures
from faultatlas_miner.store.rows import select
from faultatlas_miner.text import printable

FRAMES_SHOWN = 8
LONGEST_TEXT = 400
LONGEST_FRAME_PART = 120
LONGEST_BLOCK = {"error": 1500, "code": 6000, "minimal_code": 6000}
# An issue's key may be a path on this machine, so a snapshot numbers the issues instead.
_NUMBERED = """
CREATE TEMP TABLE numbered AS
SELECT issue_key, row_number() OVER (ORDER BY repo, number, issue_key) AS issue FROM issues
"""

_TABLES = {
    "syncs": "SELECT repo, completed_at, problem IS NOT NULL AS partial FROM syncs ORDER BY repo",
    "issues": r"""
        WITH parsed AS (SELECT issue_key, bool_and(truncated) AS truncated FROM failures GROUP BY ALL)
        SELECT issue, repo, number,
            CASE WHEN number IS NULL THEN parse_filename(path, 'both_slash')
                 WHEN (SELECT count(DISTINCT lower(repo)) FROM issues) > 1 THEN concat(repo, '#', number)
                 ELSE concat('#', number) END AS ref,
            -- Anything but a plain web address is dropped here, so that no page has to think about it.
            CASE WHEN regexp_full_match(url, 'https?://[\w.-]+(:\d+)?(/[\w.-]+)+') THEN url
                 WHEN regexp_full_match(repo, '[\w.-]+/[\w.-]+')
                 THEN 'https://github.com/' || repo || '/issues/' || number END AS url,
            title, lower(state) AS state, created_at, kind, framework_version, os, cuda_version,
            parsed.issue_key IS NOT NULL AS has_failure,
            coalesce(truncated, false) AS truncated,
            coalesce(screenshot_only, false) AS screenshot_only,
            CASE WHEN has_failure THEN false ELSE regexp_matches(
                body, 'Traceback \(most recent call|[a-z](Error|Exception): |Segmentation fault|core dumped'
            ) END AS unparsed,
            issue_kinds.issue_key IS NOT NULL AS classified,
            issue_key IN (SELECT issue_key FROM scripts) AS has_script,
            issue_key IN (SELECT issue_key FROM comments) AS has_comments
        FROM issues JOIN numbered USING (issue_key) LEFT JOIN parses USING (issue_key)
        LEFT JOIN issue_kinds USING (issue_key) LEFT JOIN parsed USING (issue_key)
        ORDER BY issue
    """,
    # An error pasted in a comment is its writer's report, made on the comment's date.
    "sightings": """
        SELECT class_id, issue, nullif(lower(coalesce(c.author, i.author)), 'ghost') AS reporter,
            coalesce(c.created_at, i.created_at) AS seen_at, signature, reason
        FROM assignments JOIN numbered USING (issue_key) JOIN issues i USING (issue_key)
        JOIN failures USING (issue_key, failure) LEFT JOIN comments c USING (issue_key, comment)
        QUALIFY row_number() OVER (PARTITION BY class_id, issue, reporter ORDER BY seen_at, failure) = 1
        ORDER BY ALL
    """,
    "classes": """
        SELECT class_id, title, kind, cause, generic, coalesce(status, 'unconfirmed') AS status,
            reason AS status_reason, fixed_in, regressed_in, repro_id
        FROM classes LEFT JOIN class_status USING (class_id) ORDER BY class_id
    """,
    # A later `not-run` says nothing about the release, so it does not hide an earlier verdict.
    "runs": """
        SELECT class_id, repro_id, release, device, verdict, reason, ran_at FROM runs WHERE class_id IS NOT NULL
        QUALIFY row_number() OVER (
            PARTITION BY repro_id, release, device ORDER BY verdict = 'not-run', ran_at DESC, run_id DESC
        ) = 1
        ORDER BY ALL
    """,
    "repros": """
        SELECT class_id, repro_id, device, issue, origin, name, fixed_in, regressed_in, code, minimal_code, minimal_on
        FROM repros LEFT JOIN numbered USING (issue_key) WHERE class_id IS NOT NULL ORDER BY ALL
    """,
    # A report of a wrong result has no error, and so no class.
    "wrong_results": """
        SELECT issue, repro_id, device, latest_release, latest_verdict, fixed_in, regressed_in
        FROM repros JOIN numbered USING (issue_key) WHERE class_id IS NULL ORDER BY ALL
    """,
    "recurrences": """
        SELECT class_id, issue, release, fixed_in
        FROM suspected_regressions JOIN numbered USING (issue_key) ORDER BY ALL
    """,
    "links": "SELECT issue, relation, target FROM links JOIN numbered USING (issue_key) ORDER BY ALL",
}

_REPRESENTATIVES = """
SELECT class_id, profile, representative_key AS key, representative_failure AS failure, issue
FROM classes JOIN numbered ON issue_key = representative_key ORDER BY class_id
"""

_SAMPLE = pa.schema(
    {"class_id": pa.string(), "issue": pa.int64(), "error": pa.string(), "frames": pa.list_(pa.string())}
)


def write_snapshot(store: Store, profiles: Profiles, folder: Path) -> None:
    """Write one Parquet file per table into a new folder."""
    with store.read() as connection:
        connection.execute(_NUMBERED)
        tables = {name: connection.sql(query).to_arrow_table() for name, query in _TABLES.items()}
        representatives = select(connection, _REPRESENTATIVES)
        failures = load_failures(connection, [row["key"] for row in representatives])
    samples = []
    for row in representatives:
        # The failure is gone when its issue was edited after the last `classify`.
        if failure := failures.get((row["key"], row["failure"])):
            frames = telling_frames(failure, profiles.get(row["profile"]))[:FRAMES_SHOWN]
            samples.append(row | {"error": _error_text(failure), "frames": [_frame_text(frame) for frame in frames]})
    tables["samples"] = pa.Table.from_pylist(samples, _SAMPLE)
    folder.mkdir()
    for name, table in tables.items():
        pq.write_table(_shareable(table), folder / f"{name}.parquet", compression="zstd")


def _error_text(failure: Failure) -> str:
    message = " ".join(filter(None, [failure.error_code and f"({failure.error_code})", failure.message]))
    place = ":".join(str(part) for part in (failure.source_file, failure.source_line) if part)
    notes = [
        ("hint", failure.hint),
        ("cause", failure.cause),
        ("operator", failure.operator),
        ("at", place),
        *(("then", later) for later in failure.followed_by),
    ]
    headline = ": ".join(filter(None, [failure.exception, message]))
    return "\n".join([headline, *(f"  {label}: {note}" for label, note in notes if note)])


def _frame_text(frame: Frame) -> str:
    file = base_name(frame.file or "")
    place = f"{file}:{frame.line}" if file and frame.line else file
    parts = [frame.function or "?", place, frame.code]
    return "  ".join(_clean(part, LONGEST_FRAME_PART) for part in parts if part)


def _shareable(table: pa.Table) -> pa.Table:
    clean = cache(_clean)
    for index, field in enumerate(table.schema):
        if pa.types.is_string(field.type) and field.name != "url":
            longest = LONGEST_BLOCK.get(field.name, LONGEST_TEXT)
            texts = [text and clean(text, longest) for text in table[index].to_pylist()]
            table = table.set_column(index, field, pa.array(texts, field.type))
    return table


def _clean(text: str, longest: int) -> str:
    # Cutting first could leave half of a home path, which would no longer be recognised.
    text = printable(hide_homes(text.replace("\r\n", "\n")))
    return text if len(text) <= longest else f"{text[:longest]}…"
