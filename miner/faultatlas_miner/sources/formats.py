"""The rows of a JSON, CSV or text file, each with the line where it starts."""

import csv
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any, TextIO

from faultatlas_miner.sources.rows import (
    DATE_FIELDS,
    LONGEST_BODY,
    OtherDataError,
    RowError,
    field_name,
    normalise,
    spelled_dates,
)

LONGEST_DOCUMENT = 400_000_000
"""Characters in what must be read at once: a line of JSON Lines, a JSON array or a CSV file."""

Rows = Iterator[tuple[int, dict[str, Any] | RowError]]

_DECODER = json.JSONDecoder(strict=False)
_BETWEEN_VALUES = re.compile(r"[\s\ufeff\x1a]*")
_SLASHED_DATE = re.compile(r"\s*(\d\d?)[/-](\d\d?)[/-]\d\d")
_HEADER_LINES = 30


def _within_limit(text: str) -> str:
    if len(text) > LONGEST_DOCUMENT:
        raise RowError(f"more than the limit of {LONGEST_DOCUMENT:,} characters at once; save it as JSON Lines")
    return text


def text_rows(file: TextIO) -> Rows:
    yield 1, {"body": file.read(LONGEST_BODY + 1)}


def json_rows(file: TextIO) -> Rows:
    """JSON Lines, an array, or several of either in a row, as `gh api --paginate` prints them."""
    lines = enumerate(iter(lambda: _within_limit(file.readline(LONGEST_DOCUMENT + 1)), ""), 1)
    number, first = next(((number, line) for number, line in lines if line.strip()), (1, ""))
    if not first:
        raise OtherDataError("the file is empty")
    if re.fullmatch(r"\s*(?:\[\s*)?\{?\s*|\s*\[.*[,{]\s*|\s*\{.*[,\[]\s*", first, re.S):
        yield from _json_values(_within_limit(first + file.read(LONGEST_DOCUMENT + 1)), number)
        return
    for position, line in chain([(number, first)], lines):
        yield from _json_values(line.rstrip(), position)


def _json_values(text: str, line: int) -> Rows:
    """Array elements are decoded one by one, so that those before a fault are kept and each has its own line."""
    offset = counted = depth = 0
    while (offset := _skip_space(text, offset)) < len(text):
        line += text.count("\n", counted, offset)
        counted = offset
        if text[offset] == "[" or (depth and text[offset] in ",]"):
            depth += (text[offset] == "[") - (text[offset] == "]")
            offset += 1
            continue
        try:
            value, offset = _DECODER.raw_decode(text, offset)
        except json.JSONDecodeError as error:
            yield line + text.count("\n", counted, error.pos), RowError(f"not JSON ({error.msg.removesuffix(' at')})")
            return
        except (RecursionError, ValueError):
            yield line, RowError("JSON that is nested too deeply, or holds too long a number")
            return
        # The search API wraps its issues in `items`.
        wrapped = isinstance(value, dict) and "body" not in value and isinstance(value.get("items"), list)
        for row in value["items"] if wrapped else [value]:
            yield line, normalise(row) if isinstance(row, dict) else OtherDataError("not a JSON object")
    if depth:
        yield line, RowError("the JSON array is cut off")


def _skip_space(text: str, offset: int) -> int:
    space = _BETWEEN_VALUES.match(text, offset)
    return space.end() if space else offset


def csv_rows(file: TextIO, column: str = "body") -> Rows:
    """The header is the first line that names `column`."""
    lines = _within_limit(file.read(LONGEST_DOCUMENT + 1)).split("\n")
    csv.field_size_limit(LONGEST_DOCUMENT)
    start, delimiter = _find_header(lines, column)
    reader = csv.reader(
        (f"{line}\n" for line in lines[start:]), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    names: list[str] = []
    rows: list[tuple[int, dict[str, Any] | RowError]] = []
    while True:
        line = start + reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            break
        except csv.Error as error:
            rows.append((line, RowError(f"a quote is not closed or not doubled ({error}), so the rest is not read")))
            break
        names = names or [field_name(cell[:40]) for cell in cells]
        if not any(cell.strip() for cell in cells) or [field_name(cell[:40]) for cell in cells] == names:
            continue
        if any(cell.strip() for cell in cells[len(names) :]):
            rows.append(
                (line, RowError(f"{len(cells)} cells under {len(names)} headers; quote cells that hold {delimiter!r}"))
            )
        else:
            rows.append((line, dict(zip(names, cells, strict=False))))
    _settle_date_order([row for _, row in rows if isinstance(row, dict)])
    yield from rows


def _find_header(lines: list[str], column: str) -> tuple[int, str]:
    """Spreadsheets put titles above the header, and choose the delimiter by locale."""
    for index, line in enumerate(islice(lines, _HEADER_LINES)):
        for delimiter in ",;\t|":
            if column in map(field_name, line[:10_000].split(delimiter)):
                return index, delimiter
    raise OtherDataError(f"no header with a `{column}` column")


def _settle_date_order(rows: list[dict[str, Any]]) -> None:
    """One date such as 31/01/2024 shows how to read the file's others."""
    cells = [
        (row, name, found) for row in rows for name in DATE_FIELDS if (found := _SLASHED_DATE.match(row.get(name, "")))
    ]
    day_first, month_first = (any(int(found[part]) > 12 for _, _, found in cells) for part in (1, 2))
    if day_first != month_first:
        for row, name, _ in cells:
            # What is no date at all is reported with its row.
            with suppress(ValueError, ArithmeticError):
                row[name] = spelled_dates(row[name])[month_first]
