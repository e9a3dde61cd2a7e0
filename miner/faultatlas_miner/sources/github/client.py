"""Calling GitHub, for the sync and the bot alike. Requests go one at a time, and only to the configured host."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from itertools import count
from time import sleep
from typing import Any, Self
from urllib.parse import urlencode, urljoin, urlsplit

import requests

from faultatlas_miner.parse.redaction import redact
from faultatlas_miner.progress import Notify
from faultatlas_miner.sources.github import limits
from faultatlas_miner.sources.github.auth import App, Credentials, credentials_for
from faultatlas_miner.sources.github.errors import GitHubError, QueryError
from faultatlas_miner.sources.github.host import Host, checked_repo, origin_of

ATTEMPTS = 6
TIMEOUT_SECONDS = (10.0, 30.0)
"""To connect, and between bytes. GitHub itself gives up on a query after 10 s."""

_MOST_REDIRECTS = 4
_API_VERSION = "2022-11-28"
_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": _API_VERSION}
_SECONDS_BETWEEN_WRITES = 1
# What a token may not see, such as a private pull request that closed a public issue, comes as null with an error.
_HIDDEN = ("NOT_FOUND", "FORBIDDEN")
_MAY_BE_HIDDEN = {"closer", "duplicateOf", "canonical", "duplicate", "author", "actor"}


@dataclass(frozen=True)
class Reply:
    data: Any
    next_page: str | None
    redirected: bool
    server_time: float


class _AgainError(Exception):
    """An attempt that may go better later. `limited` is set when a rate limit refused it."""

    def __init__(self, error: GitHubError, wait: float | None = None, limited: bool = False) -> None:
        self.error, self.wait, self.limited = error, wait, limited


class Client:
    def __init__(self, host: Host, credentials: Credentials | None, notify: Notify, max_wait: float) -> None:
        """`notify` is told of each pause. A rate limit that lasts longer than `max_wait` seconds is an error."""
        self.host, self.credentials, self.notify, self._max_wait = host, credentials, notify, max_wait
        self.requests = 0
        self.quota: limits.Quota | None = None
        """That of the API that was called last."""
        self._quotas: dict[bool, limits.Quota | None] = {}
        self._session = requests.Session()
        self._session.headers.update(_HEADERS | {"User-Agent": f"faultatlas/{version('faultatlas')}"})
        # With no `auth`, requests would put a password from ~/.netrc in the token's place.
        self._session.auth = lambda request: request

    @classmethod
    def for_repo(cls, repo: str, notify: Notify, max_wait: float) -> Self:
        return cls(Host.from_environment(), credentials_for(checked_repo(repo)), notify, max_wait)

    def get(self, path: str, **parameters: object) -> Reply:
        """`path` may also be a reply's `next_page`."""
        return self.send("GET", f"{path}?{urlencode(parameters)}" if parameters else path)

    def items(self, path: str, **parameters: object) -> Iterator[Any]:
        reply = self.get(path, per_page=100, **parameters)
        followed = set()
        while True:
            yield from filter(None, reply.data)
            if not reply.next_page:
                return
            if reply.next_page in followed:
                raise GitHubError(f"the pages of {path} go round in a circle")
            followed.add(reply.next_page)
            reply = self.get(reply.next_page)

    def send(self, method: str, path: str, body: object = None, *, repeatable: bool = True) -> Reply:
        """A request that is not `repeatable` is sent again only when it is known to have had no effect."""
        url = self._url(path)
        least_pause = 0 if method == "GET" else _SECONDS_BETWEEN_WRITES
        return self._persist(lambda _: self._attempt(method, url, body, self._token())[0], repeatable, least_pause)

    def query(self, text: str, variables: Callable[[int], Mapping[str, object]]) -> Reply:
        """`variables` is given the number of failures so far, so that it can ask for less."""

        def attempt(failures: int) -> Reply:
            body = {"query": text, "variables": variables(failures)}
            reply, response = self._attempt("POST", self.host.graphql_url, body, self._token())
            return Reply(self._data_of(reply.data, response), None, reply.redirected, reply.server_time)

        return self._persist(attempt, repeatable=True)

    def login(self) -> str | None:
        """Who the credentials stand for. An installation's token, such as that of Actions, cannot ask."""
        if isinstance(self.credentials, App):
            return f"{self._exchange('GET', '/app', self.credentials.jwt())['slug']}[bot]"
        try:
            return str(self.get("/user").data["login"])
        except GitHubError as error:
            if error.status not in (401, 403, 404):
                raise
            return None

    def _url(self, path: str) -> str:
        if path.startswith("/"):
            return self.host.api_url + path
        # Only a link's path is used: behind a proxy it can name an inner host, and the token must not follow it.
        link, own = urlsplit(path), urlsplit(self.host.api_url)
        return link._replace(scheme=own.scheme, netloc=own.netloc).geturl()

    def _token(self) -> str | None:
        return self.credentials.token(self._exchange) if self.credentials else None

    def _exchange(self, method: str, path: str, jwt: str) -> Any:
        return self._persist(lambda _: self._attempt(method, self._url(path), None, jwt)[0], True, renew=False).data

    def _persist(
        self, attempt: Callable[[int], Reply], repeatable: bool, least_pause: float = 0, renew: bool = True
    ) -> Reply:
        failures = refusals = 0
        while True:
            try:
                return attempt(failures)
            except GitHubError as error:
                if not (error.status == 401 and renew and self.credentials and self.credentials.renew()):
                    raise
                renew = False
            except _AgainError as again:
                refusals, failures = refusals + again.limited, failures + (not again.limited)
                if max(refusals, failures) >= ATTEMPTS or not (repeatable or again.limited):
                    raise again.error from None
                backoff = 30 * 2.0**refusals if again.limited else 2.0**failures / 4
                self._pause(again.error, max(backoff if again.wait is None else again.wait, least_pause))

    def _pause(self, cause: GitHubError, seconds: float) -> None:
        # The short pauses between retries are not what `max_wait` is about.
        if seconds > max(self._max_wait, 2**ATTEMPTS / 8):
            until = time.strftime("%H:%M UTC", time.gmtime(time.time() + seconds + 59))
            more = "" if self.credentials else ", or set GITHUB_TOKEN for a larger quota"
            raise GitHubError(f"{cause}; try again after {until}{more}")
        self.notify(f"{cause}; trying again in {round(seconds, 1):g} s")
        sleep(seconds)

    def _attempt(self, method: str, url: str, body: object, token: str | None) -> tuple[Reply, requests.Response]:
        is_graphql = url == self.host.graphql_url
        quota = self._quotas.pop(is_graphql, None)
        if quota and not quota.remaining and quota.resets_at > time.time():
            self._pause(GitHubError("the rate limit is used up"), quota.resets_at - time.time())
        response, redirected = self._follow(method, url, body, token)
        self.quota = limits.Quota.of(response)
        if response.status_code >= 300:
            raise self._refusal(method, url, response, token)
        try:
            data = response.json() if response.status_code != 204 else None
        except ValueError:
            raise _AgainError(GitHubError(f"{url} did not answer in JSON; check GITHUB_API_URL")) from None
        self._quotas[is_graphql] = self.quota
        link = response.links.get("next", {}).get("url")
        return Reply(data, link and urljoin(response.url, link), redirected, limits.server_time(response)), response

    def _follow(self, method: str, url: str, body: object, token: str | None) -> tuple[requests.Response, bool]:
        """Redirects are followed here, because requests would turn a write into a GET that seems to succeed."""
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        for redirects in count():
            self.requests += 1
            try:
                response = self._session.request(
                    method, url, json=body, headers=headers, timeout=TIMEOUT_SECONDS, allow_redirects=False
                )
            except requests.exceptions.SSLError as error:
                raise _AgainError(GitHubError(f"no secure connection to {urlsplit(url).netloc}: {error}")) from None
            except requests.RequestException as error:
                what = "timed out" if isinstance(error, requests.Timeout) else "failed"
                raise _AgainError(GitHubError(f"the connection to {urlsplit(url).netloc} {what}")) from None
            if not response.is_redirect:
                break
            target = urljoin(url, response.headers["location"])
            if origin_of(target) != origin_of(url) or redirects == _MOST_REDIRECTS:
                where = "in a circle" if origin_of(target) == origin_of(url) else "to another host"
                raise GitHubError(f"{url} redirects {where}, which is not followed")
            url = target
        return response, redirects > 0

    def _refusal(self, method: str, url: str, response: requests.Response, token: str | None) -> Exception:
        status = response.status_code
        if limits.is_limited(response):
            return self._limited(response)
        try:
            said = _quoted(response.json()["message"], token)
        except (ValueError, TypeError, KeyError):
            said = response.reason
        message = f"GitHub answered {status} ({said}) to {method} {urlsplit(url).path}"
        if status == 408 or (status >= 500 and status != 501):
            return _AgainError(GitHubError(message), limits.retry_after(response))
        if status in (400, 410) and "version" in said.lower():
            # Without its status, since the same ones mean a deleted issue or an expired cursor.
            return GitHubError(f"{message}; faultatlas needs version {_API_VERSION} of the API")
        return GitHubError(f"{message}; check the credentials" if status == 401 else message, status)

    def _limited(self, response: requests.Response) -> _AgainError:
        self._quotas.clear()
        return _AgainError(GitHubError("GitHub's rate limit was reached"), limits.limit_wait(response), limited=True)

    def _data_of(self, answer: Any, response: requests.Response) -> Any:
        """GraphQL reports most failures inside a 200."""
        answer = answer if isinstance(answer, dict) else {}
        data = answer.get("data")
        errors = [error for error in answer.get("errors") or () if not _is_hidden(error)]
        if data and not errors:
            return data
        first = errors[0] if errors else {"message": answer.get("message", "no data")}
        said = _quoted(first.get("message"), self._token())
        if "rate limit" in said.lower() or any(str(e.get("type")).startswith("RATE_LIMIT") for e in errors):
            raise self._limited(response)
        if first.get("type") in _HIDDEN and len(first.get("path") or ()) <= 2:
            raise GitHubError(f"GitHub answered: {said}", 404 if first["type"] == "NOT_FOUND" else 403)
        error = QueryError(f"GraphQL failed: {said}")
        # A field that the server lacks or a cursor that it refuses will be no better next time.
        if any(words in said.lower() for words in ("exist on type", "cannot query field", "cursor")):
            raise error
        raise _AgainError(error)


def _is_hidden(error: Mapping[str, Any]) -> bool:
    return error.get("type") in _HIDDEN and not _MAY_BE_HIDDEN.isdisjoint(error.get("path") or ())


def _quoted(message: object, token: str | None) -> str:
    """A server's words, which might repeat the request's headers."""
    text = str(message).replace(token, "***") if token else str(message)
    return " ".join(redact(text).split())[:200]
