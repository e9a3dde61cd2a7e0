"""Trying one script by hand. Nothing is stored."""

from collections.abc import Sequence

from faultatlas_classifier.repro import preparing, symptoms
from faultatlas_classifier.repro.bench import Bench, Job
from faultatlas_classifier.repro.campaign import decisive
from faultatlas_classifier.repro.history import History, histories
from faultatlas_classifier.repro.logbook import Logbook
from faultatlas_classifier.repro.minimizing import minimize
from faultatlas_classifier.repro.repros import Repro
from faultatlas_classifier.repro.runner import Runner
from faultatlas_classifier.repro.sandbox.launcher import Attempt
from faultatlas_classifier.repro.sites import Site
from faultatlas_classifier.repro.tracker import Tracker
from faultatlas_classifier.repro.verdicts import judge
from faultatlas_classifier.signatures import signature_of
from faultatlas_miner.errors import FaultatlasError
from faultatlas_miner.records import Failure


def trace(repro: Repro, sites: Sequence[Site], tracker: Tracker, repeats: int) -> list[History]:
    """The script's history over those releases, one per device."""
    runner = Runner(sites, Logbook(), tracker.recipe, repeats)
    runner.run([repro])
    while True:
        found = histories(repro, judge(repro, runner.book.runs[repro.repro_id], tracker))
        if not runner.check_cold(decisive(found, set(runner.runs.values()))):
            return list({history.device: history for history in reversed(found)}.values())


def shrink(code: str, bench: Bench, tracker: Tracker) -> str:
    """The smallest script found whose failure is in the same class as this one's."""

    def failure_in(attempt: Attempt) -> Failure | None:
        return next(iter(symptoms.failures_of(attempt, tracker.profile)), None) if attempt.status else None

    bench.check()
    original = failure_in(bench.run(code))
    if original is None:
        raise FaultatlasError(f"the script does not fail on {bench.release}, so there is no failure to keep")
    signature, class_id = signature_of(original, tracker.profile), tracker.class_for(original)

    def is_alike(attempt: Attempt) -> bool:
        if (failure := failure_in(attempt)) is None:
            return False
        if signature.generic or symptoms.is_lack(original):
            # Deleting statements makes such errors by itself, so only the very same one will do.
            return symptoms.headline(failure) == symptoms.headline(original)
        same = signature_of(failure, tracker.profile).key == signature.key
        return same or (class_id is not None and tracker.class_for(failure) == class_id)

    def search(cold: bool) -> str:
        def still_fails(candidate: str) -> bool:
            return bool(preparing.parse(candidate)) and is_alike(next(bench.run_all([Job(candidate, cold=cold)]))[0])

        return minimize(code, still_fails)

    # A fork has the framework imported already, so the fast search may drop an import that a new interpreter needs.
    smallest = search(cold=False)
    return smallest if is_alike(bench.run(smallest)) else search(cold=True)
