"""Finding the known class of one failure."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple, Self

from faultatlas_classifier.signatures import Signature, signature_of
from faultatlas_classifier.similarity import JOIN, Judge, Likeness, compare_rewordings, stackless_key, terms_of
from faultatlas_classifier.summaries import why_same
from faultatlas_miner.profiles import Profile
from faultatlas_miner.records import Failure
from faultatlas_miner.store.classes import load_signatures
from faultatlas_miner.store.database import Store

_MOST_CANDIDATES = 400
_CLEAR_LEAD = 0.05
_CLOSE = 0.85

USERS_SORT = "users' code"
"""Such a match names the sort of mistake. It does not show that the failure has been seen before."""

# How often each sort of match was right when labelled trackers were replayed; docs/classes.md has the counts.
CONFIDENCE = {
    "same message": 0.98,
    "same name": 0.98,
    "same site": 0.95,
    "like message": 0.95,
    "same stack": 0.9,
    "stackless": 0.8,
    "reworded": 0.7,
    "close stack": 0.65,
    USERS_SORT: 0.55,
    "like stack": 0.25,
}
LEAST_CONFIDENCE = 0.5
"""Triage names no class that is more likely wrong than right."""


class Match(NamedTuple):
    class_id: str
    confidence: float
    reason: str
    signature: str
    """The key of the known signature that matched."""
    sort: str


class Matcher:
    """Answers from memory, by the rules that formed the classes."""

    def __init__(self, profile: Profile, signatures: Iterable[tuple[str, Signature]]) -> None:
        """`signatures` are the known ones, each after its class's id, or after "" if nobody has reported it."""
        self._profile = profile
        self._class_of: dict[str, str] = {}
        self._members: dict[str, list[Signature]] = defaultdict(list)
        self._by_term: dict[object, list[Signature]] = defaultdict(list)
        for class_id, signature in signatures:
            if not signature.generic:
                self._class_of[signature.key] = class_id
                self._members[class_id].append(signature)
                operations = ((name, signature.kind) for name in signature.operations if class_id)
                sites = [stackless_key(signature)] if signature.basis == "site" else []
                for term in (*terms_of(signature), *operations, *sites):
                    self._by_term[term].append(signature)
        self._judge = Judge(signature for members in self._members.values() for signature in members)

    @classmethod
    def load(cls, store: Store, profile: Profile) -> Self:
        with store.read() as connection:
            rows = load_signatures(connection, profile.name)
        return cls(profile, ((class_id, Signature.from_json(json.loads(text))) for class_id, text in rows))

    def match(self, failure: Failure) -> Match | None:
        return self.match_signature(signature_of(failure, self._profile))

    def match_signature(self, signature: Signature) -> Match | None:
        """None for a failure that is new, generic, or as like one class as another."""
        if signature.key in self._class_of:
            return self._match(signature, f"same {signature.basis}", why_same(signature))
        if signature.generic:
            places = self._by_term.get(stackless_key(signature), []) if signature.words else []
            reason = "same error without its stack, which only this class is known to raise"
            return self._match(places[0], "stackless", reason) if len(places) == 1 else None
        alike = [(self._judge.compare(signature, other), other) for other in self._candidates(signature)]
        if any(likeness.score >= JOIN for likeness, _ in alike):
            return self._clear_winner(alike, f"like {signature.basis}")
        rivals = {
            self._class_of[s.key]: s
            for name in sorted(signature.operations)
            for s in self._by_term.get((name, signature.kind), [])[:_MOST_CANDIDATES]
        }
        reworded = [
            (compare_rewordings([signature], self._members[class_id]), other) for class_id, other in rivals.items()
        ]
        return self._clear_winner(reworded, "reworded")

    def _candidates(self, signature: Signature) -> Iterable[Signature]:
        found: dict[str, Signature] = {}
        for sharers in sorted((self._by_term.get(term, []) for term in terms_of(signature)), key=len):
            found.update((other.key, other) for other in sharers[: _MOST_CANDIDATES - len(found)])
        return found.values()

    def _clear_winner(self, scored: list[tuple[Likeness, Signature]], sort: str) -> Match | None:
        ranked = sorted(
            (pair for pair in scored if pair[0].score >= JOIN), key=lambda pair: (-pair[0].score, pair[1].key)
        )
        if not ranked:
            return None
        likeness, best = ranked[0]
        rival = next((other.score for other, s in ranked if self._class_of[s.key] != self._class_of[best.key]), 0)
        sort = "close stack" if sort == "like stack" and likeness.score >= _CLOSE else sort
        return self._match(best, sort, likeness.reason) if likeness.score - rival >= _CLEAR_LEAD else None

    def _match(self, known: Signature, sort: str, reason: str) -> Match | None:
        class_id = self._class_of[known.key]
        if known.in_users_code:
            sort, reason = USERS_SORT, "same sort of Python error as in other reporters' own code, perhaps by chance"
        return Match(class_id, CONFIDENCE[sort], reason, known.key, sort) if class_id else None
