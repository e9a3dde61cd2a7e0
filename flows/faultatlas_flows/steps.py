"""The pipeline's steps, as plain functions. The commands call them one by one, and `run` calls them all."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import FaultatlasError
from faultatlas_miner.ingest import ingest, reparse
from faultatlas_miner.progress import Progress, silent
from faultatlas_miner.sources.files import IssueFiles
from faultatlas_miner.sources.github.sync import Outcome
from faultatlas_miner.store.issues import count_failures


@dataclass(frozen=True)
class Imported:
    issues: int = 0
    new: int = 0
    changed: int = 0
    pull_requests: int = 0
    skipped_files: int = 0
    problems: tuple[str, ...] = ()
    """The rows and files that could not be read. All others were stored."""


def import_issues(
    workspace: Workspace,
    paths: Sequence[Path],
    *,
    repo: str | None = None,
    profile: str | None = None,
    encoding: str = "utf-8",
    progress: Progress = silent,
) -> Imported:
    files = IssueFiles([Path(path) for path in paths], repo, encoding)
    if profile:
        workspace.profiles.get(profile)
    done = ingest(workspace.store, files, workspace.profiles, profile, progress)
    reparse(workspace.store, workspace.profiles)
    return Imported(
        done.issues, done.new, done.changed, files.pull_requests, files.skipped_files, tuple(files.problems)
    )


def classify(workspace: Workspace, progress: Progress = silent) -> int:
    """Bring the parses, the classes and their statuses up to date. Returns the number of classes."""
    from faultatlas_classifier.classify import classify as update_classes
    from faultatlas_flows.confirming import proven_wordings, refresh_history

    reparse(workspace.store, workspace.profiles, progress)
    classes = update_classes(workspace.store, workspace.profiles, proven_wordings(workspace), progress)
    refresh_history(workspace)
    return classes


@dataclass(frozen=True)
class Job:
    """One run of the whole pipeline."""

    home: Path
    sources: tuple[Path, ...]
    repo: str | None = None
    profile: str | None = None
    encoding: str = "utf-8"
    repos: tuple[str, ...] = ()
    """To be synced."""


@dataclass(frozen=True)
class Summary:
    """What the steps so far have done."""

    imported: Imported = field(default_factory=Imported)
    synced: tuple[Outcome, ...] = ()
    failures: int = 0
    classes: int = 0
    verdicts: Mapping[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    """Why some repros did not run."""
    report: Path | None = None

    @property
    def problems(self) -> list[str]:
        """The input that was not read. The run goes on without it, but is no success."""
        return [*(outcome.failure for outcome in self.synced if outcome.problem), *self.imported.problems]

    def lines(self) -> list[str]:
        verdicts = ", ".join(f"{count:,} {verdict}" for verdict, count in self.verdicts.items())
        return [
            f"Issues read:    {self.imported.issues + sum(outcome.issues for outcome in self.synced):,}",
            f"Failures found: {self.failures:,}",
            f"Classes:        {self.classes:,}",
            f"Verdicts:       {verdicts or 'none'}",
            *(f"                {note}" for note in self.notes),
            f"Report:         {self.report}",
        ]


class Step(NamedTuple):
    name: str
    run: Callable[[Job, Summary, Progress], Summary]


def _import(job: Job, summary: Summary, progress: Progress) -> Summary:
    workspace = Workspace(job.home)
    imported = import_issues(
        workspace, job.sources, repo=job.repo, profile=job.profile, encoding=job.encoding, progress=progress
    )
    synced = _sync(workspace, job, progress) if job.repos else ()
    if synced and not imported.issues and all(outcome.problem and not outcome.issues for outcome in synced):
        raise FaultatlasError("; ".join(outcome.failure for outcome in synced))
    with workspace.store.read() as connection:
        return replace(summary, imported=imported, synced=synced, failures=count_failures(connection))


def _sync(workspace: Workspace, job: Job, progress: Progress) -> tuple[Outcome, ...]:
    from faultatlas_flows.syncing import sync

    outcomes = sync(
        workspace,
        job.repos,
        profile=job.profile,
        watch=lambda status: progress(status.done, status.total),
        notify=logging.getLogger(__name__).warning,
    )
    return tuple(outcomes)


def _classify(job: Job, summary: Summary, progress: Progress) -> Summary:
    return replace(summary, classes=classify(Workspace(job.home), progress))


def _confirm(job: Job, summary: Summary, progress: Progress) -> Summary:
    from faultatlas_flows.confirming import confirm

    workspace = Workspace(job.home)
    result = confirm(workspace, progress=progress)
    # Runs can show that two classes are one failure in two releases' words.
    classes = classify(workspace) if result.learned else summary.classes
    return replace(summary, classes=classes, verdicts=dict(result.verdicts), notes=tuple(result.notes))


def _report(job: Job, summary: Summary, progress: Progress) -> Summary:
    from faultatlas_flows.reporting import report

    page = report(Workspace(job.home))
    progress(1, 1)
    return replace(summary, report=page)


STEPS = (Step("import", _import), Step("classify", _classify), Step("confirm", _confirm), Step("report", _report))


def run_job(
    job: Job, watch: Callable[[str], AbstractContextManager[Progress]] = lambda _: nullcontext(silent)
) -> Summary:
    summary = Summary()
    for step in STEPS:
        with watch(step.name) as progress:
            summary = step.run(job, summary, progress)
    return summary
