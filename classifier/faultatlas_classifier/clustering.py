"""Grouping distinct signatures into classes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Self

import numpy as np
from scipy.cluster.hierarchy import DisjointSet, fcluster, linkage

from faultatlas_classifier.neighbours import neighbours
from faultatlas_classifier.signatures import Signature
from faultatlas_classifier.similarity import JOIN, Judge, compare_rewordings, stackless_key

_LARGEST_BLOCK = 300
"""Signatures that are all compared with each other."""
_MOST_RIVALS = 60
"""Groups of one operation and kind. With more, no pair of them stands out as a rewording."""

Edge = tuple[float, int, int]


class SignatureClusterer:
    """Average linkage within each neighbourhood, then the links between one mistake's wordings.

    After `fit`, `groups_` lists each class's signatures, and `reasons_` says by key why a signature is with the others.
    The result does not depend on the order of the input. Time is about linear in the number of signatures.

        SignatureClusterer(proven=[[key_a, key_b]]).fit(signatures).groups_
    """

    def __init__(self, proven: Iterable[Sequence[str]] = (), mistakes: Mapping[str, str] | None = None) -> None:
        """`proven` lists keys that runs of one script have shown to be one failure.

        `mistakes` names the known cause of some keys. Those with one cause are joined; only a proof joins two causes.
        """
        self.proven = proven
        self.mistakes = mistakes or {}

    def fit(self, signatures: Iterable[Signature]) -> Self:
        self._items = sorted(signatures, key=lambda s: (s.basis, s.site, s.words, s.frames, s.key))
        self._judge = Judge(self._items)
        self._sets = DisjointSet(range(len(self._items)))
        self.reasons_: dict[str, str] = {}
        self._link_mistakes()
        edges = [(self._score(a, b), a, b) for a, b in neighbours(self._items).tolist()]
        for block in _blocks([edge for edge in edges if edge[0] >= JOIN]):
            self._link_block(block)
        self._link_rewordings()
        self._link_proven()
        self._link_stackless()
        self.groups_ = [[self._items[index] for index in sorted(group)] for group in self._sets.subsets()]
        return self

    def _score(self, a: int, b: int) -> float:
        return self._judge.compare(self._items[a], self._items[b]).score

    def _join(self, a: int, b: int, reason: str, *, proven: bool = False) -> None:
        causes = {self._causes.get(self._sets[index]) for index in (a, b)} - {None}
        if (proven or len(causes) < 2) and self._sets.merge(a, b):
            self._causes[self._sets[a]] = next(iter(causes), None)
            for index in (a, b):
                self.reasons_.setdefault(self._items[index].key, reason)

    def _link_mistakes(self) -> None:
        self._causes: dict[int, str | None] = {}
        first: dict[str, int] = {}
        for index, signature in enumerate(self._items):
            if name := self.mistakes.get(signature.key):
                self._causes[index] = name
                reason = f"one of the ways that releases are known to report one mistake ({name.replace('_', ' ')})"
                self._join(first.setdefault(name, index), index, reason)

    def _link_block(self, block: list[int]) -> None:
        """Average linkage keeps a chain of likenesses from joining two things that are not alike."""
        pairs = list(combinations(range(len(block)), 2))
        scores = np.array([self._score(block[a], block[b]) for a, b in pairs])
        labels = fcluster(linkage(1 - scores, "average"), 1 - JOIN, "distance").tolist() if len(block) > 2 else [0, 0]
        for position in np.argsort(-scores, kind="stable").tolist():
            a, b = pairs[position]
            if labels[a] == labels[b] and not self._sets.connected(block[a], block[b]):
                self._join(block[a], block[b], self._judge.compare(self._items[block[a]], self._items[block[b]]).reason)

    def _link_proven(self) -> None:
        index = {signature.key: position for position, signature in enumerate(self._items)}
        for keys in self.proven:
            known = sorted(index[key] for key in keys if key in index)
            for other in known[1:]:
                self._join(known[0], other, "one script prints both wordings, on different releases", proven=True)

    def _group(self, index: int) -> list[Signature]:
        return [self._items[member] for member in sorted(self._sets.subset(index))]

    def _link_rewordings(self) -> None:
        rivals: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
        for index, signature in enumerate(self._items):
            if signature.basis == "message" and signature.kind and signature.voices:
                for operation in signature.operations:
                    rivals[operation, signature.kind].setdefault(self._sets[index], index)
        pairs = {
            pair for found in rivals.values() if len(found) <= _MOST_RIVALS for pair in combinations(found.values(), 2)
        }
        scored = [(compare_rewordings(self._group(a), self._group(b)).score, a, b) for a, b in pairs]
        # Best first: once a group has a wording from some voice, it can take no second one from it.
        for _, a, b in sorted((edge for edge in scored if edge[0] >= JOIN), reverse=True):
            likeness = compare_rewordings(self._group(a), self._group(b))
            if likeness.score >= JOIN:
                self._join(a, b, likeness.reason)

    def _link_stackless(self) -> None:
        """One of Python's own errors, pasted without its stack, belongs to the only place that is known to raise it."""
        places: dict[object, list[int]] = defaultdict(list)
        for index, signature in enumerate(self._items):
            if signature.basis == "site" and signature.words:
                places[stackless_key(signature)].append(index)
        for index, signature in enumerate(self._items):
            found = places.get(stackless_key(signature), []) if signature.generic else []
            if len(found) == 1:
                self._sets.merge(index, found[0])
                self.reasons_[signature.key] = "same error without its stack, which only this class is known to raise"


def _blocks(edges: list[Edge]) -> Iterator[list[int]]:
    """Connected signatures. The weakest links are left out where a block would grow too large to compare in full."""
    sets = DisjointSet(index for _, a, b in edges for index in (a, b))
    for _, a, b in sorted(edges, reverse=True):
        if sets.subset_size(a) + sets.subset_size(b) <= _LARGEST_BLOCK:
            sets.merge(a, b)
    return (sorted(block) for block in sets.subsets() if len(block) > 1)
