"""The jobs, each a list of steps. A step is a plain function, which Prefect may or may not be running."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from faultatlas_flows import classifying, importing
from faultatlas_flows.summary import Problem, Summary
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import FaultatlasError
from faultatlas_miner.progress import Notify, Progress, silent
from faultatlas_miner.sources.github.errors import GitHubError
from faultatlas_miner.store.jobs import was_cut_off
from faultatlas_miner.store.overview import totals

if TYPE_CHECKING:
    from faultatlas_classifier.repro.remote import Courier

JobName = Literal["run", "update", "confirm", "releases", "report"]


@dataclass(frozen=True)
class Job:
    name: JobName
    home: Path
    paths: tuple[Path, ...] = ()
    repos: tuple[str, ...] = ()
    repo: str | None = None
    """The one that the paths' issues belong to."""
    profile: str | None = None
    encoding: str = "utf-8"

    @property
    def workspace(self) -> Workspace:
        return Workspace(self.home)

    @property
    def scheduled(self) -> bool:
        """Nobody is watching, so it does all that it can, and fails for whatever someone should look into."""
        return self.name != "run"


class Means(NamedTuple):
    """What a step gets from whoever runs it."""

    notify: Notify
    progress: Progress = silent
    courier: "Courier | None" = None


class Step(NamedTuple):
    name: str
    run: Callable[[Job, Summary, Means], Summary]


def steps_of(job: Job) -> list[Step]:
    idle = {"import": not job.paths, **dict.fromkeys(("sync", "reconcile", "label"), not job.repos)}
    return [step for step in _PLANS[job.name] if not idle.get(step.name)]


def _import(job: Job, summary: Summary, means: Means) -> Summary:
    imported = importing.import_issues(
        job.workspace, job.paths, repo=job.repo, profile=job.profile, encoding=job.encoding, progress=means.progress
    )
    return replace(summary, imported=imported).with_problems(*map(Problem, imported.problems))


def _sync(job: Job, summary: Summary, means: Means, reconcile: bool = False) -> Summary:
    from faultatlas_flows.syncing import sync

    outcomes = sync(
        job.workspace,
        job.repos,
        profile=job.profile,
        reconcile=reconcile,
        watch=lambda status: means.progress(status.done, status.total),
        notify=means.notify,
    )
    problems = [Problem(outcome.failure, outcome.transient) for outcome in outcomes if outcome.problem]
    nothing_read = not (summary.imported and summary.imported.issues) and not any(o.issues for o in outcomes)
    if nothing_read and len(problems) == len(outcomes) and not job.scheduled:
        raise FaultatlasError("; ".join(problem.text for problem in problems))
    return replace(summary, synced=tuple(outcomes)).with_problems(*problems)


def _classify(job: Job, summary: Summary, means: Means) -> Summary:
    classes = classifying.classify(job.workspace, means.progress)
    with job.workspace.store.read() as connection:
        return replace(summary, classes=classes, failures=totals(connection)["failures"])


def _label(job: Job, summary: Summary, means: Means) -> Summary:
    from faultatlas_flows.bot.runs import poll
    from faultatlas_flows.bot.setup import bot_settings

    settings, labels = bot_settings(job.workspace), Counter(summary.labels)
    try:
        for look in poll(job.workspace, job.repos, settings, means.notify):
            means.notify(look.line())
            labels.update(action.value for action in look.actions if action.verb == "add-label")
    except GitHubError as error:
        summary = summary.with_problems(Problem(f"labelling {error}", transient=error.status is None))
    dry = ("That was a dry run: `apply = true` under [bot] writes to GitHub.",) if labels and not settings.apply else ()
    return replace(summary, labels=labels, notes=(*summary.notes, *dry))


def _confirm(job: Job, summary: Summary, means: Means, also: Sequence[str] = ()) -> Summary:
    from faultatlas_classifier.repro.releases.choices import INSTALLED
    from faultatlas_flows.confirming import confirm

    workspace = job.workspace
    result = confirm(
        workspace,
        releases=(*(workspace.settings.confirm.releases or (INSTALLED,)), *also),
        minimize=job.scheduled,
        courier=means.courier,
        progress=means.progress,
        notify=means.notify,
    )
    # Runs can show that two classes are one failure in two releases' words.
    classes = classifying.classify(workspace) if result.learned else summary.classes
    faults = result.faults if job.scheduled else []
    notes = (*summary.notes, *(note for note in result.notes if note not in faults))
    return replace(summary, classes=classes, verdicts=result.verdicts, notes=notes).with_problems(*map(Problem, faults))


def _confirm_with_latest(job: Job, summary: Summary, means: Means, only_if_new: bool = False) -> Summary:
    from faultatlas_flows.frameworks import latest_release

    doubts: list[str] = []
    follows = only_if_new or job.workspace.settings.schedule.releases
    latest = latest_release(job.workspace, doubts.append) if follows else None
    # With no answer from the index, both "new" and "nothing new" would be guesses.
    if doubts and only_if_new:
        return summary.with_problems(Problem(doubts[0], transient=True))
    is_new = latest is not None and not latest.has_run and not doubts
    with job.workspace.store.read() as connection:
        if only_if_new and not is_new and not was_cut_off(connection, job.name):
            return replace(summary, notes=(*summary.notes, "No new release."))
    notes = [f"New release: {latest.name}"] if latest and is_new else doubts
    summary = replace(summary, notes=(*summary.notes, *notes))
    return _confirm(job, summary, means, [latest.name] if latest and (is_new or latest.has_run) else [])


def _report(job: Job, summary: Summary, means: Means) -> Summary:
    from faultatlas_flows.reporting import report

    weeks = weeks_due(job.workspace, datetime.now(UTC)) if job.scheduled else [None]
    pages = tuple(report(job.workspace, week=week) for week in weeks)
    means.progress(1, 1)
    return replace(summary, reports=pages)


def weeks_due(workspace: Workspace, now: datetime) -> list[str]:
    """On a Monday the latest week with issues is hours old, and the one that people want is the one before."""
    from faultatlas_reports.weeks import Week

    closing = Week.of(now - timedelta(days=3))
    with workspace.store.read() as connection:
        latest = totals(connection)["newest_issue_at"]
    return [str(week) for week in sorted({closing, max(closing, Week.of(latest)) if latest else closing})]


_IMPORT, _SYNC, _CLASSIFY = Step("import", _import), Step("sync", _sync), Step("classify", _classify)
_REPORT = Step("report", _report)
_PLANS: dict[JobName, tuple[Step, ...]] = {
    "run": (_IMPORT, _SYNC, _CLASSIFY, Step("confirm", _confirm), _REPORT),
    "update": (_IMPORT, _SYNC, _CLASSIFY, Step("label", _label)),
    "confirm": (_CLASSIFY, Step("confirm", _confirm_with_latest)),
    "releases": (Step("confirm", partial(_confirm_with_latest, only_if_new=True)),),
    "report": (Step("reconcile", partial(_sync, reconcile=True)), _CLASSIFY, _REPORT),
}
