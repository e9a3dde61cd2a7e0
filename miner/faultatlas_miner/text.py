"""Making text fit to show or to store."""

import re
from collections import Counter
from collections.abc import Mapping

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(value: object) -> str:
    """Issue text without the characters that would steer a terminal."""
    return "" if value is None else _CONTROL.sub("\ufffd", str(value))


def escaped(name: str) -> str:
    """A file name or an argument with its undecodable bytes spelled out, which DuckDB takes and which stays unique."""
    return name.encode("utf-8", "backslashreplace").decode()


def tally_of(counts: Mapping[str, int], otherwise: str = "none") -> str:
    """`12 passed, 3 flaky`: the largest first, and without the zeros."""
    return ", ".join(f"{count:,} {name}" for name, count in Counter(counts).most_common() if count) or otherwise
