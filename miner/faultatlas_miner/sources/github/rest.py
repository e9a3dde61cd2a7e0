"""Walking a repository's issues by REST, which needs no token and gives comments separately."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import urlencode

from faultatlas_miner.records import Comment, Issue
from faultatlas_miner.sources.github.client import Client
from faultatlas_miner.sources.github.errors import GitHubError
from faultatlas_miner.sources.github.host import is_repo
from faultatlas_miner.sources.github.threads import (
    Identity,
    Page,
    Roll,
    Thread,
    advanced,
    read_issue,
    read_time,
    write_time,
)
from faultatlas_miner.sources.rows import is_pull_request, normalise
from faultatlas_miner.store.syncs import Position

_BEGINNING = datetime(1970, 1, 1)


class RestWalker:
    api = "rest"

    def __init__(self, client: Client, repo: str) -> None:
        self._client, self._repo, self._github_id = client, repo, None

    def identity(self) -> Identity:
        try:
            found = self._client.get(f"/repos/{self._repo}").data
            if not isinstance(found, dict) or not is_repo(found.get("full_name")):
                raise GitHubError("the server does not answer as GitHub does; check GITHUB_API_URL")
            self._repo, self._github_id = found["full_name"], found.get("id")
        except GitHubError as error:
            if error.status not in (403, 404):
                raise
            # Credentials that may read only the issues are enough. This raises if they cannot.
            self._client.get(f"/repos/{self._repo}/issues", per_page=1)
        return Identity(self._repo, self._github_id)

    def pages(self, position: Position) -> Iterator[Page]:
        """Each request starts from the last issue's time, because numbered pages shift under an edit and skip one.

        Only a page of issues from the same moment leaves no choice but its link. `recheck` then says from where to
        read again.
        """
        while True:
            reply = self._client.get(position.cursor or self._path(position.since))
            identity = self.identity() if reply.redirected else Identity(self._repo, self._github_id)
            rows = [row for row in _listed(reply.data) if row]
            stamps = [stamp for row in rows if (stamp := read_time(row.get("updated_at")))]
            position = advanced(position, stamps, reply.server_time)
            if not reply.next_page:
                position = replace(position, cursor=None)
            elif stamps and _just_before(stamps[-1]) > stamps[0]:
                position = replace(position, since=stamps[-1], cursor=self._path(stamps[-1]))
            elif reply.next_page == position.cursor:
                raise GitHubError("the pages of issues go round in a circle")
            else:
                recheck = position.recheck or position.since or _BEGINNING
                position = replace(position, cursor=reply.next_page, recheck=recheck)
            issues = [row for row in rows if not is_pull_request(normalise(row))]
            yield Page([_thread(row, identity.name) for row in issues], position, identity)
            if not position.cursor:
                return

    def rolls(self, cursor: str | None) -> Iterator[Roll]:
        path: str | None = cursor or f"/repos/{self._repo}/issues?state=all&sort=created&direction=desc&per_page=100"
        while path:
            reply = self._client.get(path)
            if reply.next_page == path:
                raise GitHubError("the pages of issues go round in a circle")
            rows = [row for row in _listed(reply.data) if row and not is_pull_request(normalise(row))]
            path = reply.next_page
            yield Roll({row["number"]: read_time(row["created_at"]) for row in rows}, path, None)

    def fetch(self, number: int) -> Thread | None:
        row = fetch_issue(self._client, self._repo, number)
        return _thread(row, self._repo) if row else None

    def _path(self, since: datetime | None) -> str:
        parameters = {"state": "all", "sort": "updated", "direction": "asc", "per_page": 100}
        if since and since > _BEGINNING:
            parameters["since"] = write_time(_just_before(since))
        return f"/repos/{self._repo}/issues?{urlencode(parameters)}"


def fetch_issue(client: Client, repo: str, number: int) -> Mapping[str, Any] | None:
    """None if it was deleted, or now belongs to another repository. `repo` must be the current name."""
    try:
        reply = client.get(f"/repos/{repo}/issues/{number}")
    except GitHubError as error:
        if not error.gone:
            raise
        return None
    moved = reply.redirected and read_issue(reply.data, None).key != f"{repo.lower()}#{number}"
    return None if moved or is_pull_request(normalise(reply.data)) else reply.data


def fetch_comments(client: Client, issue: Issue) -> tuple[Comment, ...]:
    rows = list(client.items(f"/repos/{issue.repo}/issues/{issue.number}/comments"))
    return read_issue({"number": issue.number, "comments": rows}, issue.repo).comments or ()


def _thread(row: Mapping[str, Any], repo: str) -> Thread:
    count = row.get("comments")
    return Thread(read_issue({**row, "comments": [] if count == 0 else None}, repo), count or 0)


def _listed(data: object) -> list[Any]:
    if not isinstance(data, list):
        raise GitHubError("the server sent no list of issues; check GITHUB_API_URL")
    return data


def _just_before(moment: datetime) -> datetime:
    """Whether `since` includes its own second is not documented, and servers differ."""
    return moment.replace(microsecond=0) - timedelta(seconds=1)
