"""The evidence behind a class."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from faultatlas_classifier.repro.releases.recipes import release_order
from faultatlas_miner.store.rows import Row
from faultatlas_reports.snapshot import Snapshot


@dataclass(frozen=True)
class Details:
    sample: Row | None
    issues: list[Row]
    """Newest first."""
    reasons: list[tuple[str, int]]
    """Why its issues were put in it, commonest first."""
    versions: list[tuple[str, int]]
    """Newest first."""
    platforms: list[tuple[str, int]]
    fixes: list[str]
    """Pull requests that its threads name as a fix. That one was merged, or released, is not known."""


def load_details(snapshot: Snapshot, class_ids: Sequence[str]) -> dict[str, Details]:
    samples = {
        row["class_id"]: row
        for row in snapshot.rows(
            "SELECT samples.*, ref, url FROM samples LEFT JOIN issues USING (issue) WHERE class_id IN ?", class_ids
        )
    }
    members = defaultdict(list)
    for row in snapshot.rows(
        """
        SELECT class_id, ref, url, title, state, created_at, framework_version, os, cuda_version, reason,
            (SELECT list(target) FROM links WHERE links.issue = s.issue AND relation = 'fix') AS fixes
        FROM sightings s JOIN issues USING (issue) WHERE class_id IN ?
        QUALIFY row_number() OVER (PARTITION BY class_id, issue ORDER BY seen_at, reason) = 1
        ORDER BY created_at DESC, issue DESC
        """,
        class_ids,
    ):
        members[row["class_id"]].append(row)
    return {class_id: _details(samples.get(class_id), members[class_id]) for class_id in class_ids}


def _details(sample: Row | None, issues: list[Row]) -> Details:
    versions = Counter(issue["framework_version"] for issue in issues if issue["framework_version"])
    platforms = Counter(issue["os"] for issue in issues if issue["os"])
    platforms.update(f"CUDA {issue['cuda_version']}" for issue in issues if issue["cuda_version"])
    return Details(
        sample=sample,
        issues=issues,
        reasons=Counter(issue["reason"] for issue in issues).most_common(),
        versions=sorted(versions.items(), key=lambda pair: release_order(pair[0]), reverse=True),
        platforms=platforms.most_common(),
        fixes=sorted({target for issue in issues for target in issue["fixes"] or ()}),
    )
