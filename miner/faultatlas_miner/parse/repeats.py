"""Counting a failure once, however often it is printed, quoted or retold."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from faultatlas_miner.parse.tokens import shared_start
from faultatlas_miner.records import Failure

MAX_FAILURES = 50
"""Distinct failures kept per issue."""

_NOT_LETTERS = re.compile(r"0x[0-9a-f]+|[\W\d_]+")


@dataclass(slots=True)
class _Seen:
    failure: Failure
    gist: str
    """The message's letters. Ranks differ in numbers, and damage changes punctuation."""
    places: frozenset[object]


def distinct(failures: Iterable[Failure]) -> list[Failure]:
    """The fullest telling of each failure, in the order of their first."""
    failures = list(failures)
    if len(failures) < 2:
        return failures
    kept: list[_Seen] = []
    for failure in failures:
        places = frozenset(frame.line or (frame.function or "").strip("_") for frame in failure.frames)
        new = _Seen(failure, _NOT_LETTERS.sub("", (failure.message or "")[:400].lower()), places)
        old = next((old for old in kept if _same(old, new)), None)
        if old is None and len(kept) < MAX_FAILURES:
            kept.append(new)
        elif old:
            best, other = (new, old) if _fullness(new) > _fullness(old) else (old, new)
            old.failure = _completed(best.failure, other.failure)
            old.gist, old.places = best.gist or other.gist, best.places
    return [seen.failure for seen in kept]


def _fullness(seen: _Seen) -> tuple[int, bool, bool, bool]:
    failure = seen.failure
    return len(seen.places), bool(seen.gist), failure.source_file is not None, not failure.truncated


def _completed(failure: Failure, other: Failure) -> Failure:
    if failure.message is None and other.message:
        return replace(other, frames=failure.frames, exception=other.exception or failure.exception)
    # The signal may have been logged with only one telling of a failed check.
    return replace(failure, exception=other.exception) if failure.form == "abort" and not failure.exception else failure


def _same(a: _Seen, b: _Seen) -> bool:
    first, second = a.failure.exception, b.failure.exception
    # A library may raise one message again under another class.
    if first and second and first != second and (a.gist != b.gist or len(a.gist) < 20):
        return False
    if a.places and b.places:
        if not (a.places <= b.places or b.places <= a.places):
            return False
        if not (a.gist and b.gist):
            return True
    if first and first == second and (first.startswith("SIG") or not (a.gist and b.gist)):
        # The shell, the handler and the debugger each have their own words for one signal.
        return not (a.failure.check and b.failure.check) or a.failure.check == b.failure.check
    short, long = sorted((a.gist, b.gist), key=len)
    shared = len(shared_start([short, long]))
    return bool(short) and (short == long or shared >= max(8, 0.8 * len(short)) or (len(short) >= 20 and short in long))
