"""The loopback GitHub's REST API. Its pages are numbered, so they shift under edits."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote, urlencode

from tests.github import peers
from tests.github.tracker import Event, Remark, Ticket, Tracker, moment_of, stamp

Json = dict[str, Any]
_REPO = "/repos/{owner}/{repo}"
_ISSUE = _REPO + "/issues/{issue_number}"
_URL = "https://github.example/api"
_USER_LINKS = "avatar html followers following gists starred subscriptions organizations repos events received_events"


@dataclass
class Request:
    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]
    body: Any
    login: str | None = None


@dataclass
class Answer:
    status: int
    body: Any = None
    headers: dict[str, str] = field(default_factory=dict)


def refusal(status: int, message: str, **headers: str) -> Answer:
    return Answer(status, {"message": message}, {name.replace("_", "-"): value for name, value in headers.items()})


class RestApi:
    def __init__(self, tracker: Tracker, url: str) -> None:
        self.tracker, self.url = tracker, url
        self.page_size = 100
        self.checked_items: int | None = 3
        """How many items of each list are held to the OpenAPI description, which takes milliseconds for each."""
        self._routes: dict[tuple[str, str], Callable[..., Answer]] = {
            ("GET", f"{_REPO}/issues"): self._list,
            ("GET", _ISSUE): lambda _, ticket: Answer(200, self.issue(ticket)),
            ("GET", f"{_ISSUE}/comments"): lambda r, ticket: self._page(r, ticket.comments, _comment),
            ("GET", f"{_ISSUE}/events"): lambda r, t: self._page(r, [e for e in t.events if e.label], _event),
            ("POST", f"{_ISSUE}/labels"): self._label,
            ("DELETE", f"{_ISSUE}/labels/{{name}}"): self._unlabel,
            ("POST", f"{_ISSUE}/comments"): self._add_comment,
            ("PATCH", f"{_REPO}/issues/comments/{{comment_id}}"): self._change_comment,
            ("DELETE", f"{_REPO}/issues/comments/{{comment_id}}"): self._change_comment,
        }

    def answer(self, request: Request) -> Answer:
        tracker = self.tracker
        if request.path == "/user":
            is_app = not request.login or request.login.endswith("[bot]")
            return (
                refusal(403, "Resource not accessible by integration") if is_app else Answer(200, _user(request.login))
            )
        if moved := re.fullmatch(r"/repositories/1/issues/(\d+)", request.path):
            return Answer(200, self.issue(tracker.transferred[int(moved[1])], "other/tracker"))
        found = re.fullmatch(r"(?:/repos/([^/]+/[^/]+)|/repositories/\d+)(.*)", request.path)
        name, rest = ((found[1] or tracker.name).lower(), found[2]) if found else ("", "")
        if name in tracker.former_names and name != tracker.name.lower():
            target = f"{self.url}/repositories/{tracker.id}{rest}?{urlencode(request.query)}"
            return refusal(301 if request.method == "GET" else 307, "Moved Permanently", location=target)
        if name != tracker.name.lower():
            return refusal(404, "Not Found")
        if not rest:
            return Answer(200, {"id": tracker.id, "full_name": tracker.name, "private": False})
        for (method, template), handle in self._routes.items():
            pattern = re.sub(r"{\w+}", "([^/]+)", template.removeprefix(_REPO))
            if method == request.method and (parts := re.fullmatch(pattern, rest)):
                return self._checked(request, template, handle, list(parts.groups()))
        return refusal(404, "Not Found")

    def issue(self, ticket: Ticket, repo: str | None = None) -> Json:
        page = f"https://github.example/{repo or self.tracker.name}/{'pull' if ticket.is_pull else 'issues'}"
        pull = dict.fromkeys(("url", "html_url", "diff_url", "patch_url"), _URL)
        return {
            **_identified(ticket.number, "comments", "events", "labels", "repository"),
            **({"pull_request": pull} if ticket.is_pull else {}),
            "html_url": f"{page}/{ticket.number}",
            "number": ticket.number,
            "title": ticket.title,
            "body": ticket.body,
            "user": _user(ticket.author),
            "state": "closed" if ticket.closed_at else "open",
            "locked": ticket.locked,
            "labels": [_label(name) for name in ticket.labels],
            "comments": len(ticket.comments),
            "assignee": None,
            "milestone": None,
            **{name: stamp(getattr(ticket, name)) for name in ("created_at", "updated_at", "closed_at")},
        }

    def _checked(self, request: Request, template: str, handle: Callable[..., Answer], parts: list[Any]) -> Answer:
        if template.startswith(_ISSUE):
            number = int(parts[0])
            if number in self.tracker.transferred:
                return refusal(301, "Moved Permanently", location=f"{self.url}/repositories/1/issues/{number}")
            if number not in self.tracker.tickets:
                return refusal(410 if number in self.tracker.deleted else 404, "Gone")
            parts[0] = self.tracker.tickets[number]
        if request.body is not None and self.checked_items:
            peers.check_rest(request.method, template, None, request.body)
        answer = handle(request, *parts)
        if answer.status in (200, 201) and self.checked_items != 0:
            sample = answer.body[: self.checked_items] if isinstance(answer.body, list) else answer.body
            peers.check_rest(request.method, template, answer.status, sample)
        return answer

    def _page(self, request: Request, items: Sequence[Any], render: Callable[[Any], Json]) -> Answer:
        size, page = min(int(request.query.get("per_page", 30)), self.page_size), int(request.query.get("page", 1))
        path = re.sub(r"^/repos/[^/]+/[^/]+", f"/repositories/{self.tracker.id}", request.path)
        link = f'<{self.url}{path}?{urlencode(request.query | {"page": page + 1})}>; rel="next"'
        shown = [render(item) for item in items[(page - 1) * size : page * size]]
        return Answer(200, shown, {"link": link} if page * size < len(items) else {})

    def _list(self, request: Request) -> Answer:
        query = {"state": "open", "sort": "created", "direction": "desc"} | request.query
        # The stricter reading of `since`.
        since = moment_of(query.get("since"))
        found = [t for t in self.tracker.tickets.values() if t.updated_at > since]
        found = [t for t in found if query["state"] in ("all", "closed" if t.closed_at else "open")]
        found.sort(key=lambda t: (getattr(t, f"{query['sort']}_at"), t.number), reverse=query["direction"] == "desc")
        return self._page(request, found, self.issue)

    def _label(self, request: Request, ticket: Ticket) -> Answer:
        for name in request.body["labels"]:
            self.tracker.label(ticket.number, name, request.login)
        return Answer(200, [_label(name) for name in ticket.labels])

    def _unlabel(self, request: Request, ticket: Ticket, name: str) -> Answer:
        if unquote(name) not in ticket.labels:
            return refusal(404, "Label does not exist")
        self.tracker.unlabel(ticket.number, unquote(name), request.login)
        return Answer(200, [_label(name) for name in ticket.labels])

    def _add_comment(self, request: Request, ticket: Ticket) -> Answer:
        return Answer(201, _comment(self.tracker.comment(ticket.number, request.body["body"], request.login)))

    def _change_comment(self, request: Request, comment_id: str) -> Answer:
        for ticket in self.tracker.tickets.values():
            for remark in ticket.comments:
                if remark.id == int(comment_id) and request.method == "DELETE":
                    ticket.comments.remove(remark)
                    return Answer(204)
                if remark.id == int(comment_id):
                    remark.body = request.body["body"]
                    return Answer(200, _comment(remark))
        return refusal(404, "Not Found")


def _identified(number: int, *links: str) -> Json:
    return {"id": number, "node_id": f"N{number}", "url": _URL} | {f"{name}_url": _URL for name in links}


def _user(login: str | None) -> Json | None:
    if not login:
        return None
    kind = "Bot" if login.endswith("[bot]") else "User"
    return _identified(1, *_USER_LINKS.split()) | {"login": login, "type": kind, "gravatar_id": "", "site_admin": False}


def _label(name: str) -> Json:
    unset = dict.fromkeys(("description", "archived_at", "archived_by"))
    return _identified(1) | unset | {"name": name, "color": "ededed", "default": False}


def _comment(remark: Remark) -> Json:
    times = dict.fromkeys(("created_at", "updated_at"), stamp(remark.at))
    return _identified(remark.id, "html", "issue") | times | {"body": remark.body, "user": _user(remark.author)}


def _event(event: Event) -> Json:
    return (
        _identified(1)
        | dict.fromkeys(("commit_id", "commit_url", "performed_via_github_app"))
        | {"event": event.kind.removesuffix("Event").lower(), "actor": _user(event.actor or "ghost")}
        | {"created_at": stamp(event.at), "label": {"name": event.label, "color": "ededed"}}
    )
