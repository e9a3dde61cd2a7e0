"""What an issue's GraphQL timeline says about its labels, its original and its fix."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from faultatlas_miner.records import Link
from faultatlas_miner.sources.github.threads import read_time
from faultatlas_miner.store.syncs import LabelEvent

Node = Mapping[str, Any]


def label_events(timeline: Sequence[Node]) -> tuple[LabelEvent, ...]:
    return tuple(
        LabelEvent(
            label=item["label"]["name"],
            added=item["__typename"] == "LabeledEvent",
            actor=(item["actor"] or {}).get("login"),
            by_app=(item["actor"] or {}).get("__typename") == "Bot",
            created_at=read_time(item["createdAt"]),
        )
        for item in timeline
        if item.get("label")
    )


def links(own_key: str, timeline: Sequence[Node], duplicate_of: Node | None) -> tuple[Link, ...]:
    """Those that still stand: reopening takes back what closing said, and a mark can be removed."""
    marked: set[Link] = set()
    closed: set[Link] = set()
    for item in timeline:
        # The two ends of a mark have been seen swapped, so both are taken and the issue's own is dropped below.
        ends = {link for name in ("canonical", "duplicate") for link in _link("duplicate", item.get(name))}
        match item["__typename"]:
            case "MarkedAsDuplicateEvent":
                marked |= ends
            case "UnmarkedAsDuplicateEvent":
                marked, closed = marked - ends, closed - ends
            case "ClosedEvent":
                closed = _link("fix", item.get("closer")) | _link("duplicate", item.get("duplicateOf"))
            case "ReopenedEvent":
                closed = set()
    standing = marked | closed | _link("duplicate", duplicate_of)
    return tuple(sorted((link for link in standing if link.target != own_key), key=repr))


def _link(relation: Literal["duplicate", "fix"], node: Node | None) -> set[Link]:
    # A commit or a project that closed the issue comes as an empty node.
    return {Link(relation, f"{node['repository']['nameWithOwner'].lower()}#{node['number']}")} if node else set()
