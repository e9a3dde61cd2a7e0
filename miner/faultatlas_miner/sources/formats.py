"""Which reader a file gets."""

from collections.abc import Callable
from typing import TextIO

from faultatlas_miner.sources import limits
from faultatlas_miner.sources.csv_rows import csv_rows
from faultatlas_miner.sources.json_rows import json_rows
from faultatlas_miner.sources.opening import undecodable
from faultatlas_miner.sources.rows import Rows


def text_rows(file: TextIO) -> Rows:
    body = file.read(limits.LONGEST_BODY + 1)
    yield 1, undecodable(body) or {"body": body.removeprefix("\ufeff")}


READERS: dict[str, Callable[[TextIO], Rows]] = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), json_rows),
    **dict.fromkeys((".csv", ".tsv"), csv_rows),
    **dict.fromkeys((".md", ".txt"), text_rows),
}
