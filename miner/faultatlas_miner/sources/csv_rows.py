"""The rows of a table, as a program or a spreadsheet saves it."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, Self, TextIO

from faultatlas_miner.sources import limits
from faultatlas_miner.sources.opening import READ_ERRORS, undecodable
from faultatlas_miner.sources.rows import (
    DATE_FIELDS,
    OtherDataError,
    RowError,
    Rows,
    field_name,
    spelled_dates,
    too_long,
)

_SLASHED_DATE = re.compile(r"\s*(\d\d?)[/-](\d\d?)[/-]\d\d")
_HEADER_LINES = 30


def csv_rows(file: TextIO, column: str = "body") -> Rows:
    """The header is the first line that names `column`."""
    month_first = _month_comes_first(file, column) if file.seekable() else None
    for line, row in _rows(file, column):
        if month_first is not None and isinstance(row, dict):
            for name, _ in _slashed_dates(row):
                # What is no date at all is reported with its row.
                with suppress(ValueError, ArithmeticError):
                    row[name] = spelled_dates(row[name])[month_first]
        yield line, row


def _month_comes_first(file: TextIO, column: str) -> bool | None:
    """One date such as 31/01/2024, anywhere in the file, shows how to read its others."""
    orders = set()
    with suppress(*READ_ERRORS):
        for _, row in islice(_rows(file, column), limits.MOST_ROWS):
            if isinstance(row, dict):
                if row.keys().isdisjoint(DATE_FIELDS):
                    break
                orders |= {part == 2 for _, date in _slashed_dates(row) for part in (1, 2) if int(date[part]) > 12}
    file.seek(0)
    return orders.pop() if len(orders) == 1 else None


def _slashed_dates(row: dict[str, Any]) -> list[tuple[str, re.Match[str]]]:
    return [(name, found) for name in DATE_FIELDS if (found := _SLASHED_DATE.match(row.get(name, "")))]


class _Lines:
    """What `csv.reader` reads. It remembers one row's lines, because an open quote swallows the rows after it."""

    def __init__(self, file: TextIO) -> None:
        self._file, self._again, self._length, self._reread = file, deque[str](), 0, 0
        self.row: list[str] = []
        self.start = 1
        """The number of the row's first line."""

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        line = self._again.popleft() if self._again else self._file.readline(limits.LONGEST_ROW + 1)
        if not line:
            raise StopIteration
        self._length += len(line)
        if self._length > limits.LONGEST_ROW:
            raise RowError(f"line {self.start}: {too_long()}; the rest is not read")
        self.row.append(line)
        return line

    def next_row(self) -> None:
        self.start, self.row, self._length = self.start + len(self.row), [], 0

    def go_back(self, keep: int) -> None:
        """Give the row's lines again, all but the first `keep`."""
        self._again.extendleft(reversed(self.row[keep:]))
        del self.row[keep:]

    def release_swallowed(self) -> None:
        # Once for each line, or a file of open quotes would take quadratic time.
        if self.start >= self._reread:
            self._reread = self.start + len(self.row) - 1
            self.go_back(keep=1)


def _rows(file: TextIO, column: str) -> Rows:
    lines = _Lines(file)
    delimiter = _find_header(lines, column)
    csv.field_size_limit(limits.LONGEST_ROW)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    names: list[str] = []
    broken_at = given = 0
    for position, cells in enumerate(_records(reader, lines)):
        if position - given > limits.MOST_EMPTY_ROWS:
            raise RowError(f"more than the limit of {limits.MOST_EMPTY_ROWS:,} empty rows")
        if cells is None:
            broken_at = broken_at or lines.start
            continue
        if not "".join(cells).strip():
            continue
        if not names:
            names = list(map(field_name, cells))
            continue
        row = dict(zip(names, cells, strict=False))
        if broken_at:
            # The lines of a broken row's text must not pass for rows.
            if len(cells) != len(names) or not row.get("number", "").strip("# ").isdecimal():
                continue
            yield broken_at, RowError(f"a quote is not closed or not doubled; reading goes on at line {lines.start}")
            broken_at = 0
        if fault := undecodable("".join(cells)):
            yield lines.start, fault
        elif "".join(cells[len(names) :]).strip():
            advice = f"quote cells that hold {delimiter!r}"
            yield lines.start, RowError(f"{len(cells)} cells under {len(names)} headers; {advice}")
        # Files that were joined repeat their header.
        elif len(cells) != len(names) or any(field_name(c[:100]) != n for c, n in zip(cells, names, strict=True)):
            given += 1
            yield lines.start, row
    if broken_at:
        yield broken_at, RowError("a quote is not closed or not doubled, so the rest is not read")


def _records(reader: Iterator[list[str]], lines: _Lines) -> Iterator[list[str] | None]:
    """None stands for one whose quotes are wrong."""
    while True:
        lines.next_row()
        try:
            yield next(reader)
        except StopIteration:
            return
        except csv.Error:
            lines.release_swallowed()
            yield None


def _find_header(lines: _Lines, column: str) -> str:
    """Stops before the header, and returns its delimiter. Spreadsheets put titles above it, and choose by locale."""
    for index, line in enumerate(islice(lines, _HEADER_LINES)):
        cells = {delimiter: line[:10_000].split(delimiter) for delimiter in ",;\t|"}
        if fitting := [delimiter for delimiter in cells if column in map(field_name, cells[delimiter])]:
            lines.go_back(keep=index)
            return max(fitting, key=lambda delimiter: len(cells[delimiter]))
    raise OtherDataError(f"no header with a `{column}` column")
