"""The index behind the page's search box."""

from collections import defaultdict
from collections.abc import Iterator

from jinja2.utils import htmlsafe_json_dumps

from faultatlas_reports.weekly import Weekly

# With the rest of the page, this keeps it small enough to mail.
BUDGET_BYTES = 3_500_000
LONGEST_TITLE = 140


def search_index(weekly: Weekly) -> dict[str, object]:
    """The classes, largest first, for as long as they fit the budget."""
    addresses: dict[str, int] = {}
    entries, size = [], 0
    for entry in _entries(weekly, addresses):
        size += len(htmlsafe_json_dumps(entry, ensure_ascii=False, separators=(",", ":")).encode()) + 1
        if size > BUDGET_BYTES:
            break
        entries.append(entry)
    return {"classes": entries, "addresses": list(addresses), "left_out": len(weekly.classes) - len(entries)}


def _entries(weekly: Weekly, addresses: dict[str, int]) -> Iterator[list[object]]:
    issues: dict[str, list[list[object]]] = defaultdict(list)
    for row in weekly.snapshot.rows(
        "SELECT DISTINCT class_id, issue, ref, url FROM sightings JOIN issues USING (issue) "
        "ORDER BY issue DESC, class_id"
    ):
        # Addresses differ only in their last part, so the rest is stored once.
        folder, _, last = (row["url"] or "").rpartition("/")
        link = [addresses.setdefault(folder, len(addresses)), last] if folder else []
        issues[row["class_id"]].append([row["ref"], *link])
    for c in weekly.classes:
        yield [c.class_id, c.title[:LONGEST_TITLE], c.kind or "", c.status, c.reporters, issues[c.class_id]]
