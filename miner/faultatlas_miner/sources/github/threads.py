"""What either API tells of an issue, and how far a walk over them has come."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from faultatlas_miner.records import Issue, Link
from faultatlas_miner.sources.github.errors import GitHubError
from faultatlas_miner.sources.rows import RowError, normalise, to_issue
from faultatlas_miner.store.syncs import LabelEvent, Position

LAG = timedelta(minutes=1)
"""How long after its timestamp a change is assumed to take to show in a list."""


@dataclass(frozen=True)
class Thread:
    issue: Issue
    """Its comments are None while they are still to be fetched."""
    comment_count: int
    """Part of the digest, where it shows REST that the comments have changed."""
    links: tuple[Link, ...] | None = None
    """None, like `label_events`, when the API does not say."""
    label_events: tuple[LabelEvent, ...] | None = None
    outline: str = ""
    """A digest of the part that came with its page, which tells without further requests that it is unchanged."""


class Identity(NamedTuple):
    name: str
    github_id: int | None


@dataclass(frozen=True)
class Page:
    threads: list[Thread]
    position: Position
    """Where to go on from, once these are stored."""
    identity: Identity
    total: int | None = None
    """The repository's issues, changed or not."""


class Roll(NamedTuple):
    """One page of the bare list of issues, the newest first."""

    created: dict[int, datetime | None]
    """By number."""
    cursor: str | None
    total: int | None


def read_issue(row: Mapping[str, Any], repo: str | None) -> Issue:
    """From a REST object, a webhook's, or a GraphQL node with its lists unwrapped."""
    try:
        issue = to_issue({"body": None} | normalise(row), "", repo)
    except RowError as error:
        raise GitHubError(f"GitHub sent an issue that cannot be read: {error}") from error
    if issue.number is None:
        raise GitHubError("GitHub sent an issue without a number")
    return issue


def digest_of(*values: object) -> str:
    return hashlib.blake2b(ascii(values).encode(), digest_size=12).hexdigest()


def read_time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text).astimezone(UTC).replace(tzinfo=None) if text else None


def write_time(moment: datetime) -> str:
    return f"{moment:%Y-%m-%dT%H:%M:%S}Z"


def advanced(position: Position, stamps: Iterable[datetime | None], server_time: float) -> Position:
    """The position after seeing issues that were updated at those times."""
    newest = max(filter(None, [position.newest, *stamps]), default=None)
    now = datetime.fromtimestamp(server_time, UTC).replace(tzinfo=None)
    return replace(position, newest=newest, settled=bool(newest and now - newest > LAG))
