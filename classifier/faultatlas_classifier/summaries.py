"""The rows that describe a class and explain its members."""

from collections import Counter
from collections.abc import Iterator, Mapping

from packaging.version import Version

from faultatlas_classifier.evidence import Evidence
from faultatlas_classifier.groups import Group, Wording
from faultatlas_classifier.kinds import SETTINGS, USUAL_CAUSE
from faultatlas_classifier.signatures import Signature
from faultatlas_miner.store.classes import IssueFacts
from faultatlas_miner.store.failures import FailureKey

Row = tuple[object, ...]


def why_same(signature: Signature) -> str:
    """Why failures with this signature are together."""
    return {
        "name": f"same {signature.site}",
        "message": "same message, apart from names and numbers",
        "site": f"same error, raised in {signature.site}",
        "stack": "same stack",
        "generic": "a generic symptom, which says too little to group it with any other issue",
    }[signature.basis]


class Summary:
    def __init__(
        self, class_id: str, group: Group, evidence: Mapping[str, Evidence], facts: Mapping[str, IssueFacts]
    ) -> None:
        self._id, self._group, self._evidence, self._facts = class_id, group, evidence, facts
        self._failures = [failure for wording in group.wordings for failure in wording.failures]
        self._signatures = [evidence[key].signatures[position] for key, position in self._failures]
        telling = [signature for signature in self._signatures if not signature.generic] or self._signatures
        votes = Counter((signature.kind, signature.cause) for signature in telling if signature.kind)
        kind, cause = max(votes, key=lambda vote: (votes[vote], str(vote))) if votes else (None, None)
        self.kind = group.settled.get("kind", kind)
        self.cause = group.settled.get("cause", cause if self.kind == kind else USUAL_CAUSE.get(self.kind or ""))

    def class_row(self) -> Row:
        issues = [self._facts[key] for key in dict.fromkeys(key for key, _ in self._failures)]
        dates = [issue.created_at for issue in issues if issue.created_at]
        lead = self._group.wordings[0]
        return (
            self._id,
            issues[0].profile,
            self._group.settled.get("title", lead.signature.title),
            self.kind,
            self.cause,
            all(signature.generic for signature in self._signatures),
            "status" in self._group.settled,
            # The failures are in order of time, and the first of the best is taken.
            *max(lead.failures, key=self._merit),
            min(dates, default=None),
            max(dates, default=None),
            sorted({issue.version for issue in issues if issue.version}, key=Version),
            len(issues),
            len(set(map(self._reporter, self._failures))),
        )

    def _reporter(self, failure: FailureKey) -> str:
        """GitHub shows every deleted account as `ghost`, so that name tells no more than a missing one."""
        key, position = failure
        name = self._facts[key].commenters[position] or self._facts[key].author
        return name if name and name != "ghost" else key

    def _merit(self, failure: FailureKey) -> tuple[bool, int, bool]:
        key, position = failure
        return self._evidence[key].main == position, self._evidence[key].fullness[position], self._facts[key].has_script

    def assignment_rows(self) -> Iterator[Row]:
        for wording in self._group.wordings:
            reason = self._reason(wording)
            for key, position in wording.failures:
                yield key, position, self._id, wording.signature.key, self._evidence[key].main == position, reason

    def _reason(self, wording: Wording) -> str:
        leads = wording is self._group.wordings[0]
        if wording.reason and (not leads or "by a person" in wording.reason or len(wording.failures) == 1):
            return wording.reason
        alone = len(self._failures) == 1 and not wording.signature.generic
        return "the only report of this failure" if alone else why_same(wording.signature)

    def kind_rows(self) -> Iterator[Row]:
        """An issue has its class's kind, which a cut-off paste could not give. The setting is the issue's own."""
        for (key, position), signature in zip(self._failures, self._signatures, strict=True):
            if self._evidence[key].main == position:
                own = signature.kind in SETTINGS and "kind" not in self._group.settled
                yield key, signature.kind if own else self.kind
