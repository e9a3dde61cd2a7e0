"""What a dialect is: a table of rules that turn text into tokens."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from faultatlas_miner.records import Language, Role

AlarmKind = Literal["exception", "summary", "tail", "abort", "signal", "exit", "cause", "build", "log"]
"""
- `exception`: a named error.
- `summary`: the place where the message of the stacks above begins.
- `tail`: a hint or location whose error's name was not pasted.
- `abort`: native code gave up with a message, such as a failed check.
- `signal`: a handler or debugger reports a signal.
- `exit`: a shell or launcher reports how the process ended.
- `cause`: a line that explains a generic error after it.
- `build`: a compiler, linker or installer error.
- `log`: an error-level log line, which counts only when nothing else failed.
"""


@dataclass(slots=True)
class Opening:
    """The heading of a stack."""

    start: int
    end: int
    role: Role
    innermost_first: bool = False
    inside: bool = False
    """It is printed as part of an error that has already been named."""
    after_message: bool = False
    """It is printed after that error's message."""
    deepest: bool = False
    """It is where that error began, so it goes before the stacks printed so far."""
    exception: str | None = None
    """The class that a notebook names in the heading."""


@dataclass(slots=True)
class Call:
    """A frame as printed."""

    start: int
    end: int
    language: Language
    function: str | None
    file: str | None
    line: int | None
    code: str | None = None
    index: int | None = None
    innermost_first: bool = False
    """The order of this dialect, for a stack whose heading is missing."""
    after_message: bool = False
    page_offset: int | None = None
    needs_heading: bool = True
    """Its dialect prints a heading, so a stack without one has lost its top."""


@dataclass(slots=True)
class Alarm:
    """The head of an error. Unless it has a `message`, that is the text after it."""

    start: int
    end: int
    kind: AlarmKind
    exception: str | None = None
    message: str | None = None
    source_path: str | None = None
    source_line: int | None = None


@dataclass(slots=True)
class Chain:
    """The words between an error and the one that it led to."""

    start: int
    end: int


Token = Opening | Call | Alarm | Chain
Reader = Callable[[re.Match[str]], Sequence[Token]]


@dataclass(frozen=True, slots=True, eq=False)
class Rule:
    """Wherever one of the anchors stands, the pattern is tried once, and `read` makes tokens of a match.

    Every repeat in a pattern is bounded or possessive, so that the work per anchor is bounded too.
    """

    anchors: tuple[str, ...]
    pattern: str
    read: Reader
    begins: Literal["anchor", "name", "path", "word", "line"] = "anchor"
    """Where the match starts: at the anchor, or at the start of the dotted name, path, word or line that holds it."""


def number(digits: str | None) -> int | None:
    return int(digits) if digits else None


def shared_start(sequences: Sequence[Sequence[str]]) -> list[str]:
    return [items[0] for items in takewhile(lambda items: len(set(items)) == 1, zip(*sequences, strict=False))]


def line_before(text: str, offset: int, limit: int = 200) -> str:
    """What precedes an offset on its line, up to `limit` characters of it."""
    return text[max(0, offset - limit) : offset].rpartition("\n")[2]
