"""A GitHub on loopback, laid out like an Enterprise server, with faults on demand."""

import json
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self
from urllib.parse import parse_qsl, urlsplit

from tests.github import graphql_api
from tests.github.rest_api import Answer, Request, RestApi, refusal
from tests.github.tracker import Tracker

TOKEN = "token-of-the-labeller"
ACTIONS_TOKEN = "token-of-a-workflow"
HANG_UP = Answer(0)
"""Close the connection without a word."""

Interceptor = Callable[[Request], Answer | None]


class GitHub:
    def __init__(self, repo: str = "acme/paddle", graphql: bool = True) -> None:
        self.tracker, self.graphql = Tracker(repo), graphql
        self.logins = {TOKEN: "labeller", ACTIONS_TOKEN: "github-actions[bot]"}
        self.requests: list[Request] = []
        self.intercept: Interceptor = lambda _: None
        """Sees each request first. It may change the tracker, and may answer in the server's place."""
        self.errors: list[Exception] = []
        """Of the server's own, such as an answer that the published schemas do not allow."""
        self.lock = threading.RLock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.github = self
        self._http.handle_error = lambda *_: None
        self.url = f"http://127.0.0.1:{self._http.server_port}/api/v3"
        self.rest = RestApi(self.tracker, self.url)

    def __enter__(self) -> Self:
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._http.shutdown()
        self._http.server_close()
        assert not self.errors, self.errors[0]

    @property
    def writes(self) -> list[tuple[str, str]]:
        return [(r.method, r.path) for r in self.requests if r.method != "GET" and r.path != "/api/graphql"]

    def at_request(self, number: int, interceptor: Interceptor) -> None:
        """Intercept one request, counted from 1 from now on."""
        wanted, before = len(self.requests) + number, self.intercept
        self.intercept = lambda request: interceptor(request) if len(self.requests) == wanted else before(request)

    def answer(self, request: Request) -> Answer:
        """What the server says when nothing intercepts."""
        if "authorization" in request.headers and not request.login:
            return refusal(401, "Bad credentials")
        if request.method != "GET" and not request.login:
            return refusal(401, "Requires authentication")
        with self.lock:
            if request.path == "/api/graphql" and self.graphql:
                return Answer(200, graphql_api.answer(self.tracker, request.body["query"], request.body["variables"]))
            return self.rest.answer(request)

    def serve(self, request: Request) -> Answer:
        request.login = self.logins.get(request.headers.get("authorization", "").removeprefix("Bearer "))
        self.requests.append(request)
        try:
            assert request.headers["user-agent"] and request.headers["x-github-api-version"]
            answer = self.intercept(request) or self.answer(request)
        except Exception as error:
            self.errors.append(error)
            return refusal(400, repr(error))
        quota = {"remaining": str(max(5000 - len(self.requests), 1)), "reset": str(int(time.time()) + 3600)}
        return Answer(answer.status, answer.body, {f"x-ratelimit-{k}": v for k, v in quota.items()} | answer.headers)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle_any(self) -> None:
        url, raw = urlsplit(self.path), self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        path, query = url.path.removeprefix("/api/v3"), dict(parse_qsl(url.query))
        answer = self.server.github.serve(Request(self.command, path, query, headers, json.loads(raw or "null")))
        if not answer.status:
            self.close_connection = True
            return
        body = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        body = b"" if answer.status == 204 else body
        with suppress(ConnectionError):
            self.send_response(answer.status)
            for name, value in (
                {"content-type": "application/json", "content-length": len(body)} | answer.headers
            ).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST = do_PATCH = do_DELETE = handle_any

    def log_message(self, *_: object) -> None:
        pass
