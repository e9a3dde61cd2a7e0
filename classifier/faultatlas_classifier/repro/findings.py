"""What the run log says about the classes as they are now."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import astuple, replace

from faultatlas_classifier.repro import symptoms
from faultatlas_classifier.repro.history import History, Status, class_status, histories, reported_after_fix
from faultatlas_classifier.repro.logbook import Logbook
from faultatlas_classifier.repro.releases.recipes import Recipe
from faultatlas_classifier.repro.repros import Repro
from faultatlas_classifier.repro.rewording import same_call
from faultatlas_classifier.repro.tracker import Tracker
from faultatlas_classifier.repro.verdicts import judge
from faultatlas_classifier.signatures import signature_of
from faultatlas_miner.profiles import Profile
from faultatlas_miner.records import Failure


def derived_rows(book: Logbook, tracker: Tracker) -> Iterator[tuple[str, tuple[object, ...]]]:
    """Each row of the derived tables, with its table's name."""
    tracker.load_reported(
        repro for repro in book.repros.values() if any(run.attempts for run in book.runs[repro.repro_id])
    )
    by_class: defaultdict[str, list[History]] = defaultdict(list)
    for repro_id, repro in book.repros.items():
        verdicts = judge(repro, book.runs[repro_id], tracker)
        for run, verdict in verdicts.items():
            yield "verdicts", (run.run_id, verdict.class_id, verdict.name, verdict.reason, verdict.attempt)
        found = histories(repro, verdicts) if tracker.is_current(repro) else []
        for history in found:
            by_class[history.class_id or ""].append(history)
        for history in {history.device: history for history in reversed(found)}.values():
            run, verdict = history.latest, history.verdicts[history.latest]
            boundaries = (history.fixed_in, history.regressed_in)
            yield "histories", (repro_id, history.device, history.class_id, *boundaries, run.release, verdict.name)
    for class_id in filter(None, by_class):
        status = class_status(by_class[class_id], tracker.recipe)
        if class_id not in tracker.intended:
            yield "class_status", (class_id, *astuple(status))
        else:
            yield "class_status", (class_id, *astuple(replace(status, name="intended", fixed_in=None)))
            continue
        for issue in tracker.issues_of[class_id] if status.fixed_in else ():
            if reported_after_fix(tracker.versions[issue], status.fixed_in or ""):
                yield "suspected_regressions", (class_id, issue, tracker.versions[issue], status.fixed_in)
    for class_id in tracker.intended.intersection(tracker.classes) - by_class.keys():
        yield "class_status", (class_id, *astuple(Status("intended", "marked as intended")))


def proven_wordings(book: Logbook, profile: Profile, recipe: Recipe) -> list[list[Failure]]:
    """Groups of differently worded failures, each of which one script showed to be one failure."""
    groups = []
    for repro_id, repro in book.repros.items():
        by_release = {run.release: run.attempts[-1] for run in book.runs[repro_id] if run.attempts}
        expect = repro.header.expect
        fatal = [
            failure
            for attempt in by_release.values()
            if len(by_release) > 1 and attempt.status and (not expect or expect.search(attempt.output))
            for failure in symptoms.failures_of(attempt, profile)[:1]
            if _is_evidence(failure, repro, profile, recipe)
        ]
        distinct = list({signature_of(failure, profile).key: failure for failure in fatal}.values())
        while distinct:
            first, *rest = distinct
            group = [first, *(other for other in rest if expect or same_call(first, other, repro.code))]
            distinct = [other for other in rest if other not in group]
            groups += [group] if len(group) > 1 else []
    return groups


def _is_evidence(failure: Failure, repro: Repro, profile: Profile, recipe: Recipe) -> bool:
    """Merging classes takes more than a verdict does: the words must be the framework's, about the script's call."""
    if signature_of(failure, profile).generic or symptoms.is_recited(failure, repro.code):
        return False
    if repro.header.expect:
        return True
    from_framework = failure.error_code or any(frame.origin == "framework" for frame in failure.frames)
    return bool(from_framework) and not (symptoms.is_lack(failure) or symptoms.is_confinement(failure, recipe.module))
