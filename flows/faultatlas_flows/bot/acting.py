"""Looking at one issue on GitHub, and carrying out the decision."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache, cached_property
from time import sleep
from urllib.parse import quote

from faultatlas_flows.bot.advice import Advice, Adviser
from faultatlas_flows.bot.database import connect
from faultatlas_flows.bot.decision import decide, take_back
from faultatlas_flows.bot.events import Notice
from faultatlas_flows.bot.journal import Action, Journal
from faultatlas_flows.bot.options import BotSettings
from faultatlas_flows.bot.standing import Standing, label_events_in, own_comment_in, standing_of, took_effect
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.progress import Notify
from faultatlas_miner.records import Issue
from faultatlas_miner.sources.github.client import Client
from faultatlas_miner.sources.github.errors import GitHubError
from faultatlas_miner.sources.github.rest import fetch_issue
from faultatlas_miner.sources.github.threads import read_issue

_SECONDS_FOR_A_COMMENT_TO_LAND = 10
"""GitHub gives up on a request after this long, so a comment that is not there by then never will be."""


@dataclass(frozen=True)
class Look:
    repo: str
    number: int
    reason: str
    actions: Sequence[Action] = ()
    applied: bool = False
    class_id: str | None = None
    confidence: float = 0
    capped: bool = False
    """There is something to do, but not in this run."""

    def line(self) -> str:
        steps = ", ".join(f"{a.verb} {a.value}" if a.verb.endswith("label") else a.verb for a in self.actions)
        what = (steps if self.applied else f"would {steps}") if steps else "no change"
        return f"{self.repo}#{self.number}: {what} ({self.reason})"


class _UnansweredCommentError(GitHubError):
    """The comment may or may not be there."""


class Bot:
    """One run."""

    def __init__(self, workspace: Workspace, settings: BotSettings, notify: Notify) -> None:
        self.settings, self._workspace, self._notify = settings, workspace, notify
        self.run = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
        self.journal = Journal(connect(workspace.home))
        self.client = cache(lambda repo: Client.for_repo(repo, notify, workspace.settings.sync.max_wait))
        self._login = cache(lambda repo: self.client(repo).login())
        self._is_public = cache(self._ask_if_public)
        self._lock = workspace.lock("bot")
        self._touched: set[str] = set()
        self._next_write = 0.0

    @cached_property
    def adviser(self) -> Adviser:
        adviser = Adviser(self._workspace)
        if not adviser.classes:
            self._notify("There are no classes to match, so only kinds are labelled: run `sync`, then `classify`.")
        return adviser

    def look(self, notice: Notice) -> Look:
        """Bring one issue in line with what it says now. Calling it again, from any process, repeats nothing."""
        if not self.settings.enabled:
            return Look(notice.repo, notice.number, "the bot is switched off")
        with self._lock:
            try:
                return self._look(notice)
            except _UnansweredCommentError as error:
                self._notify(f"{error}; looking whether the comment arrived")
                sleep(_SECONDS_FOR_A_COMMENT_TO_LAND)
                return self._look(notice)

    def imagine(self, issue: Issue, standing: Standing) -> Look:
        """Decide on an issue as it is given, with no call to GitHub and no entry in the log."""
        advice = self.adviser.advise(issue, self.settings, lambda _: False)
        return _look_of(issue, advice, decide(advice, standing, self.settings), applied=False)

    def undo(self, repo: str, number: int) -> Look:
        """Take back all of the bot's that is still on the issue, and leave it alone from now on."""
        with self._lock:
            # The log holds the name of the time, and the repository may have been renamed since.
            row = fetch_issue(self.client(repo), self.client(repo).get(f"/repos/{repo}").data["full_name"], number)
            if row is None:
                return Look(repo, number, "deleted or transferred")
            issue = read_issue(row, repo)
            actions = take_back(self._standing(issue, with_comment=True))
            if self.settings.apply:
                self.journal.enter(self.run, repo, number, Action("leave"), "done", "undo")
                self._carry_out(repo, number, actions, "undo")
            return Look(repo, number, "undo", actions, self.settings.apply)

    def obstacle(self, issue: Issue, now: datetime | None) -> str | None:
        """Why the issue is none of the bot's business. An event is judged by its own time, however late it comes."""
        now = now or datetime.now(UTC).replace(tzinfo=None)
        if issue.created_at and now - issue.created_at > timedelta(days=self.settings.max_age_days):
            return f"older than {self.settings.max_age_days:g} days"
        if any(entry.verb == "leave" for entry in self.journal.of_issue(issue.repo or "", issue.number or 0)):
            return "left alone since an undo"
        return "closed" if issue.state == "closed" else None

    def _look(self, notice: Notice) -> Look:
        repo, number, settings = notice.repo, notice.number, self.settings
        row = fetch_issue(self.client(repo), repo, number)
        if row is None:
            # The same 404 means that the credentials cannot see the repository, and that must not pass in silence.
            self.client(repo).get(f"/repos/{repo}/issues", per_page=1)
            return Look(repo, number, "deleted or transferred")
        issue = read_issue(row, repo)
        if obstacle := "locked" if row.get("locked") else self.obstacle(issue, notice.happened_at):
            return Look(repo, number, obstacle)
        advice = self.adviser.advise(issue, settings, lambda other: self._is_public(repo, other))
        actions = decide(advice, self._standing(issue, settings.comment), settings)
        if actions and issue.key not in self._touched:
            if len(self._touched) >= settings.max_issues:
                return Look(repo, number, f"this run has had its {settings.max_issues} issues", capped=True)
            self._touched.add(issue.key)
        if settings.apply:
            self._carry_out(repo, number, actions, advice.reason)
        else:
            logged = {(e.verb, e.value) for e in self.journal.of_issue(repo, number) if e.state == "dry-run"}
            for action in (action for action in actions if action[:2] not in logged):
                self.journal.enter(self.run, repo, number, action, "dry-run", advice.reason)
        return _look_of(issue, advice, actions, settings.apply)

    def _standing(self, issue: Issue, with_comment: bool) -> Standing:
        repo, number = issue.repo or "", issue.number or 0
        client, path = self.client(repo), f"/repos/{repo}/issues/{number}"
        entries = self.journal.of_issue(repo, number)
        unanswered = [entry for entry in entries if entry.state == "started"]
        comments = list(client.items(f"{path}/comments")) if with_comment or unanswered else []
        comment = own_comment_in(comments, self._login(repo), entries) if comments else None
        for entry in unanswered:
            self.journal.settle(entry.id, "done" if took_effect(entry, issue.labels, comment) else "failed")
        events = label_events_in(list(client.items(f"{path}/events")))
        entries = self.journal.of_issue(repo, number)
        return standing_of(issue.labels, events, self.settings.prefix, entries, comment)

    def _carry_out(self, repo: str, number: int, actions: Sequence[Action], reason: str) -> None:
        for action in actions:
            sleep(max(self._next_write - time.monotonic(), 0))
            entry = self.journal.enter(self.run, repo, number, action, "started", reason)
            try:
                comment_id = _send(self.client(repo), f"/repos/{repo}/issues", number, action)
            except GitHubError as error:
                if error.status is None:
                    raise _UnansweredCommentError(str(error)) if action.verb == "comment" else error from None
                # A label that is already off is off by someone else's doing, which must not be logged as the bot's.
                self.journal.settle(entry, "failed")
                if not (error.gone and action.verb in ("remove-label", "edit-comment", "delete-comment")):
                    raise
            else:
                self.journal.settle(entry, "done", comment_id)
            finally:
                self._next_write = time.monotonic() + self.settings.write_interval

    def _ask_if_public(self, repo: str, other: str) -> bool:
        try:
            return self.client(repo).get(f"/repos/{other}").data.get("private") is False
        except GitHubError as error:
            if error.status is None:
                raise
            return False


def _look_of(issue: Issue, advice: Advice, actions: Sequence[Action], applied: bool) -> Look:
    return Look(
        issue.repo or "", issue.number or 0, advice.reason, actions, applied, advice.class_id, advice.confidence
    )


def _send(client: Client, issues: str, number: int, action: Action) -> int | None:
    """Returns a new comment's id. Labels are added and removed one by one, and never replaced as a list."""
    match action.verb:
        case "add-label":
            client.send("POST", f"{issues}/{number}/labels", {"labels": [action.value]})
        case "remove-label":
            client.send("DELETE", f"{issues}/{number}/labels/{quote(action.value, safe='')}")
        case "comment":
            reply = client.send("POST", f"{issues}/{number}/comments", {"body": action.value}, repeatable=False)
            return int(reply.data["id"])
        case "edit-comment":
            client.send("PATCH", f"{issues}/comments/{action.comment_id}", {"body": action.value})
        case "delete-comment":
            client.send("DELETE", f"{issues}/comments/{action.comment_id}")
    return None
