"""Bringing the store's copy of one repository up to date."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from faultatlas_miner.errors import FaultatlasError, UsageError
from faultatlas_miner.sources.github.census import Census, Walker, remove_if_gone
from faultatlas_miner.sources.github.client import Client
from faultatlas_miner.sources.github.errors import GitHubError, QueryError
from faultatlas_miner.sources.github.graphql import PAGE_SIZE, GraphQLWalker
from faultatlas_miner.sources.github.mirror import Mirror
from faultatlas_miner.sources.github.rest import RestWalker, fetch_comments
from faultatlas_miner.store.syncs import Position

_NO_GRAPHQL = (404, 405, 410, 501)
_NOT_BY_GRAPHQL = (400, 403)
_MOST_PASSES = 3


class Status(NamedTuple):
    repo: str
    stage: str
    done: int
    total: int | None
    quota: int | None


@dataclass(frozen=True)
class Outcome:
    repo: str
    issues: int
    """Of this repository, now in the store."""
    new: int
    changed: int
    removed: int
    requests: int
    quota: int | None
    renamed_from: str | None
    problem: str | None
    """Why the sync is partial."""
    transient: bool = False
    """The problem is an outage or a rate limit, and no refusal."""

    @property
    def failure(self) -> str:
        return f"the sync of {self.repo} {'is partial' if self.issues else 'failed'}: {self.problem}"


class Sync:
    def __init__(self, client: Client, mirror: Mirror, repo: str, watch: Callable[[Status], None]) -> None:
        self._client, self._mirror, self._asked, self._watch = client, mirror, repo, watch
        self._answered = False

    def run(self, reconcile: bool) -> Outcome:
        """What goes wrong at GitHub is recorded and returned, not raised: the pages before it are stored."""
        mirror, problem, transient = self._mirror, None, False
        try:
            self._by_best_api(reconcile)
        except UsageError:
            raise
        except FaultatlasError as error:
            problem, transient = str(error), isinstance(error, GitHubError) and error.status is None
            if isinstance(error, GitHubError) and error.status == 404 and not self._answered:
                who = "these credentials cannot read it" if self._client.credentials else "it needs a GITHUB_TOKEN"
                problem = f"there is no such repository at {self._client.host.api_url}, or {who}"
        mirror.finish(problem)
        counts = (len(mirror.known), len(mirror.new), len(mirror.changed), mirror.removed, self._client.requests)
        return Outcome(self._repo, *counts, self._quota, mirror.renamed_from, problem, transient)

    @property
    def _repo(self) -> str:
        return self._mirror.state.repo if self._mirror.state else self._asked

    @property
    def _quota(self) -> int | None:
        return self._client.quota.remaining if self._client.quota else None

    def _by_best_api(self, reconcile: bool) -> None:
        broken = None
        if self._client.credentials:
            try:
                return self._by(GraphQLWalker(self._client, self._repo, self._mirror.has), reconcile)
            except QueryError as error:
                # One issue that GraphQL chokes on must not hold up all later ones.
                self._client.notify(f"{error}; going on by REST")
                broken = error
            except GitHubError as error:
                if self._answered or error.status not in (*_NO_GRAPHQL, *_NOT_BY_GRAPHQL):
                    raise
                if error.status in _NOT_BY_GRAPHQL:
                    self._client.notify(f"{error}; trying REST, which gives no links or label events")
        self._by(RestWalker(self._client, self._repo), reconcile)
        if broken:
            raise GitHubError(f"{broken}; issues and comments came by REST, but links and label events are missing")
        return None

    def _by(self, walker: Walker, reconcile: bool) -> None:
        mirror = self._mirror
        if not mirror.state:
            # A name that is new here may be the old or the new name of a repository that is not.
            mirror.identify(walker.identity())
        if reconcile:
            mirror.rewind(walker.api)
        start = mirror.start(walker.api)
        try:
            total = self._walk(walker, start)
        except GitHubError as error:
            if not (start.cursor and error.refuses_cursor):
                raise
            # A cursor is not promised to last, but the time of the last stored change does.
            total = self._walk(walker, replace(start, since=start.newest, cursor=None))
        Census(self._client, mirror, walker, lambda done: self._show("counting", done, total)).take_if_due(total)
        self._fetch_comments()

    def _walk(self, walker: Walker, position: Position) -> int | None:
        """Returns how many issues GitHub says that there are."""
        total = None
        for _ in range(_MOST_PASSES):
            # What an interrupted walk changed is not known.
            changes = int(position.cursor is not None)
            for page in walker.pages(position):
                self._answered = True
                self._mirror.identify(page.identity)
                changes += self._mirror.save(page.threads, (walker.api, page.position))
                position, total = page.position, page.total
                self._show("issues", len(self._mirror.known), total)
            if not position.recheck:
                break
            if not changes:
                self._mirror.save([], (walker.api, replace(position, recheck=None)))
                break
            position = replace(position, since=position.recheck)
        return total

    def _fetch_comments(self) -> None:
        """Those that REST left for later, the latest issues first: they matter most if the quota runs out."""
        known = self._mirror.known
        due = [key for key in known if known[key].comments_due]
        due.sort(key=lambda key: known[key].updated_at or datetime.min)
        due.reverse()
        for start in range(0, len(due), PAGE_SIZE):
            done = []
            try:
                for issue in self._mirror.load(due[start : start + PAGE_SIZE]):
                    try:
                        done.append(replace(issue, comments=fetch_comments(self._client, issue)))
                    except GitHubError as error:
                        if not (error.gone and remove_if_gone(self._client, self._mirror, issue.number or 0)):
                            raise
                    self._show("comments", start + len(done), len(due))
            finally:
                self._mirror.save_comments(done)

    def _show(self, stage: str, done: int, total: int | None) -> None:
        self._watch(Status(self._repo, stage, done, total, self._quota))
