"""`faultatlas status` and `doctor`"""

from datetime import UTC, datetime
from typing import Any

import typer

from faultatlas_flows.cli import arguments
from faultatlas_flows.cli.console import print_json
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import FaultatlasError
from faultatlas_miner.text import printable, tally_of

app = typer.Typer()


@app.command()
def status(as_json: arguments.AsJson = False) -> None:
    """Show how fresh the workspace is, what it holds, and the last errors."""
    from faultatlas_flows.status import status as find_status

    found = find_status(Workspace.from_environment())
    if as_json:
        print_json(found)
        return
    for label, lines in _sections(found).items():
        for index, line in enumerate(lines):
            print(f"{'' if index else label:<11}{printable(' '.join(line.split()))}")


def _sections(found: dict[str, Any]) -> dict[str, list[str]]:
    waiting = f"; {found['unclassified']:,} not classified yet" if found["unclassified"] else ""
    newest = f", the newest from {_ago(found['newest_issue_at'])}" if found["newest_issue_at"] else ""
    statuses, deliveries = tally_of(found["statuses"], ""), tally_of(found["deliveries"], "")
    return {
        "Workspace": [found["home"]],
        "Schedules": ["being served" if found["serving"] else "not being served: `faultatlas serve` does that"],
        "Synced": [
            f"{row['repo']}: {row['issues']:,} issues, "
            + (f"last whole {_ago(row['synced_at'])}" if row["synced_at"] else "never whole")
            + (f"; the latest sync is partial: {row['problem']}" if row["problem"] else "")
            for row in found["repositories"]
        ],
        "Issues": [f"{found['issues']:,} with {found['failures']:,} failures{newest}{waiting}"],
        "Classes": [f"{found['classes']:,}: {statuses}" if statuses else "none"],
        "Repros": [f"{found['runs']:,} runs, the latest {_ago(found['last_run_at'])}" if found["runs"] else "no runs"],
        "Webhooks": [deliveries] if deliveries else [],
        "Report": [found["report"] or "none yet"],
        "Jobs": [f"{row['job']}: {row['outcome']}, started {_ago(row['started_at'])}" for row in found["jobs"]],
        "Errors": [f"{_ago(row['at'])}, {row['job']}: {row['problem']}" for row in found["errors"]] or ["none"],
    }


def _ago(moment: datetime) -> str:
    minutes = max(int((datetime.now(UTC) - moment.replace(tzinfo=UTC)).total_seconds()) // 60, 0)
    if minutes < 120:
        return f"{minutes} min ago"
    return f"{minutes // 60} h ago" if minutes < 48 * 60 else f"{minutes // (24 * 60):,} days ago"


@app.command()
def doctor(as_json: arguments.AsJson = False) -> None:
    """Check the disk, settings, store, token, Prefect, sandbox and GPU, and say how to fix each."""
    from faultatlas_flows.doctor import examine

    failed = []
    for check in examine(Workspace.from_environment()):
        if as_json:
            print_json(check._asdict())
        else:
            print(printable(f"{check.result:<9}{check.name:<10}{check.detail}"), flush=True)
            print(f"{'':19}{check.fix}\n" if check.fix else "", end="")
        failed += [check.name] if check.result == "failed" else []
    if failed:
        raise FaultatlasError(f"these checks failed: {', '.join(dict.fromkeys(failed))}")
