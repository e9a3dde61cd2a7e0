"""Walking a repository's issues by GraphQL, in the order of their last change."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from faultatlas_miner.sources.github.client import Client, Reply
from faultatlas_miner.sources.github.errors import GitHubError, QueryError
from faultatlas_miner.sources.github.threads import (
    Identity,
    Page,
    Roll,
    Thread,
    advanced,
    digest_of,
    read_issue,
    read_time,
    write_time,
)
from faultatlas_miner.sources.github.timeline import label_events, links
from faultatlas_miner.store.syncs import Position

PAGE_SIZE = 25
"""Larger pages have been seen to lose timeline items without an error."""

_PAGES_BEFORE_GROWING = 8
_MORE = "pageInfo { hasNextPage endCursor }"
_REFERENCE = "{ number repository { nameWithOwner } }"
_EITHER = f"{{ ... on Issue {_REFERENCE} ... on PullRequest {_REFERENCE} }}"
_LABEL = "{ createdAt label { name } actor { __typename login } }"
_DUPLICATE = f"{{ canonical {_EITHER} duplicate {_EITHER} }}"
_ORIGINAL, _CLOSED_AS = f"duplicateOf {_REFERENCE}", f"duplicateOf {_EITHER}"
# Older Enterprise servers refuse a query that holds one of these fields. Each has the edits that do without it.
_WITHOUT = {
    "duplicateOf": {_ORIGINAL: "", _CLOSED_AS: ""},
    "fullDatabaseId": {"fullDatabaseId": "databaseId"},
}
_NAME = "nameWithOwner githubId: fullDatabaseId"
_EVENTS = {
    "LABELED_EVENT": f"LabeledEvent {_LABEL}",
    "UNLABELED_EVENT": f"UnlabeledEvent {_LABEL}",
    "CLOSED_EVENT": f"ClosedEvent {{ closer {{ ... on PullRequest {_REFERENCE} }} {_CLOSED_AS} }}",
    "REOPENED_EVENT": "ReopenedEvent { __typename }",
    "MARKED_AS_DUPLICATE_EVENT": f"MarkedAsDuplicateEvent {_DUPLICATE}",
    "UNMARKED_AS_DUPLICATE_EVENT": f"UnmarkedAsDuplicateEvent {_DUPLICATE}",
}
_LISTS = {
    "comments": ("", "body createdAt author { login }"),
    "labels": ("", "name"),
    "timelineItems": (
        f", itemTypes: [{', '.join(_EVENTS)}]",
        "__typename " + " ".join(f"... on {event}" for event in _EVENTS.values()),
    ),
}


def _list(name: str, paging: str = "") -> str:
    arguments, fields = _LISTS[name]
    return f"{name}(first: $nested{paging}{arguments}) {{ totalCount {_MORE} nodes {{ {fields} }} }}"


def _query(variables: str, fields: str) -> str:
    repository = f"repository(owner: $owner, name: $name) {{ {fields} }}"
    return f"query($owner: String!, $name: String! {variables}) {{ {repository} }}"


_ISSUE = f"number title body state url createdAt updatedAt closedAt author {{ login }} {_ORIGINAL} " + " ".join(
    map(_list, _LISTS)
)
_PAGE = _query(
    "$first: Int!, $nested: Int!, $after: String, $since: DateTime",
    f"""{_NAME}
    all: issues(first: 1) {{ totalCount }}
    issues(first: $first, after: $after, filterBy: {{since: $since}}, orderBy: {{field: UPDATED_AT, direction: ASC}}) {{
        {_MORE} nodes {{ {_ISSUE} }}
    }}""",
)
_ONE = _query("$number: Int!, $nested: Int!", f"issue(number: $number) {{ {_ISSUE} }}")
_REST_OF = {
    name: _query(
        "$number: Int!, $nested: Int!, $after: String", f"issue(number: $number) {{ {_list(name, ', after: $after')} }}"
    )
    for name in _LISTS
}
_ROLL = _query(
    "$after: String",
    f"""issues(first: 100, after: $after, orderBy: {{field: CREATED_AT, direction: DESC}}) {{
        totalCount {_MORE} nodes {{ number createdAt }}
    }}""",
)
_IDENTITY = _query("", _NAME)


class GraphQLWalker:
    api = "graphql"

    def __init__(self, client: Client, repo: str, is_stored: Callable[[int, str], bool]) -> None:
        """`is_stored` is asked with an issue's number and outline."""
        self._client, self._repo, self._is_stored = client, repo, is_stored
        self._size, self._good_pages = PAGE_SIZE, 0
        self._edits: dict[str, str] = {}

    def identity(self) -> Identity:
        return self._identify(self._ask(_IDENTITY).data["repository"])

    def pages(self, position: Position) -> Iterator[Page]:
        """An issue that is edited meanwhile moves to the end of the order, and is met again there."""
        while True:
            since = position.since and write_time(position.since)
            reply = self._ask(_PAGE, after=position.cursor, since=since)
            repository = reply.data["repository"]
            identity = self._identify(repository)
            nodes = _nodes(repository["issues"])
            # Only a walk from the beginning reads the long lists of an issue that looks the same as before.
            wanted = [node for node in nodes if not (since and self._is_stored(node["number"], digest_of(node)))]
            threads = [thread for node in wanted if (thread := self._thread(node))]
            position = advanced(position, (read_time(node["updatedAt"]) for node in nodes), reply.server_time)
            position = replace(position, cursor=_next(repository["issues"], position.cursor))
            yield Page(threads, position, identity, repository["all"]["totalCount"])
            if not position.cursor:
                return
            self._good_pages += 1
            if self._good_pages % _PAGES_BEFORE_GROWING == 0:
                self._size = min(2 * self._size, PAGE_SIZE)

    def rolls(self, cursor: str | None) -> Iterator[Roll]:
        while True:
            issues = self._ask(_ROLL, after=cursor).data["repository"]["issues"]
            cursor = _next(issues, cursor)
            yield Roll({n["number"]: read_time(n["createdAt"]) for n in _nodes(issues)}, cursor, issues["totalCount"])
            if not cursor:
                return

    def fetch(self, number: int) -> Thread | None:
        node = self._issue(_ONE, number=number)
        return self._thread(node) if node else None

    def _identify(self, repository: Mapping[str, Any]) -> Identity:
        self._repo = repository["nameWithOwner"]
        return Identity(self._repo, repository["githubId"] and int(repository["githubId"]))

    def _thread(self, node: Mapping[str, Any]) -> Thread | None:
        """None if the issue is deleted before its longer lists have been read."""
        lists = {}
        for name in _LISTS:
            lists[name], cursor = _nodes(node[name]), _next(node[name], None)
            while cursor:
                if not (more := self._issue(_REST_OF[name], number=node["number"], after=cursor)):
                    return None
                lists[name] += _nodes(more[name])
                cursor = _next(more[name], cursor)
        issue = read_issue({**node, **lists}, self._repo)
        timeline = lists["timelineItems"]
        found = links(issue.key, timeline, node.get("duplicateOf"))
        return Thread(issue, len(lists["comments"]), found, label_events(timeline), digest_of(node))

    def _issue(self, query: str, **variables: object) -> Any:
        try:
            return self._ask(query, **variables).data["repository"]["issue"]
        except GitHubError as error:
            if not error.gone:
                raise
            return None

    def _ask(self, query: str, **variables: object) -> Reply:
        for new, old in self._edits.items():
            query = query.replace(new, old)
        try:
            reply = self._client.query(query, partial(self._variables, query, variables))
        except QueryError as error:
            unknown = next((field for field in _WITHOUT if field in query and field in str(error)), None)
            if not unknown:
                raise
            self._edits |= _WITHOUT[unknown]
            return self._ask(query, **variables)
        if not reply.data.get("repository"):
            raise GitHubError("GitHub knows no such repository", 404)
        return reply

    def _variables(self, query: str, own: Mapping[str, object], failures: int) -> dict[str, object]:
        # A first failure is more often chance than size. After that, asking for less is the only remedy.
        if failures > 1:
            self._size, self._good_pages = max(self._size // 3, 1), 0
        owner, name = self._repo.split("/")
        sizes = {"first": self._size, "nested": max(4 * self._size, 20)}
        return {"owner": owner, "name": name, **own, **{k: size for k, size in sizes.items() if f"${k}" in query}}


def _nodes(connection: Mapping[str, Any] | None) -> list[Any]:
    return [node for node in (connection or {}).get("nodes") or () if node]


def _next(connection: Mapping[str, Any] | None, cursor: str | None) -> str | None:
    if not connection or not connection["pageInfo"]["hasNextPage"]:
        return None
    if connection["pageInfo"]["endCursor"] in (None, cursor):
        raise QueryError("GraphQL promised another page, and gave no way to it")
    return str(connection["pageInfo"]["endCursor"])
