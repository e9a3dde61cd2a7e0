"""A text that remembers its edits, so that a span can be traced back to what the reporter wrote."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

Replacement = str | Callable[[re.Match[str]], str]
_Marks = tuple[list[int], list[int]]
"""Offsets after an edit, ascending, and the offset that each had before it."""


class Rewritten:
    """Edits cost one `re.sub` each. Their offsets are worked out only if someone asks."""

    def __init__(self, text: str) -> None:
        # With a break at each end, a pattern can start at a literal "\n", which `re` finds much faster than "^".
        self.text = f"\n{text}\n"
        self._length = len(text)
        self._edits: list[Callable[[], _Marks]] = []

    def sub(self, pattern: re.Pattern[str], replacement: Replacement) -> None:
        before = self.text
        self.text, count = pattern.subn(replacement, before)
        if count:
            self._edits.append(cache(partial(_marks_of_sub, before, pattern, replacement)))

    def rearrange(self, spans: Sequence[tuple[int, int]]) -> None:
        """Keep only these spans, in this order."""
        new, length = [], 0
        for start, end in spans:
            new.append(length)
            length += end - start
        self.text = "".join(self.text[start:end] for start, end in spans)
        self._edits.append(lambda: (new, [start for start, _ in spans]))

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        first, last = sorted((self._original(start), self._original(max(start, end - 1))))
        return first, min(last + 1, self._length)

    def _original(self, offset: int) -> int:
        for edit in reversed(self._edits):
            new, old = edit()
            index = bisect_right(new, offset) - 1
            offset = old[index] + offset - new[index]
        return min(max(offset - 1, 0), self._length)


def _marks_of_sub(text: str, pattern: re.Pattern[str], replacement: Replacement) -> _Marks:
    new, old = [0], [0]
    for found, length in _replaced(text, pattern, replacement):
        new.append(new[-1] + found.start() - old[-1] + length)
        old.append(found.end())
    return new, old


def _replaced(text: str, pattern: re.Pattern[str], replacement: Replacement) -> Iterator[tuple[re.Match[str], int]]:
    for found in pattern.finditer(text):
        if callable(replacement):
            yield found, len(replacement(found))
        else:
            yield found, len(found.expand(replacement) if "\\" in replacement else replacement)
