"""The failures of one framework, in groups that will become its classes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from faultatlas_classifier.evidence import Evidence
from faultatlas_classifier.signatures import Signature, pooled
from faultatlas_miner.store.failures import FailureKey


@dataclass(eq=False)
class Wording:
    """A signature with the failures that have it. One that only a repro has printed has none."""

    signature: Signature
    failures: list[FailureKey]
    reason: str | None = None
    """Why it is with the others of its group."""


@dataclass(eq=False)
class Group:
    wordings: list[Wording]
    """The most reported first."""
    settled: dict[str, str] = field(default_factory=dict)
    """What a person set: title, kind, cause or status."""
    keeps_id_of: str | None = None
    """The signature whose class a person merged the others into."""

    @property
    def is_reported(self) -> bool:
        return any(wording.failures for wording in self.wordings)

    def sort(self) -> None:
        self.wordings.sort(
            key=lambda wording: (
                not wording.failures,
                wording.signature.generic,
                -len(wording.failures),
                wording.signature.key,
            )
        )


def group_failures(
    evidence: Mapping[str, Evidence], known: Sequence[tuple[str, Signature]], proven: Iterable[Sequence[Signature]] = ()
) -> list[Group]:
    """`known` holds the wordings of known mistakes, and `proven` sets that runs have shown to be one failure.

    Those that nobody has reported form groups too, so that the matcher does not take them for something else.
    """
    from faultatlas_classifier.clustering import SignatureClusterer

    seen: dict[str, list[Signature]] = defaultdict(list)
    failures: dict[str, list[FailureKey]] = defaultdict(list)
    for issue_key, found in evidence.items():
        for position, signature in enumerate(found.signatures):
            seen[signature.key].append(signature)
            failures[signature.key].append((issue_key, position))
    proofs = [[signature for signature in proof if not signature.generic] for proof in proven]
    for signature in chain(*proofs, (signature for _, signature in known)):
        seen[signature.key].append(signature)

    clusterer = SignatureClusterer([[s.key for s in proof] for proof in proofs], {s.key: name for name, s in known})
    clusterer.fit(map(pooled, seen.values()))
    groups = [
        Group([Wording(s, failures.get(s.key, []), clusterer.reasons_.get(s.key)) for s in signatures])
        for signatures in clusterer.groups_
    ]
    for group in groups:
        group.sort()
    return groups
