"""Which of GitHub's events call for a look, whether Actions or a webhook brought them."""

import json
from datetime import datetime
from typing import NamedTuple

from faultatlas_miner.errors import FaultatlasError
from faultatlas_miner.records import Issue
from faultatlas_miner.sources.github.host import is_repo
from faultatlas_miner.sources.github.threads import read_issue
from faultatlas_miner.sources.rows import is_pull_request, normalise

_ACTIONS = ("opened", "edited", "reopened")


class Notice(NamedTuple):
    """An issue to look at. Its text is not taken from the event, which may be late or out of order."""

    repo: str
    number: int
    happened_at: datetime | None = None


def issue_in(payload: bytes | str, event: str | None) -> Issue | None:
    """The issue as the event shows it, or None if the event is of no concern. `event` is its name, if known."""
    try:
        body = json.loads(payload)
    except (ValueError, RecursionError):
        raise FaultatlasError("the event is not JSON") from None
    if not isinstance(body, dict):
        raise FaultatlasError("the event is not a JSON object")
    if event not in (None, "issues") or body.get("action") not in _ACTIONS or "comment" in body:
        return None
    row, repository = body.get("issue"), body.get("repository")
    if event is None and row is None:
        return None
    repo = repository.get("full_name") if isinstance(repository, dict) else None
    if not isinstance(row, dict) or not is_repo(repo):
        raise FaultatlasError("the event names no issue and repository")
    return None if is_pull_request(normalise(row)) else read_issue(row, repo)


def notice_of(issue: Issue) -> Notice:
    return Notice(issue.repo or "", issue.number or 0, issue.updated_at)
