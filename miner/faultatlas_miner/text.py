"""Text from outside, made safe to use."""

import re

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(value: object) -> str:
    """Issue text without the characters that would steer a terminal."""
    return "" if value is None else _CONTROL.sub("\ufffd", str(value))


def escaped(name: str) -> str:
    """A file name or an argument with its undecodable bytes spelled out, which DuckDB takes and which stays unique."""
    return name.encode("utf-8", "backslashreplace").decode()
