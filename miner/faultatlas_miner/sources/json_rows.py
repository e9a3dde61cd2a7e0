"""The rows of a JSON file. Only one is in memory at a time, whatever the file's layout."""

import json
import re
from typing import TextIO

from faultatlas_miner.sources import limits
from faultatlas_miner.sources.opening import undecodable
from faultatlas_miner.sources.rows import OtherDataError, RowError, Rows, normalise, too_long

_BETWEEN_ROWS = re.compile(r"[\s,\[\]\ufeff\x1a]*")
_SPREAD_OVER_LINES = re.compile(r"\{ *\n")
_INDENT = re.compile(r"[ \t]{0,40}")
_NEXT_LINE = re.compile("\n")
_PIECE = 1 << 16
_CONTEXT = 50
"""Characters around a position that tell its indentation, or that a token may be cut off there."""


def json_rows(file: TextIO) -> Rows:
    """JSON Lines, an array, or several of either in a row, as `gh api --paginate` prints them."""
    reader = _Reader(file)
    while reader.find_row():
        line = reader.line
        try:
            value = reader.take_row()
        except RowError as error:
            yield line, error
            continue
        # The search API wraps its issues in `items`.
        items = value.get("items") if isinstance(value, dict) and "body" not in value else None
        for row in items if isinstance(items, list) else [value]:
            yield line, normalise(row) if isinstance(row, dict) else OtherDataError("not a JSON object")
    if reader.blank:
        raise OtherDataError("the file is empty")
    if reader.depth:
        yield reader.line, RowError("the JSON array is cut off")


class _Reader:
    """A position in a file, and a window of text around it."""

    def __init__(self, file: TextIO) -> None:
        self._file, self._text, self._at = file, "", 0
        self.line, self.blank = 1, True
        self.depth = 0
        """How many arrays are open."""
        self._decoder, self._objects = json.JSONDecoder(strict=False, object_hook=self._counted), 0

    def find_row(self) -> bool:
        ahead = 0
        while True:
            gap = _matched(_BETWEEN_ROWS, self._text, self._at)
            self.depth = max(self.depth + gap.count("[") - gap.count("]"), 0)
            self._move_to(self._at + len(gap))
            found = self._at < len(self._text)
            self.blank &= not (found or self.depth or "[" in gap)
            if found or not self._read(ahead):
                return found
            ahead = min(2 * ahead + 1, _PIECE)

    def take_row(self) -> object:
        """Moves past the row, also when it is broken."""
        while True:
            try:
                self._objects = 0
                value, end = self._decoder.raw_decode(self._text, self._at)
                break
            except RowError as error:
                raise self._abandon(error) from None
            except json.JSONDecodeError as error:
                seen = len(self._text) - self._at
                if error.msg.startswith("Unterminated") or error.pos > len(self._text) - _CONTEXT:
                    if seen > limits.LONGEST_ROW:
                        raise self._abandon(too_long()) from None
                    if self._read(min(seen, limits.LONGEST_ROW - seen)):
                        continue
                # Half of a GBK character can look like a backslash.
                fault = undecodable(self._text[self._at : error.pos] + self._text[error.pos :].partition("\n")[0])
                raise self._abandon(fault or RowError(f"not JSON ({error.msg.removesuffix(' at')})")) from None
            except (RecursionError, ValueError):
                raise self._abandon(RowError("JSON that is nested too deeply, or holds too long a number")) from None
        fault = too_long() if end - self._at > limits.LONGEST_ROW else undecodable(self._text[self._at : end])
        self._move_to(end)
        if fault:
            raise fault
        return value

    def _counted(self, value: dict[str, object]) -> dict[str, object]:
        """`{}` takes 25 times as much memory as text, so a row's length is not limit enough."""
        self._objects += 1
        if self._objects > limits.MOST_OBJECTS:
            raise RowError(f"more than the limit of {limits.MOST_OBJECTS:,} comments and other objects in a row")
        return value

    def _abandon(self, error: RowError) -> RowError:
        """Go on at the next line. Where a row may take several, at the next that opens as far in as this row did."""
        next_row = _NEXT_LINE
        if self.depth or _SPREAD_OVER_LINES.match(self._text, self._at):
            line_start = self._text.rfind("\n", 0, self._at) + 1
            next_row = re.compile(rf"\n{_matched(_INDENT, self._text, line_start) if line_start else ''}(?=[{{\[])")
        while not (found := next_row.search(self._text, self._at)):
            self._move_to(max(self._at, len(self._text) - _CONTEXT))
            if not self._read(_PIECE):
                break
        self._move_to(found.end() if found else len(self._text))
        if self.depth and not self._text.startswith("{", self._at):
            self.depth = 0
            return RowError(f"{error}; the rest of its array is not read")
        return error

    def _read(self, ahead: int) -> bool:
        """Line by line where that will do, since a read that meets damaged gzip data loses all that it had."""
        more = self._file.read(ahead) + self._file.readline(_PIECE)
        kept = min(self._at, _CONTEXT)
        self._text, self._at = self._text[self._at - kept :] + more, kept
        return bool(more)

    def _move_to(self, position: int) -> None:
        self.line += self._text.count("\n", self._at, position)
        self._at = position


def _matched(pattern: re.Pattern[str], text: str, position: int) -> str:
    found = pattern.match(text, position)
    return found[0] if found else ""
