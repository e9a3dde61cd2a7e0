"""The bot's runs that end by themselves: one event, a poll, a replay and an undo."""

import os
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import takewhile
from pathlib import Path

from faultatlas_flows.bot.acting import Bot, Look
from faultatlas_flows.bot.events import Notice, issue_in, notice_of
from faultatlas_flows.bot.options import BotSettings
from faultatlas_flows.bot.standing import Standing, standing_of
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import FaultatlasError, UsageError
from faultatlas_miner.progress import Notify, quiet
from faultatlas_miner.records import Issue
from faultatlas_miner.sources.github.errors import GitHubError
from faultatlas_miner.sources.github.host import checked_repo
from faultatlas_miner.sources.github.threads import digest_of, read_issue
from faultatlas_miner.sources.rows import is_pull_request, normalise
from faultatlas_miner.store.issues import load_entries
from faultatlas_miner.store.syncs import load_label_events, load_latest_keys


def handle_event(workspace: Workspace, settings: BotSettings, notify: Notify = quiet) -> Look | None:
    """The event of a GitHub Actions job. None if it is not about an issue that was opened or edited."""
    if not (path := os.environ.get("GITHUB_EVENT_PATH")):
        raise UsageError("GITHUB_EVENT_PATH must name the event's JSON file, as it does in GitHub Actions")
    issue = issue_in(Path(path).read_bytes(), os.environ.get("GITHUB_EVENT_NAME") or None)
    if issue is None:
        return None
    bot, notice = Bot(workspace, settings, notify), notice_of(issue)
    if bot.client(notice.repo).credentials or not settings.enabled:
        return bot.look(notice)
    # With no credentials, the event's own copy of the issue is enough to try the bot out.
    if obstacle := bot.obstacle(issue, notice.happened_at):
        return Look(notice.repo, notice.number, obstacle)
    return bot.imagine(issue, standing_of(issue.labels, [], settings.prefix))


def poll(workspace: Workspace, repos: Sequence[str], settings: BotSettings, notify: Notify = quiet) -> Iterator[Look]:
    """Look at each recent open issue that is new or edited since the last poll. It needs no sync before it.

    What fails does not stop the rest. It is raised at the end, and tried again by the next poll.
    """
    if not settings.enabled:
        notify("The bot is switched off.")
        return
    bot = Bot(workspace, settings, notify)
    problems: dict[str, GitHubError] = {}
    for repo in [checked_repo(repo) for repo in repos]:
        try:
            issues = _recent(bot, repo)
        except GitHubError as error:
            issues = []
            problems[repo] = error
        for issue in issues:
            # The first classes are a reason to look again. Later ones are not, or labels would come and go.
            digest = digest_of(issue.title, issue.body, settings, bot.adviser.classes > 0)
            if bot.journal.has_looked(issue.key, digest):
                continue
            try:
                yield (look := bot.look(Notice(issue.repo or repo, issue.number or 0)))
            except GitHubError as error:
                problems[issue.key] = error
                # An outage or a missing permission would be the same for every issue.
                if error.status in (None, 401, 403):
                    break
                continue
            if look.capped:
                break
            bot.journal.note_look(issue.key, digest)
    if problems:
        message = "; ".join(f"{where}: {error}" for where, error in list(problems.items())[:3])
        statuses = [error.status for error in problems.values()]
        raise GitHubError(message, None if None in statuses else statuses[0])


def replay(
    workspace: Workspace, repos: Sequence[str], settings: BotSettings, limit: int, notify: Notify = quiet
) -> Iterator[Look]:
    """What the bot would do with the latest stored issues if each had just been opened."""
    with workspace.store.read() as connection:
        keys = load_latest_keys(connection, [checked_repo(repo).lower() for repo in repos], limit)
        issues = {entry.issue.key: entry.issue for entry in load_entries(connection, keys)}
        events = load_label_events(connection, keys)
    if not keys:
        raise FaultatlasError(f"no issues{' of ' + ', '.join(repos) if repos else ''} are stored; sync or import some")
    bot = Bot(workspace, settings, notify)
    for key in reversed(keys):
        refused = standing_of(issues[key].labels, events[key], settings.prefix).refused_labels
        yield bot.imagine(issues[key], Standing(refused_labels=refused))


def undo(
    workspace: Workspace, issues: Sequence[str], run: str | None, settings: BotSettings, notify: Notify = quiet
) -> Iterator[Look]:
    """Undo the named issues, or those that a run wrote to: by default, the last run that did."""
    bot = Bot(workspace, settings, notify)
    targets = list(map(_named, issues))
    if run or not issues:
        entries = bot.journal.of_run(run or bot.journal.last_run() or "")
        if not (written := [(entry.repo, entry.number) for entry in entries if entry.state != "dry-run"]):
            raise FaultatlasError(f"the log shows no writes{f' by run {run}' if run else ''}; see `faultatlas bot log`")
        targets += written
    for repo, number in dict.fromkeys(targets):
        yield bot.undo(repo, number)


def _recent(bot: Bot, repo: str) -> list[Issue]:
    """Oldest first, so that a cap starves none."""
    oldest = datetime.now(UTC).replace(tzinfo=None) - timedelta(days=bot.settings.max_age_days)
    client = bot.client(repo)
    name = client.get(f"/repos/{repo}").data["full_name"]
    rows = client.items(f"/repos/{name}/issues", state="open", sort="created", direction="desc")
    issues = (read_issue(row, name) for row in rows if not is_pull_request(normalise(row)))
    return list(takewhile(lambda issue: issue.created_at and issue.created_at >= oldest, issues))[::-1]


def _named(name: str) -> tuple[str, int]:
    if not (found := re.fullmatch(r"(.+)#(\d{1,15})", name)):
        raise UsageError(f"an issue is named OWNER/REPO#NUMBER, not {name!r}")
    return checked_repo(found[1]), int(found[2])
