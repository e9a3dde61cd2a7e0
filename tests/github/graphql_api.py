"""The loopback GitHub's GraphQL: queries are validated against, and executed on, GitHub's published schema."""

import base64
import json
from bisect import bisect_right
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache
from typing import Any

from graphql import GraphQLError, execute_sync, parse, validate

from tests.github import peers
from tests.github.tracker import Event, Ticket, Tracker, moment_of, stamp

Node = dict[str, Any]
LOSSY_PAGE = 50
"""From this many issues on, a page loses its timelines without a word, as GitHub's were seen to."""


def answer(tracker: Tracker, query: str, variables: Node) -> Node:
    document, errors = _prepared(query)
    if errors:
        return {"errors": [error.formatted for error in errors]}
    root = {"repository": lambda _, owner, name, **__: _repository(tracker, f"{owner}/{name}")}
    result = execute_sync(peers.graphql_schema(), document, root, variable_values=variables).formatted
    for error in result.get("errors", ()):
        error.update(error.pop("extensions", {}))
    return dict(result)


@cache
def _prepared(query: str) -> Any:
    document = parse(query)
    return document, validate(peers.graphql_schema(), document)


def _not_found(what: str) -> GraphQLError:
    return GraphQLError(f"Could not resolve to {what}.", extensions={"type": "NOT_FOUND"})


def _repository(tracker: Tracker, name: str) -> Node:
    if name.lower() not in {tracker.name.lower(), *tracker.former_names}:
        raise _not_found(f"a Repository with the name '{name}'")

    def issues(_: object, first: int | None = None, after: str | None = None, **options: Any) -> Node:
        since = moment_of((options.get("filterBy") or {}).get("since"))
        order = options.get("orderBy") or {"field": "CREATED_AT", "direction": "ASC"}
        time, sign = order["field"].lower(), 1 if order["direction"] == "ASC" else -1
        found = sorted(
            [sign * (getattr(t, time) - datetime.min).total_seconds(), sign * t.number]
            for t in tracker.issues
            if t.updated_at >= since
        )
        return _connection(
            found,
            found.__getitem__,
            lambda pair: _issue(tracker, tracker.tickets[abs(pair[1])], lossy=(first or 0) >= LOSSY_PAGE),
            first,
            after,
        )

    def issue(_: object, number: int) -> Node:
        if number not in tracker.tickets:
            raise _not_found(f"an Issue with the number of {number}")
        return _issue(tracker, tracker.tickets[number])

    return {
        "nameWithOwner": tracker.name,
        "databaseId": tracker.id,
        "fullDatabaseId": str(tracker.id),
        "issues": issues,
        "issue": issue,
    }


def _connection(
    items: Sequence[Any], key: Callable[[int], Any], node: Callable[[Any], Node], first: int | None, after: str | None
) -> Node:
    """A cursor holds its item's place in the order, and not a count, as GitHub's do."""
    if not first or not 1 <= first <= 100:
        raise GraphQLError("`first` must be from 1 to 100", extensions={"type": "EXCESSIVE_PAGINATION"})
    try:
        start = bisect_right(range(len(items)), json.loads(base64.b64decode(after)), key=key) if after else 0
    except ValueError:
        raise GraphQLError(f"`{after}` does not appear to be a valid cursor.") from None
    end = min(start + first, len(items))
    cursor = base64.b64encode(json.dumps(key(end - 1)).encode()).decode() if end > start else None
    return {
        "totalCount": len(items),
        "pageInfo": {"hasNextPage": end < len(items), "endCursor": cursor},
        "nodes": [node(item) for item in items[start:end]],
    }


def _listing(items: Sequence[Any], node: Callable[[Any], Node]) -> Callable[..., Node]:
    return lambda _, first=None, after=None, **__: _connection(items, int, node, first, after)


def _actor(login: str | None) -> Node | None:
    name = login and login.removesuffix("[bot]")
    return {"__typename": "User" if name == login else "Bot", "login": name} if login else None


def _reference(tracker: Tracker, number: int | None) -> Node | None:
    if number is None:
        return None
    kind = "PullRequest" if number in tracker.tickets and tracker.tickets[number].is_pull else "Issue"
    return {"__typename": kind, "number": number, "repository": {"nameWithOwner": tracker.name}}


def _event(tracker: Tracker, ticket: Ticket, event: Event) -> Node:
    other = _reference(tracker, event.other)
    by_pull = other and other["__typename"] == "PullRequest"
    return {
        "__typename": event.kind,
        "createdAt": stamp(event.at),
        "actor": _actor(event.actor),
        "label": {"name": event.label},
        "closer": other if by_pull else None,
        "duplicateOf": None if by_pull else other,
        # Swapped, as GitHub's were seen to be.
        "canonical": _reference(tracker, ticket.number),
        "duplicate": other,
    }


def _issue(tracker: Tracker, ticket: Ticket, lossy: bool = False) -> Node:
    return {
        "number": ticket.number,
        "title": ticket.title,
        "body": ticket.body or "",
        "state": "CLOSED" if ticket.closed_at else "OPEN",
        "url": f"https://github.example/{tracker.name}/issues/{ticket.number}",
        "createdAt": stamp(ticket.created_at),
        "updatedAt": stamp(ticket.updated_at),
        "closedAt": stamp(ticket.closed_at),
        "author": _actor(ticket.author),
        "duplicateOf": _reference(tracker, ticket.duplicate_of),
        "labels": _listing(ticket.labels, lambda name: {"name": name}),
        "comments": _listing(
            ticket.comments, lambda c: {"body": c.body, "author": _actor(c.author), "createdAt": stamp(c.at)}
        ),
        "timelineItems": _listing([] if lossy else ticket.events, lambda event: _event(tracker, ticket, event)),
    }
