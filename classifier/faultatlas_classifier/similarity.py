"""How alike two signatures are, and why. The clustering and the matcher both judge by this."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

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

_STACK = 0.5
_DECAY = 0.75
_UNNAMED = 0.3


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
        stacks = [signature.frames for signature in signatures if signature.basis == "stack"]
        self._stacks, self._counts = len(stacks), Counter(frame for frames in stacks for frame in frames)
        self._weights = lru_cache(maxsize=1 << 14)(self._weigh)

    def compare(self, a: Signature, b: Signature) -> Likeness:
        if a.basis != b.basis or a.basis in ("generic", "name"):
            return UNLIKE
        if a.basis == "stack":
            return self._compare_stacks(a, b)
        if a.basis == "site":
            same_place = a.site == b.site and a.exception == b.exception
            return (
                Likeness(_scaled(overlap(a.words, b.words), _WORDS_ALONE), f"like error, also raised in {a.site}")
                if same_place
                else UNLIKE
            )
        return _compare_messages(a, b)

    def _weigh(self, frames: tuple[str, ...]) -> dict[str, float]:
        weights = {
            frame: _DECAY**depth
            * (_UNNAMED if frame.startswith("?") else 1)
            * math.log((self._stacks + 50) / (self._counts[frame] + 5))
            for depth, frame in enumerate(frames)
        }
        length = math.hypot(*weights.values())
        return {frame: weight / length for frame, weight in weights.items()}

    def _compare_stacks(self, a: Signature, b: Signature) -> Likeness:
        ours, theirs = self._weights(a.frames), self._weights(b.frames)
        shared = [frame for frame in ours if frame in theirs]
        cosine = sum(ours[frame] * theirs[frame] for frame in shared)
        return Likeness(_scaled(min(cosine, 1), _STACK), f"like stack, through {', '.join(shared[:2])}")


def _compare_messages(a: Signature, b: Signature) -> Likeness:
    share = overlap(a.words, b.words)
    if share < _WORDS_AND_CHECK:
        return UNLIKE
    same_place = a.operations & b.operations or a.sources & b.sources
    elsewhere = a.operations and b.operations and not a.operations & b.operations
    if checks := a.checks & b.checks:
        if _is_distinctive(check := max(sorted(checks), key=len)) and (
            (same_place and not elsewhere) or share >= _WORDS_ALONE
        ):
            return Likeness(_scaled(share, _WORDS_AND_CHECK), f"same failed check, {check}")
    elif a.checks and b.checks and (a.sources & b.sources or a.voices & b.voices) and share < _NEARLY_ALL:
        # Two checks in one body of code are two mistakes, however alike their author worded them.
        return UNLIKE
    if a.kind and b.kind and a.kind != b.kind and share < _NEARLY_ALL:
        return UNLIKE
    reason = f"like message ({share:.0%} of its words)"
    if elsewhere:
        # Short messages, such as "axis out of range", are alike by chance.
        return Likeness(_scaled(share, _NEARLY_ALL), reason) if min(len(a.words), len(b.words)) >= _LONG else UNLIKE
    if same_place:
        return Likeness(_scaled(share, _WORDS_AND_PLACE), f"{reason}, also from {min(same_place)}")
    return Likeness(_scaled(share, _WORDS_ALONE if min(len(a.words), len(b.words)) >= _LONG else _NEARLY_ALL), reason)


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
        return [f"frame {frame}" for frame in signature.frames[:6]]
    if signature.basis == "site":
        return [f"{signature.site} {word}" for word in signature.words]
    if signature.basis == "message":
        return [*signature.words, *(f"check {check}" for check in sorted(signature.checks))]
    return []


def stackless_key(signature: Signature) -> tuple[str, str, str]:
    """What one of Python's own errors has in common with the same error pasted without its stack."""
    return "stackless", signature.exception, signature.template
