"""Issues from files and folders."""

import codecs
import gzip
import io
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TextIO

from faultatlas_miner.errors import FaultatlasError, UsageError
from faultatlas_miner.records import Issue
from faultatlas_miner.sources.formats import Rows, csv_rows, json_rows, text_rows
from faultatlas_miner.sources.rows import REPO, OtherDataError, RowError, is_pull_request, to_issue

STANDARD_INPUT = Path("-")
READ_ERRORS = (RowError, UnicodeError, OSError, EOFError, zlib.error)

_READERS: dict[str, Callable[[TextIO], Rows]] = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), json_rows),
    **dict.fromkeys((".csv", ".tsv"), csv_rows),
    **dict.fromkeys((".md", ".txt"), text_rows),
}
_SHEETS = (".xlsx", ".xls", ".ods", ".parquet", ".zip")


@dataclass
class IssueFiles:
    """Iterate it for the issues. What could not be read is noted, and does not stop the rest."""

    paths: Sequence[Path]
    repo: str | None = None
    encoding: str = "utf-8"
    pull_requests: int = 0
    skipped_files: int = 0
    problems: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.repo is not None and not REPO.fullmatch(self.repo):
            raise UsageError(f"--repo takes OWNER/REPO, not {self.repo!r}")
        self.encoding = codec_for(self.encoding)
        for path in self.paths:
            if path != STANDARD_INPUT and not path.exists():
                raise FaultatlasError(f"{path}: no such file or folder")

    def __iter__(self) -> Iterator[Issue]:
        for path in self.paths:
            if not path.is_dir():
                yield from self._read(path, in_folder=False)
                continue
            for file in sorted(path.rglob("*")):
                hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
                if file.is_file() and not hidden and suffix_of(file) in _READERS:
                    yield from self._read(file, in_folder=True)
                else:
                    self.skipped_files += file.is_file() and not hidden

    def _read(self, path: Path, in_folder: bool) -> Iterator[Issue]:
        # A log that is named outright is one issue, whatever its name ends in.
        reader = _READERS.get(suffix_of(path), text_rows)
        where = str(path.resolve())
        broken: list[str] = []
        foreign: list[str] = []
        rows = 0
        try:
            with open_text(path, self.encoding) as file:
                for position, (line, row) in enumerate(reader(file), 1):
                    try:
                        if isinstance(row, RowError):
                            raise row
                        rows += "body" in row
                        if "body" in row and is_pull_request(row):
                            self.pull_requests += 1
                        else:
                            yield to_issue(row, where if position == 1 else f"{where}:{position}", self.repo)
                    except RowError as error:
                        (foreign if isinstance(error, OtherDataError) else broken).append(f"{path}:{line}: {error}")
        except READ_ERRORS as error:
            (foreign if isinstance(error, OtherDataError) else broken).append(
                f"{path}: {describe_error(error, self.encoding)}"
            )
        if in_folder and not rows and not broken:
            self.skipped_files += 1
        else:
            self.problems += broken + (foreign if rows else foreign[:1])


def codec_for(encoding: str) -> str:
    try:
        name = codecs.lookup(io.TextIOWrapper(io.BytesIO(), encoding).encoding).name
    except LookupError:
        raise UsageError(f"there is no encoding {encoding!r}") from None
    return "utf-8-sig" if name == "utf-8" else name


def open_text(path: Path, codec: str) -> TextIO:
    if path == STANDARD_INPUT:
        return io.TextIOWrapper(sys.stdin.buffer, encoding=codec)
    if suffix_of(path) in _SHEETS:
        raise RowError("not a text format; save it as CSV or JSON")
    return gzip.open(path, "rt", encoding=codec) if path.suffix.lower() == ".gz" else path.open(encoding=codec)


def describe_error(error: Exception, encoding: str) -> str:
    if isinstance(error, UnicodeError):
        return f"not {encoding.removesuffix('-sig')} text; name its encoding, as in --encoding gbk or --encoding utf-16"
    return getattr(error, "strerror", None) or str(error)


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def supersedes(updated_at: datetime | None, known: datetime | None) -> bool:
    """Of two rows for one issue, the one updated later wins; failing that, the one read later."""
    return updated_at is None or known is None or updated_at >= known


def latest(issues: Iterable[Issue]) -> list[Issue]:
    """One row per issue, in the order of their first."""
    kept: dict[str, Issue] = {}
    for issue in issues:
        if issue.key not in kept or supersedes(issue.updated_at, kept[issue.key].updated_at):
            kept[issue.key] = issue
    return list(kept.values())
