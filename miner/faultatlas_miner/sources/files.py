"""Issues from files and folders."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from faultatlas_miner.errors import FaultatlasError, UsageError
from faultatlas_miner.records import Issue
from faultatlas_miner.sources import limits
from faultatlas_miner.sources.formats import READERS, text_rows
from faultatlas_miner.sources.opening import (
    READ_ERRORS,
    STANDARD_INPUT,
    codec_for,
    describe_error,
    open_text,
    suffix_of,
)
from faultatlas_miner.sources.rows import REPO, OtherDataError, RowError, is_issue_like, is_pull_request, to_issue
from faultatlas_miner.text import escaped


@dataclass
class IssueFiles:
    """Iterate it for the issues. What could not be read is noted, and does not stop the rest."""

    paths: Sequence[Path]
    repo: str | None = None
    encoding: str = "utf-8"
    stored: Mapping[int, Issue] = field(default_factory=dict, kw_only=True)
    """The workspace's issues that have a number and no repository."""
    pull_requests: int = 0
    skipped_files: int = 0
    problems: list[str] = field(default_factory=list)
    _numbered: dict[int, tuple[Path, Issue]] = field(default_factory=dict, init=False)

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
                if file.is_file() and not hidden and suffix_of(file) in READERS:
                    yield from self._read(file, in_folder=True)
                else:
                    self.skipped_files += file.is_file() and not hidden

    def _read(self, path: Path, in_folder: bool) -> Iterator[Issue]:
        # A log that is named outright is one issue, whatever its name ends in.
        reader = READERS.get(suffix_of(path), text_rows)
        where = escaped(str(path.resolve()))
        broken: list[str] = []
        foreign: list[str] = []
        rows = 0
        try:
            with open_text(path, self.encoding) as file:
                for position, (line, row) in enumerate(reader(file), 1):
                    if position > limits.MOST_ROWS:
                        raise RowError(f"more than the limit of {limits.MOST_ROWS:,} rows; split it")
                    try:
                        if isinstance(row, RowError):
                            raise row
                        rows += is_issue_like(row)
                        if "body" in row and is_pull_request(row):
                            self.pull_requests += 1
                        else:
                            issue = to_issue(row, where if position == 1 else f"{where}:{position}", self.repo)
                            self._claim_number(issue, path)
                            yield issue
                    except RowError as error:
                        (foreign if isinstance(error, OtherDataError) else broken).append(f"{path}:{line}: {error}")
                        if len(broken) + len(foreign) > limits.MOST_BAD_ROWS:
                            reason = f"more than the limit of {limits.MOST_BAD_ROWS:,} bad rows; the rest is not read"
                            # First, so that it is among those shown. Other data needs no such word.
                            if rows or broken:
                                broken.insert(0, f"{path}:{line}: {reason}")
                            break
        except READ_ERRORS as error:
            (foreign if isinstance(error, OtherDataError) else broken).append(
                f"{path}: {describe_error(error, self.encoding)}"
            )
        if in_folder and not rows and not broken:
            self.skipped_files += 1
        else:
            self.problems += broken + (foreign if rows else foreign[:1])

    def _claim_number(self, issue: Issue, path: Path) -> None:
        """Exports of two repositories that name neither share their numbers, and one would replace the other."""
        if issue.repo or issue.number is None:
            return
        outline = replace(issue, body=issue.body[:100], comments=None)
        first_path, first = self._numbered.setdefault(issue.number, (path, outline))
        if first_path != path and (_contradict(first, outline) or _share_nothing(first, outline)):
            raise RowError(f"#{issue.number} is another issue in {first_path}; import each file with its --repo")
        if issue.number in self.stored and _contradict(self.stored[issue.number], outline):
            raise RowError(f"#{issue.number} is another issue in the workspace; import this file with its --repo")


def _contradict(a: Issue, b: Issue) -> bool:
    """No edit changes who opened an issue, or when."""
    lasting = ((a.created_at, b.created_at), (a.author, b.author))
    return a.title != b.title and any(ours and theirs and ours != theirs for ours, theirs in lasting)


def _share_nothing(a: Issue, b: Issue) -> bool:
    """Nor does anything show that one is an edit of the other."""
    told = a.updated_at or b.updated_at or (a.created_at and b.created_at) or (a.author and b.author)
    return not told and bool(a.title and b.title) and a.title != b.title and a.body != b.body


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
