"""The confirm step."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial

from faultatlas_classifier.repro.campaign import Budget, Campaign
from faultatlas_classifier.repro.lab import Lab
from faultatlas_classifier.repro.logbook import Logbook
from faultatlas_classifier.repro.options import ConfirmSettings, Device
from faultatlas_classifier.repro.releases.choices import INSTALLED, check_choice
from faultatlas_classifier.repro.remote import Courier, open_remote_sites
from faultatlas_classifier.repro.runner import Runner
from faultatlas_classifier.repro.shrinking import shrink_witnesses
from faultatlas_classifier.repro.sites import Site, open_sites
from faultatlas_classifier.repro.tracker import Tracker
from faultatlas_classifier.repro.verdicts import judge
from faultatlas_flows.frameworks import main_profile, profiles_in_use, tracker_of
from faultatlas_flows.judging import proven_wordings, refresh_history
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.progress import Notify, Progress, quiet, silent
from faultatlas_miner.records import Failure
from faultatlas_miner.store import runs as queries
from faultatlas_miner.store.catalogue import current_id
from faultatlas_miner.store.freshness import sources_digest


@dataclass
class ConfirmSummary:
    verdicts: Counter[str] = field(default_factory=Counter)
    """One per script, release and device. Bundled repros whose failure nobody reported are not counted."""
    reused: int = 0
    """How many of those stand from an earlier run, because nothing has changed."""
    notes: list[str] = field(default_factory=list)
    """What kept scripts from running, one line each."""
    faults: list[str] = field(default_factory=list)
    """Those of the notes that someone should see to: a release that could be run on no device, or a lost batch."""
    learned: bool = False
    """Whether the runs proved new wordings to be one failure, so that the classes are due for `classify`."""


def status_counts(workspace: Workspace) -> dict[str, int]:
    with workspace.store.read() as connection:
        return queries.status_counts(connection)


def confirm(
    workspace: Workspace,
    *,
    releases: Sequence[str] = (),
    device: Device | None = None,
    profile: str | None = None,
    classes: Sequence[str] = (),
    again: bool = False,
    minimize: bool = False,
    courier: Courier | None = None,
    settings: ConfirmSettings | None = None,
    progress: Progress = silent,
    notify: Notify = quiet,
) -> ConfirmSummary:
    """Run each class's best scripts and the bundled repros, then bring the statuses up to date.

    The scripts that show a change between releases are minimised, and with `minimize` all that confirm a class.
    With a courier, the scripts run on its workers, and none is minimised: that would take hundreds of round trips.
    """
    settings = settings or workspace.settings.confirm
    releases = releases or settings.releases
    for choice in releases:
        check_choice(choice)
    with workspace.store.read() as connection:
        classes = [current_id(connection, class_id) for class_id in classes]
        before = sources_digest(connection)
    summary = ConfirmSummary()
    budget = Budget(settings.max_scripts, settings.max_seconds)
    wordings = proven_wordings(workspace)
    try:
        for name, choices in _choices_by_profile(workspace, releases, profile).items():
            tracker, book = tracker_of(workspace, name), Logbook.load(workspace.store, name)
            only = [class_id for class_id in classes if class_id in tracker.issues_of]
            if classes and not only:
                continue
            with ExitStack() as resources:
                if tracker.recipe:
                    lab = resources.enter_context(Lab(tracker.recipe, workspace.cache, settings, notify))
                    sites = (partial(open_remote_sites, courier) if courier else open_sites)(lab, choices, device)
                else:
                    obstacle = f"the {name} profile has no environment to run scripts in"
                    sites = [Site(INSTALLED, device or "cpu", obstacle=obstacle)]
                runner = Runner(sites, book, tracker.recipe, settings.repeats, again, progress)
                campaign = Campaign(tracker, runner, budget, settings.scripts_per_class, workspace.store)
                campaign.conduct(only)
                if tracker.recipe and not courier:
                    statuses = ("regressed", "changed", *(("confirmed", "fixed") if minimize else ()))
                    shrink_witnesses(campaign.by_subject(), sites, tracker, workspace.store, statuses, budget.deadline)
            _tally(summary, tracker, runner, campaign)
    finally:
        with workspace.store.read() as connection:
            changed = sources_digest(connection) != before
        if changed:
            refresh_history(workspace)
    summary.learned = changed and _wording_count(proven_wordings(workspace)) > _wording_count(wordings)
    return summary


def _wording_count(wordings: dict[str, list[list[Failure]]]) -> int:
    return sum(len(group) for groups in wordings.values() for group in groups)


def _choices_by_profile(workspace: Workspace, releases: Sequence[str], profile: str | None) -> dict[str, Sequence[str]]:
    """One framework's version number means nothing for another, so named releases go to the main framework only."""
    if profile:
        return {workspace.profiles.get(profile).name: releases}
    main = main_profile(workspace)
    return {name: releases if name == main else (INSTALLED,) for name in profiles_in_use(workspace)}


def _tally(summary: ConfirmSummary, tracker: Tracker, runner: Runner, campaign: Campaign) -> None:
    current = set(runner.runs.values())
    for repro in {repro for repro, _ in runner.runs}:
        for run, verdict in judge(repro, runner.book.runs[repro.repro_id], tracker).items():
            if run in current and (verdict.class_id or repro.issue_key or repro.origin != "bundled"):
                summary.verdicts[verdict.name] += 1
                summary.reused += run not in runner.new
    served = {site.release for site in runner.sites if site.bench}
    for site in (site for site in runner.sites if site.obstacle):
        summary.notes.append(note := f"Not run on {site.release} ({site.device}): {site.obstacle}")
        summary.faults += [note] if tracker.recipe and site.release not in served else []
    if runner.losses:
        summary.notes.append(note := f"{len(runner.losses)} of the scripts could not be run: {runner.losses[0]}")
        summary.faults.append(note)
    if campaign.left_out and any(site.bench for site in runner.sites):
        summary.notes.append(f"The budget ran out with scripts of {len(campaign.left_out)} classes left: confirm again")
