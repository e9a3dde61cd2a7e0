"""Minimal repros: scripts without the statements that their failure does not need."""

import time
from collections.abc import Mapping, Sequence

from faultatlas_classifier.repro import preparing, symptoms
from faultatlas_classifier.repro.bench import Job
from faultatlas_classifier.repro.history import History, class_status
from faultatlas_classifier.repro.logbook import Run
from faultatlas_classifier.repro.minimizing import minimize
from faultatlas_classifier.repro.sandbox.launcher import Attempt, Unavailable
from faultatlas_classifier.repro.sites import Site
from faultatlas_classifier.repro.tracker import Tracker
from faultatlas_classifier.signatures import signature_of
from faultatlas_miner.errors import FaultatlasError
from faultatlas_miner.records import Failure
from faultatlas_miner.store import runs as queries
from faultatlas_miner.store.database import Store

_SECONDS_PER_SCRIPT = 60


def shrink(code: str, site: Site, tracker: Tracker, passes_at: Site | None = None, seconds: float = 3600) -> str:
    """The smallest script found in that time whose failure is in the same class, and which still passes where named."""

    def failure_in(attempt: Attempt) -> Failure | None:
        return next(iter(symptoms.failures_of(attempt, tracker.profile)), None) if attempt.status else None

    original = failure_in(_attempt(code, site, cold=True))
    if original is None:
        raise FaultatlasError(f"the script does not fail on {site.release}, so there is no failure to keep")
    signature, class_id = signature_of(original, tracker.profile), tracker.class_for(original)

    def is_alike(failure: Failure) -> bool:
        if signature.generic or symptoms.is_lack(original):
            # Deleting statements makes such errors by itself, so only the very same one will do.
            return symptoms.headline(failure) == symptoms.headline(original)
        same = signature_of(failure, tracker.profile).key == signature.key
        return same or (class_id is not None and tracker.class_for(failure) == class_id)

    def holds(candidate: str, cold: bool) -> bool:
        failure = failure_in(_attempt(candidate, site, cold)) if preparing.parse(candidate) else None
        alike = failure is not None and is_alike(failure)
        return alike and (passes_at is None or _attempt(candidate, passes_at, cold).status == 0)

    def search(cold: bool) -> str:
        deadline = time.monotonic() + seconds
        return minimize(code, lambda candidate: time.monotonic() < deadline and holds(candidate, cold))

    # A fork has the framework imported already, so the fast search may drop an import that a new interpreter needs.
    smallest = search(cold=False)
    return smallest if holds(smallest, cold=True) else search(cold=True)


def shrink_witnesses(
    scripts: Mapping[str, Sequence[History]],
    sites: Sequence[Site],
    tracker: Tracker,
    store: Store,
    statuses: Sequence[str],
    start_by: float,
) -> None:
    """For each class with one of these statuses, in their order, store a minimal form of the script that shows it."""
    found = [(class_status(scripts[c], tracker.recipe), scripts[c]) for c in tracker.classes if scripts.get(c)]
    witnesses = {
        script.repro.repro_id: (status.name, script)
        for status, histories in found
        for script in histories
        if status.repro_id == script.repro.repro_id and script.reproduced and script.repro.origin != "bundled"
    }
    with store.write() as connection:
        contrasts = {key: run.release for key, (_, script) in witnesses.items() if (run := _contrast(script))}
        done = queries.keep_minimal_scripts(connection, contrasts)

    def site_of(run: Run | None) -> Site | None:
        return next((s for s in sites if run and s.bench and s.bench.setup.environment == run.environment), None)

    for script in (script for name in statuses for status, script in witnesses.values() if status == name):
        repro, site, passes_at = script.repro, site_of(script.reproduced[-1]), site_of(_contrast(script))
        if not site or (_contrast(script) and not passes_at) or repro.repro_id in done or time.monotonic() > start_by:
            continue
        try:
            smallest = shrink(repro.code, site, tracker, passes_at, _SECONDS_PER_SCRIPT)
        except Unavailable:
            continue
        except (FaultatlasError, RecursionError):
            # It catches its own error, or cannot be written back, and would next time too.
            smallest = repro.code
        row = (repro.repro_id, site.release, passes_at and passes_at.release, smallest)
        with store.write() as connection:
            queries.save_log(connection, {"minimal_scripts": [row]})


def _contrast(script: History) -> Run | None:
    """The pass that a minimal form must keep, or it would no longer show the fix or the regression."""
    return script.fix[1] if script.fix else script.regression[0] if script.regression else None


def _attempt(code: str, site: Site, cold: bool) -> Attempt:
    attempts = next(site.bench.run_all([Job(code, cold=cold)])) if site.bench else Unavailable(site.obstacle)
    if isinstance(attempts, Unavailable):
        raise attempts
    return attempts[0]
