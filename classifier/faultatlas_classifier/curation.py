"""Applying people's decisions to the groups that the clustering found, in the order that they were made."""

import re
from collections.abc import Iterable, Mapping, Sequence

from faultatlas_classifier.decisions import MARKS, Anchor, Decision
from faultatlas_classifier.evidence import Evidence
from faultatlas_classifier.groups import Group, Wording
from faultatlas_classifier.signatures import digest
from faultatlas_classifier.similarity import Judge, overlap
from faultatlas_miner.store.failures import FailureKey

_SAME_TITLE = 0.9


def curate(groups: list[Group], decisions: Sequence[Decision], evidence: Mapping[str, Evidence]) -> list[Group]:
    if not decisions:
        return groups
    curator = _Curator(groups, evidence)
    standing = {decision.decision_id for decision in decisions}
    for decision in decisions:
        # What was decided about a split-off class does not pass to its parent when the split is undone.
        if standing.issuperset(decision.within):
            curator.apply(decision)
    groups = list(dict.fromkeys(curator.group_of.values()))
    for group in groups:
        group.sort()
    return groups


def _words(title: str) -> tuple[str, ...]:
    return tuple(set(re.findall(r"\w+", title.lower())))


class _Curator:
    def __init__(self, groups: list[Group], evidence: Mapping[str, Evidence]) -> None:
        self.evidence = evidence
        self.group_of = {wording: group for group in groups for wording in group.wordings}
        self.by_key = {wording.signature.key: wording for wording in self.group_of}
        self.by_failure = {failure: wording for wording in self.group_of for failure in wording.failures}
        self.judge = Judge(wording.signature for wording in self.group_of)

    def apply(self, decision: Decision) -> None:
        ours = self._wordings(decision.failures)
        if not ours:
            return
        if decision.action == "merge":
            self._merge(ours, self._wordings(decision.others), f"merged by a person ({decision.decision_id})")
        elif decision.action == "split":
            self._split(decision, ours)
        elif decision.value:
            field = "title" if decision.action == "rename" else MARKS[decision.value]
            self.group_of[ours[0]].settled[field] = decision.value

    def _failure(self, anchor: Anchor) -> FailureKey | None:
        """The failure that an anchor names, unless an edit has replaced it."""
        if wording := self.by_key.get(anchor.signature):
            return next((key for key in wording.failures if key[0] == anchor.issue), None)
        # A new parser or profile changes the keys. What the failure says then has to tell.
        found = self.evidence.get(anchor.issue)
        scores = [
            (overlap(_words(anchor.title), _words(signature.title)), position == anchor.failure, position)
            for position, signature in enumerate(found.signatures if found else ())
        ]
        return (anchor.issue, max(scores)[2]) if scores and max(scores)[0] >= _SAME_TITLE else None

    def _wordings(self, anchors: Iterable[Anchor]) -> list[Wording]:
        found = (self.by_failure[key] if (key := self._failure(a)) else self.by_key.get(a.signature) for a in anchors)
        return list(dict.fromkeys(filter(None, found)))

    def _move(self, wordings: Iterable[Wording], target: Group, reason: str) -> None:
        for wording in list(wordings):
            if wording in self.group_of:
                self.group_of[wording].wordings.remove(wording)
            target.wordings.append(wording)
            self.group_of[wording], wording.reason = target, reason

    def _merge(self, ours: list[Wording], theirs: list[Wording], reason: str) -> None:
        target = self.group_of[ours[0]]
        target.keeps_id_of = target.keeps_id_of or ours[0].signature.key
        for wording in (*ours, *theirs):
            if (group := self.group_of[wording]) is not target:
                self._move(group.wordings, target, reason)

    def _split(self, decision: Decision, staying: list[Wording]) -> None:
        """A wording that only the leaving issues have goes with them, and so do later reports of it."""
        leaving = [key for anchor in decision.others if (key := self._failure(anchor))]
        moved = [wording for wording in self._wordings(decision.others) if wording not in staying]
        moved += [
            self._carve(wording, leaving, decision) for wording in staying if set(wording.failures) & set(leaving)
        ]
        old = self.group_of[staying[0]]
        old.keeps_id_of = old.keeps_id_of or staying[0].signature.key
        undecided = [wording for wording in old.wordings if wording not in staying and wording not in moved]
        moved += [wording for wording in undecided if self._nearness(wording, moved) > self._nearness(wording, staying)]
        self._move(moved, Group([]), f"split off by a person ({decision.decision_id})")

    def _carve(self, wording: Wording, leaving: list[FailureKey], decision: Decision) -> Wording:
        """Issues that nothing but a person's word tells from the rest get a signature of their own."""
        signature = wording.signature._replace(key=digest(wording.signature.key, decision.decision_id), basis="generic")
        carved = Wording(signature, [key for key in wording.failures if key in leaving])
        wording.failures = [key for key in wording.failures if key not in leaving]
        self.by_failure.update(dict.fromkeys(carved.failures, carved))
        self.by_key[signature.key] = carved
        return carved

    def _nearness(self, wording: Wording, side: list[Wording]) -> float:
        return max((self.judge.compare(wording.signature, other.signature).score for other in side), default=0)
