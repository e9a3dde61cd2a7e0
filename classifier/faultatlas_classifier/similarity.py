"""How alike two signatures are, and why. The clustering and the matcher both judge by this."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from faultatlas_classifier.places import is_named
from faultatlas_classifier.signatures import Signature

JOIN = 0.5
"""The likeness from which two signatures are one class."""

# The share of words from which two messages are one, by what else agrees.
_WORDS_ALONE = 0.8
_WORDS_AND_PLACE = 0.62
_WORDS_AND_CHECK = 0.2
_NEARLY_ALL = 0.9
_OTHER_ERA = 0.15
_OTHER_MODE = 0.35
_LONG = 5
"""Words from which a message is more than a phrase."""

_STACK = 0.3
_LIBRARY_ONLY = 0.6
"""The weight of a frame that names its library but not its function."""


class Likeness(NamedTuple):
    score: float
    reason: str = ""


UNLIKE = Likeness(0.0)


def overlap(a: tuple[str, ...], b: tuple[str, ...]) -> float:
    """The cosine of two sets of words."""
    return len(set(a).intersection(b)) / math.sqrt(len(a) * len(b)) if a and b else 0.0


def _scaled(value: float, needed: float) -> float:
    """Put a measure on the common scale, where what it needs is `JOIN`."""
    return JOIN * value / needed if value < needed else JOIN + (1 - JOIN) * (value - needed) / (1 - needed)


class Judge:
    """Compares signatures. A frame counts for less the more of the tracker's crashes it stands in."""

    def __init__(self, signatures: Iterable[Signature]) -> None:
        stacks = [signature for signature in signatures if signature.basis == "stack"]
        self._stacks, self._counts = len(stacks), Counter(term for s in stacks for term in (*s.frames, *s.offsets))
        self._weights = lru_cache(maxsize=1 << 14)(self._weigh)

    def compare(self, a: Signature, b: Signature) -> Likeness:
        if a.basis == b.basis == "stack":
            return self._compare_stacks(a, b)
        return _compare_messages(a, b) if a.basis == b.basis == "message" else UNLIKE

    def _weigh(self, terms: tuple[str, ...]) -> dict[str, float]:
        """A unit vector, in which inner and rare frames count most."""
        weights = {
            term: (_LIBRARY_ONLY if term.startswith("?") else 1)
            * math.log((self._stacks + 50) / (self._counts[term] + 5))
            / math.sqrt(depth)
            for depth, term in enumerate(terms, 1)
        }
        length = math.hypot(*weights.values())
        return {term: weight / length for term, weight in weights.items()}

    def _cosine(self, a: tuple[str, ...], b: tuple[str, ...]) -> tuple[float, list[str]]:
        ours, theirs = self._weights(a), self._weights(b)
        shared = [term for term in ours if term in theirs]
        return min(1, sum(ours[term] * theirs[term] for term in shared)), shared

    def _compare_stacks(self, a: Signature, b: Signature) -> Likeness:
        """Names and addresses are two chances to be alike: names outlast a build, and addresses need no symbols."""
        by_name, names = self._cosine(a.frames, b.frames)
        by_address, offsets = self._cosine(a.offsets, b.offsets)
        names = list(filter(is_named, names))
        # Libraries alone say little, and one offset in common can be chance.
        score = 1 - (1 - by_name * bool(names)) * (1 - by_address * (len(offsets) > 1))
        reason = f"like stack, through {', '.join(names[:2])}" if names else "like stack, by its return addresses"
        return Likeness(_scaled(score, _STACK), reason)


def _compare_messages(a: Signature, b: Signature) -> Likeness:
    share = overlap(a.words, b.words)
    if share < _WORDS_AND_CHECK:
        return UNLIKE
    same_place = a.operations & b.operations or a.sources & b.sources
    long = min(len(a.words), len(b.words)) >= _LONG
    worded_apart = a.voices and b.voices and not a.voices & b.voices
    elsewhere = a.operations and b.operations and not a.operations & b.operations
    if checks := a.checks & b.checks:
        if _is_distinctive(check := max(sorted(checks), key=len)) and (
            (same_place and not elsewhere) or (long and share >= _WORDS_ALONE)
        ):
            return Likeness(_scaled(share, _WORDS_AND_CHECK), f"same failed check, {check}")
    elif a.checks and b.checks and not worded_apart and (share < _NEARLY_ALL or not long):
        # Two checks in one body of code are two mistakes, however alike their author worded them.
        return UNLIKE
    if a.kind and b.kind and a.kind != b.kind and share < _NEARLY_ALL:
        return UNLIKE
    reason = f"like message ({share:.0%} of its words)"
    if same_place and not elsewhere:
        return Likeness(_scaled(share, _WORDS_AND_PLACE), f"{reason}, also from {min(same_place)}")
    if not long and (elsewhere or min(len(a.words), len(b.words)) < _LONG - 1):
        # Short messages, such as "axis out of range", are alike by chance.
        return UNLIKE
    return Likeness(_scaled(share, _WORDS_ALONE if long and not elsewhere else _NEARLY_ALL), reason)


def _is_distinctive(check: str) -> bool:
    """A check with a single name in it, such as `ret == 0`, stands in many places."""
    return len(set(re.findall(r"[A-Za-z_]{2,}\w*", check))) >= 2


def compare_rewordings(ours: list[Signature], theirs: list[Signature]) -> Likeness:
    """Whether two groups are one mistake that different code reports: another release, or another mode.

    Code that has printed both messages tells them apart, so this needs groups that no voice has in common.
    """
    voices = [frozenset().union(*(signature.voices for signature in group)) for group in (ours, theirs)]
    if not voices[0] or not voices[1] or voices[0] & voices[1]:
        return UNLIKE
    eras = [{voice.partition("/")[0] for voice in side} for side in voices]
    needed = _OTHER_MODE if eras[0] & eras[1] else _OTHER_ERA
    best = UNLIKE
    for a in ours:
        for b in theirs:
            if a.kind and a.kind == b.kind and (operations := a.operations & b.operations):
                reason = f"another release's or mode's wording of the same {a.kind} error in {min(operations)}"
                best = max(best, Likeness(_scaled(overlap(a.words, b.words), needed), reason))
    return best


def terms_of(signature: Signature) -> list[str]:
    """What to look a signature's neighbours up by. Two that `Judge` finds alike share some of these."""
    if signature.basis == "stack":
        return [f"frame {term}" for term in (*signature.frames[:8], *signature.offsets[:4])]
    if signature.basis == "message":
        return [*signature.words, *(f"check {check}" for check in sorted(signature.checks))]
    return []


def stackless_key(signature: Signature) -> tuple[str, str, str]:
    """What one of Python's own errors has in common with the same error pasted without its stack."""
    return "stackless", signature.exception, signature.template
