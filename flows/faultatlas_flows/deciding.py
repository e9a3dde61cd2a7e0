"""Recording a person's decision about classes, and applying it at once."""

from collections.abc import Iterable, Sequence

from faultatlas_classifier.decisions import (
    MARKS,
    Action,
    Anchor,
    Decision,
    load_decisions,
    new_decision,
    save_decisions,
)
from faultatlas_classifier.evidence import Evidence
from faultatlas_flows.classifying import classify
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import FaultatlasError, UsageError
from faultatlas_miner.sources.rows import names_issue
from faultatlas_miner.store.catalogue import class_members, get_class
from faultatlas_miner.store.classes import load_evidence, set_title
from faultatlas_miner.store.rows import Row

_LONGEST_TITLE = 200


class _Class:
    """A class as it is now, with an anchor for each of its failures."""

    def __init__(self, workspace: Workspace, class_id: str) -> None:
        with workspace.store.read() as connection:
            row = get_class(connection, class_id)
            self.members = class_members(connection, row["class_id"])
            self._evidence = load_evidence(connection, [member["issue_key"] for member in self.members])
        self.id, self.profile = row["class_id"], row["profile"]
        representative = (row["representative_key"], row["representative_failure"])
        self.members.sort(key=lambda member: (member["issue_key"], member["failure"]) != representative)

    def anchors(self, members: Iterable[Row]) -> list[Anchor]:
        anchors = []
        for member in members:
            key, position = member["issue_key"], member["failure"]
            title = Evidence.from_json(self._evidence[key]).signatures[position].title
            anchors.append(Anchor(issue=key, failure=position, signature=member["signature"], title=title))
        return anchors

    def one_per_signature(self, members: Iterable[Row] | None = None) -> list[Anchor]:
        first: dict[str, Row] = {}
        for member in self.members if members is None else members:
            first.setdefault(member["signature"], member)
        return self.anchors(first.values())


def merge(workspace: Workspace, into: str, others: Sequence[str]) -> Decision:
    target = _Class(workspace, into)
    sources = list({c.id: c for c in (_Class(workspace, other) for other in others) if c.id != target.id}.values())
    if not sources:
        raise UsageError(f"these ids already name one class, {target.id}")
    if any(source.profile != target.profile for source in sources):
        raise UsageError("classes of different frameworks cannot be merged")
    summary = f"merge {', '.join(source.id for source in sources)} into {target.id}"
    anchors = [anchor for source in sources for anchor in source.one_per_signature()]
    return _decide(workspace, new_decision(target.profile, "merge", summary, target.one_per_signature(), anchors))


def split(workspace: Workspace, class_id: str, issues: Sequence[str]) -> Decision:
    """Move these issues to a class of their own. Each is a number, `OWNER/REPO#NUMBER`, a URL or a path."""
    found = _Class(workspace, class_id)
    keys: set[str] = set()
    for name in issues:
        named = {member["issue_key"] for member in found.members if names_issue(name, member["issue_key"])}
        if len(named) != 1:
            raise UsageError(
                f"{name} names {len(named) or 'none'} of the issues of {found.id}; see `faultatlas show {found.id}`"
            )
        keys |= named
    staying = [member for member in found.members if member["issue_key"] not in keys]
    if not staying:
        raise UsageError(f"that would leave no issue in {found.id}")
    leaving = found.anchors(member for member in found.members if member["issue_key"] in keys)
    summary = f"split {', '.join(sorted(keys))} from {found.id}"
    return _decide(workspace, new_decision(found.profile, "split", summary, found.one_per_signature(staying), leaving))


def rename(workspace: Workspace, class_id: str, title: str) -> Decision:
    title = " ".join(title.split())
    if not 0 < len(title) <= _LONGEST_TITLE:
        raise UsageError(f"a title has 1 to {_LONGEST_TITLE} characters")
    found = _Class(workspace, class_id)
    decision = _settling(workspace, found, "rename", f"rename {found.id} to {title}", title)
    # Nothing depends on a title, so the person need not wait for the classes to be built again.
    with workspace.store.write() as connection:
        save_decisions(connection, [decision])
        set_title(connection, found.id, title)
    return decision


def mark(workspace: Workspace, class_id: str, value: str) -> Decision:
    if value not in MARKS:
        raise UsageError(f"cannot mark a class as {value!r}; choose from {', '.join(MARKS)}")
    found = _Class(workspace, class_id)
    return _decide(workspace, _settling(workspace, found, "mark", f"mark {found.id} as {value}", value))


def undo(workspace: Workspace, decision_id: str | None = None) -> Decision:
    """Take a decision back: by default the last one that stands."""
    with workspace.store.read() as connection:
        standing = [d for d in load_decisions(connection) if not d.undone and decision_id in (None, d.decision_id)]
    if not standing:
        raise FaultatlasError(f"there is no decision {f'{decision_id!r} ' if decision_id else ''}to undo")
    return _decide(workspace, standing[-1].model_copy(update={"undone": True}))


def adopt(workspace: Workspace, decisions: Sequence[Decision]) -> None:
    with workspace.store.write() as connection:
        save_decisions(connection, decisions)
    classify(workspace)


def _settling(workspace: Workspace, found: _Class, action: Action, summary: str, value: str) -> Decision:
    with workspace.store.read() as connection:
        splits = [
            decision for decision in load_decisions(connection) if decision.action == "split" and not decision.undone
        ]
    issues = {member["issue_key"] for member in found.members}
    within = tuple(d.decision_id for d in splits if d.others[0].issue in issues and d.failures[0].issue not in issues)
    decision = new_decision(found.profile, action, summary, found.one_per_signature(), value=value)
    return decision.model_copy(update={"within": within})


def _decide(workspace: Workspace, decision: Decision) -> Decision:
    adopt(workspace, [decision])
    return decision
