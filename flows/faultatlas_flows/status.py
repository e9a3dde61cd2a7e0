"""How a workspace stands: freshness, counts and the last errors."""

from contextlib import closing
from typing import Any

from faultatlas_flows.bot.database import connect
from faultatlas_flows.bot.inbox import Inbox
from faultatlas_flows.sources import configured_sources
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.store import jobs, overview
from faultatlas_miner.store.runs import status_counts

_ERRORS_SHOWN = 5


def status(workspace: Workspace) -> dict[str, Any]:
    """It calls nobody, so it answers when GitHub or Prefect is what is wrong."""
    with workspace.store.read() as connection:
        totals, repositories = overview.totals(connection), overview.repositories(connection)
        statuses = status_counts(connection)
        entries, failures = jobs.latest_entries(connection), jobs.latest_failures(connection, _ERRORS_SHOWN)
    synced = {row["repo"].lower() for row in repositories}
    repositories += [
        {"repo": repo, "issues": 0, "synced_at": None, "problem": None}
        for repo in configured_sources(workspace).repos
        if repo.lower() not in synced
    ]
    running = list(entries)[-1] if entries and workspace.is_busy_with("job") else None
    with closing(connect(workspace.home)) as connection_to_bot:
        deliveries = Inbox(connection_to_bot).counts()
    pages = sorted(workspace.reports.glob("*/index.html"), key=lambda page: page.stat().st_mtime)
    return {
        "home": str(workspace.home),
        "serving": workspace.is_busy_with("serve"),
        **totals,
        "statuses": statuses,
        "repositories": repositories,
        "jobs": [
            {"job": name, "started_at": entry.started_at, "outcome": _outcome(entry, name == running)}
            for name, entry in entries.items()
        ],
        "deliveries": deliveries,
        "report": str(pages[-1]) if pages else None,
        "errors": [
            {"job": entry.job, "at": entry.ended_at, "problem": problem}
            for entry in failures
            for problem in entry.problems[:_ERRORS_SHOWN]
        ][:_ERRORS_SHOWN],
    }


def _outcome(entry: jobs.JobEntry, may_be_running: bool) -> str:
    if entry.ended_at is None:
        return "running" if may_be_running else "interrupted"
    return "failed" if entry.problems else "ok"
