"""Judging a script's runs. Its output goes through the parser and the matcher that issues go through."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from faultatlas_classifier.repro import symptoms
from faultatlas_classifier.repro.logbook import Run
from faultatlas_classifier.repro.preparing import without_comments
from faultatlas_classifier.repro.releases.recipes import Recipe, release_order
from faultatlas_classifier.repro.repros import Repro
from faultatlas_classifier.repro.rewording import could_be_same_place, could_be_same_slip, same_call
from faultatlas_classifier.repro.sandbox.launcher import Attempt, last_line
from faultatlas_classifier.repro.tracker import Tracker
from faultatlas_miner.records import Failure

Name = Literal["reproduced", "different", "passed", "flaky", "timeout", "incompatible", "not-run"]

_TELLING = 20
"""A message with fewer characters could be part of any other."""

COLD_TO_OVERRULE = 3
"""So many cold attempts that agree outweigh the forks that agree on something else."""


@dataclass(frozen=True)
class Verdict:
    name: Name
    reason: str
    class_id: str | None = None
    failure: Failure | None = None
    attempt: int | None = None
    """The one that shows it."""
    disputed: bool = False
    """The forks ended one way and the cold attempts another, too few of them to tell why."""


def judge(repro: Repro, runs: Sequence[Run], tracker: Tracker) -> dict[Run, Verdict]:
    """All of a script's runs together, since what it did on one release explains what it did on another."""
    started = sorted((run for run in runs if run.attempts), key=lambda run: release_order(run.release), reverse=True)
    home = next(iter(tracker.classes_of(repro.issue_key)), None)
    verdicts = {}
    if started and tracker.recipe:
        case = _Case(repro, tracker, tracker.recipe, [attempt for run in started for attempt in run.attempts])
        verdicts = case.without_the_gpu({run: _overall(run, list(map(case.verdict, run.attempts))) for run in started})
        home = case.home or home
    for run in runs:
        verdict = verdicts.get(run) or Verdict("not-run", run.obstacle or "its profile has no release recipe any more")
        verdicts[run] = replace(verdict, class_id=verdict.class_id or home)
    return {run: verdicts[run] for run in runs}


def _overall(run: Run, verdicts: list[Verdict]) -> Verdict:
    verdicts = [replace(verdict, attempt=index) for index, verdict in enumerate(verdicts)]
    cold = [verdict for verdict, attempt in zip(verdicts, run.attempts, strict=True) if attempt.cold]
    warm = [verdict for verdict in verdicts if verdict not in cold]
    names = [verdict.name for verdict in verdicts]
    two_camps = all(len({verdict.name for verdict in camp}) == 1 for camp in (cold, warm))
    if len(set(names)) == 1 or (two_camps and len(cold) >= COLD_TO_OVERRULE):
        return (cold or warm)[0]
    tally = ", ".join(f"{names.count(name)} {name}" for name in sorted(set(names)))
    worst = min(verdicts, key=lambda verdict: (verdict.name != "reproduced", verdict.name == "passed"))
    return replace(worst, name="flaky", reason=f"of {len(names)} attempts: {tally}", disputed=two_camps)


class _Case:
    """One script, with the failures that count as its own."""

    def __init__(self, repro: Repro, tracker: Tracker, recipe: Recipe, newest_first: list[Attempt]) -> None:
        self._repro, self._tracker, self._recipe = repro, tracker, recipe
        self._reported = tracker.reported(repro)
        self._own: list[tuple[str | None, Failure]] = []
        # A script that catches its error, or has it in a thread, exits with 0 whatever happens.
        self._survives_errors = "except" in without_comments(repro.code)
        for attempt in newest_first:
            recognised = list(self._recognised(attempt))
            self._own += recognised
            self._survives_errors |= bool(recognised) and attempt.status == 0
        self.home = next((found for found, _ in self._own if found), None)

    def verdict(self, attempt: Attempt) -> Verdict:
        if reproduced := self._reproduction(attempt):
            return reproduced
        if attempt.stopped_by:
            name: Name = "timeout" if attempt.stopped_by == "time" else "different"
            return Verdict(name, f"stopped at the {attempt.stopped_by} limit")
        failure = next(iter(symptoms.failures_of(attempt, self._tracker.profile)), None)
        if attempt.status == 0 and not (failure and self._survives_errors):
            return Verdict("passed", "ran to its end")
        reason = symptoms.headline(failure)[:300] if failure else f"exit {attempt.status}: {last_line(attempt.output)}"
        if self._recipe.patterns.gpu_missing.search(attempt.output):
            return Verdict("not-run", f"needs a device that this run did not have: {reason}")
        if failure and (self._is_circumstance(failure) or symptoms.is_lack(failure)):
            return Verdict("incompatible", reason, failure=failure)
        return Verdict("different", reason, failure=failure)

    def without_the_gpu(self, verdicts: dict[Run, Verdict]) -> dict[Run, Verdict]:
        """A script that needs a GPU shows nothing by passing on a CPU, unless it has also failed on one."""
        patterns = self._recipe.patterns
        on_cpu = {run: verdict for run, verdict in verdicts.items() if run.device == "cpu"}
        failures = [verdict.failure for verdict in on_cpu.values() if verdict.name in ("reproduced", "flaky")]
        if any(failure and not patterns.gpu_missing.search(symptoms.headline(failure)) for failure in failures):
            return verdicts
        if patterns.uses_gpu.search(without_comments(self._repro.code)):
            reason = "the script uses a GPU, and this run had none"
        elif self._reported and all(symptoms.happened_on_a_gpu(failure) for _, failure in self._reported):
            reason = "the reported failure happened on a GPU, and this run had none"
        else:
            return verdicts
        passed = {run: verdict for run, verdict in on_cpu.items() if verdict.name == "passed"}
        return verdicts | {run: replace(verdict, name="not-run", reason=reason) for run, verdict in passed.items()}

    def _reproduction(self, attempt: Attempt) -> Verdict | None:
        for found, failure in self._recognised(attempt):
            if not (found or self.home or self._repro.issue_key) and self._repro.origin == "bundled":
                return Verdict("different", f"nobody has reported this: {symptoms.headline(failure)[:270]}")
            return Verdict("reproduced", symptoms.headline(failure)[:300], found, failure)
        if self._repro.header.expect or attempt.stopped_by:
            return None
        for failure in self._genuine(attempt)[:1]:
            for found, known in [] if symptoms.is_lack(failure) else [*self._own, *self._reported]:
                if same_call(failure, known, self._repro.code):
                    reason = f"same call and error code, in other words: {symptoms.headline(failure)[:260]}"
                    return Verdict("reproduced", reason, found, failure)
        return None

    def _genuine(self, attempt: Attempt) -> list[Failure]:
        return [
            failure
            for failure in symptoms.failures_of(attempt, self._tracker.profile)
            if not self._is_circumstance(failure) and not symptoms.is_recited(failure, self._repro.code)
        ]

    def _is_circumstance(self, failure: Failure) -> bool:
        module, code = self._recipe.module, self._repro.code
        return symptoms.is_confinement(failure, module) or symptoms.misses_its_host(failure, code)

    def _recognised(self, attempt: Attempt) -> Iterator[tuple[str | None, Failure]]:
        """The failures that are this script's own on their face, each with its class."""
        failures, expect = self._genuine(attempt), self._repro.header.expect
        if expect and not expect.search(attempt.output):
            return
        if self._reported:
            yield from ((found, failure) for failure in failures if (found := self._reported_class(failure)))
        elif not failures or not attempt.status:
            return
        elif self._repro.issue_key and not expect:
            # The issue reports no error, so what is wrong is what its script asserts.
            yield from [(None, failures[0])] if symptoms.is_failed_check(failures[0]) else []
        elif expect or (not symptoms.is_lack(failures[0]) and self._is_like_the_newest(failures[0])):
            yield None if self._repro.issue_key else self._tracker.class_for(failures[0]), failures[0]

    def _reported_class(self, failure: Failure) -> str | None:
        # The matcher never joins generic symptoms, but an issue's own script vouches for the issue's own.
        signature = self._tracker.signature(failure)
        any_line_could = signature.basis == "site" or symptoms.is_failed_check(failure)
        candidates = [
            (found, reported)
            for found, reported in self._reported
            if not any_line_could or could_be_same_slip(reported, failure, self._repro.code)
        ]
        for found, reported in candidates:
            if signature.key == self._tracker.signature(reported).key or self._is_excerpt(reported, failure):
                return found
        matched = self._tracker.class_for(failure)
        return matched if matched in dict(candidates) else None

    def _is_excerpt(self, reported: Failure, failure: Failure) -> bool:
        """Whether the reporter pasted only the end of this output: its last error, with or without some frames."""
        if symptoms.is_crash(failure) or not reported.message or symptoms.is_lack(failure):
            return False
        last = failure.followed_by[-1] if failure.followed_by else failure.message or ""
        said = " ".join(reported.message.split()) in " ".join(last.split())
        return said and len(reported.message) >= _TELLING and could_be_same_place(reported, failure, self._repro.code)

    def _is_like_the_newest(self, failure: Failure) -> bool:
        """A script that belongs to no issue is about the way that it fails on the newest release."""
        if self._recipe.patterns.gpu_missing.search(symptoms.headline(failure)):
            return False
        if not self._own:
            return True
        found, newest = self._own[0]
        return self._tracker.signature(failure).key == self._tracker.signature(newest).key or (
            found is not None and found == self._tracker.class_for(failure)
        )
