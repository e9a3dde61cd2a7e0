"""One `confirm` of one profile: deciding which scripts to run, within a budget."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from faultatlas_classifier.repro.history import History, class_status, histories
from faultatlas_classifier.repro.logbook import Run
from faultatlas_classifier.repro.repros import Repro
from faultatlas_classifier.repro.runner import Runner
from faultatlas_classifier.repro.selection import Handicap, handicap, states_a_check
from faultatlas_classifier.repro.tracker import Tracker
from faultatlas_classifier.repro.verdicts import judge
from faultatlas_miner.store.database import Store

# Classes are finished, checked and saved this many at a time, so that an interruption loses little.
_BATCH = 30
# A script that cannot run does not use up one of a class's tries, until this many times as many have failed to.
_PATIENCE = 3


@dataclass
class Budget:
    scripts: int
    seconds: float
    deadline: float = float("inf")

    @property
    def out_of_time(self) -> bool:
        return time.monotonic() > self.deadline


class Campaign:
    """A subject is what scripts are run for: a class, or an issue that reports a wrong result and so has none."""

    def __init__(self, tracker: Tracker, runner: Runner, budget: Budget, scripts_per_class: int, store: Store) -> None:
        self._tracker, self._runner, self._book = tracker, runner, runner.book
        self._budget, self._per_class, self._store = budget, scripts_per_class, store
        self._ranked: dict[str, list[Repro]] = {}
        self._judged: dict[Repro, tuple[int, list[History]]] = {}
        self._tried: set[Repro] = set()
        self.left_out: set[str] = set()
        """The subjects that had a script to run when the budget was spent."""

    def conduct(self, only: Sequence[str] = ()) -> None:
        tracker = self._tracker
        subjects = list(only) or [*tracker.classes, *tracker.wrong_results]
        self._budget.deadline = time.monotonic() + self._budget.seconds
        attached = [repro for repro in self._book.repros.values() if repro.origin == "attached"]
        self._runner.run([*attached, *tracker.bundled], self._budget.deadline)
        # With several releases the point is history, which belongs to each script: the best one's says nothing of the
        # others'. They come second, so that every class has had its turn.
        several = len({site.release for site in self._runner.sites if site.bench}) > 1
        for breadth in dict.fromkeys([1, self._per_class if several else 1]):
            for start in range(0, len(subjects), _BATCH):
                self._settle(subjects[start : start + _BATCH], breadth)
        classless = [subject for subject in self.by_subject() if subject not in tracker.issues_of]
        while self._check_cold(classless):
            pass
        self._book.save(self._store)
        self._budget.seconds = self._budget.deadline - time.monotonic()

    def _settle(self, subjects: list[str], breadth: int) -> None:
        runnable = any(site.bench for site in self._runner.sites)
        if not runnable and self._budget.scripts <= 0:
            return
        known = self.by_subject()
        if self._budget.scripts <= 0 or self._budget.out_of_time:
            # Ranking a class's scripts means compiling them all, and none could be started.
            self.left_out.update(s for s in subjects if not known[s] and self._tracker.has_code(s))
            subjects = [subject for subject in subjects if known[subject]]
        first = {s: [*self._candidates(s)[: breadth if runnable else 1], *self._followed(known[s])] for s in subjects}
        self._run(first)
        while runnable:
            known = self.by_subject()
            more = {subject: self._next(subject, known[subject]) for subject in subjects}
            if not self._run(more) and not self._check_cold(subjects):
                break
        for subject in self.left_out.intersection(subjects):
            # These runs are what keeps the class from being called fixed.
            for repro in self._candidates(subject) if self._looks_fixed(known[subject]) else ():
                self._runner.postpone(repro)
        self._book.save(self._store)

    def _run(self, wanted: dict[str, list[Repro]]) -> bool:
        """Run what the budget allows, and say whether there was anything."""
        runnable = any(site.bench for site in self._runner.sites)
        chosen = []
        for subject, repros in wanted.items():
            for repro in (repro for repro in repros if repro not in self._tried):
                self._tried.add(repro)
                costs = self._runner.is_due(repro) or not runnable
                if costs and (self._budget.scripts <= 0 or self._budget.out_of_time):
                    self.left_out.add(subject)
                    continue
                self._budget.scripts -= costs
                chosen.append((subject, repro))
        repros = [repro for _, repro in chosen]
        self._tracker.load_reported(repros if runnable else ())
        self._runner.run(repros, self._budget.deadline)
        self.left_out |= {subject for subject, repro in chosen if self._runner.is_due(repro)}
        return bool(chosen)

    def _next(self, subject: str, scripts: list[History]) -> list[Repro]:
        """The scripts to try now, given how the others did."""
        candidates = self._candidates(subject)
        untried = [repro for repro in candidates if repro not in self._tried]
        if self._looks_fixed(scripts):
            # One check can guard both a bug and a user's mistake, so every script has its say before that is claimed.
            return untried
        current = set(self._runner.runs.values())
        if any(run in current for script in scripts for run in script.reproduced):
            return []
        ran = {
            script.repro
            for script in scripts
            if current.intersection(script.having("passed", "different", "timeout", "flaky"))
        }
        exhausted = len(ran) >= self._per_class or len(candidates) - len(untried) >= _PATIENCE * self._per_class
        return [] if exhausted else untried[:1]

    def _looks_fixed(self, scripts: list[History]) -> bool:
        """Whether it would be called fixed, if the scripts that are still to be run had nothing against it."""
        heard = [script for script in scripts if any(run.attempts for run in script.verdicts)]
        return bool(heard) and class_status(heard, self._tracker.recipe).name == "fixed"

    def _candidates(self, subject: str) -> list[Repro]:
        """The reporters' scripts, the most promising first."""
        if subject not in self._ranked:
            tracker = self._tracker
            if subject in tracker.issues_of:
                repros = [repro for issue in tracker.issues_of[subject] for repro in tracker.scripts_of(issue)]
            else:
                repros = [repro for repro in tracker.scripts_of(subject) if states_a_check(repro.code)]
            self._ranked[subject] = sorted(repros, key=self._handicap)
        return self._ranked[subject]

    def _handicap(self, repro: Repro) -> Handicap:
        sites = self._runner.sites
        return handicap(
            repro.code,
            self._tracker.recipe,
            reported_on=self._tracker.versions.get(repro.issue_key or ""),
            releases={site.release for site in sites},
            has_gpu=any(site.bench and site.device == "gpu" for site in sites),
        )

    @staticmethod
    def _followed(scripts: Iterable[History]) -> list[Repro]:
        """A script with a history is run on every new release, even when a better one has come."""
        return [script.repro for script in scripts if script.having("reproduced", "passed", "flaky")]

    def by_subject(self) -> defaultdict[str, list[History]]:
        """The histories of each subject's scripts, as the runs so far show them."""
        found = defaultdict(list)
        repros = [repro for repro in self._book.repros.values() if self._tracker.is_current(repro)]
        started = [repro for repro in repros if any(run.attempts for run in self._book.runs[repro.repro_id])]
        self._tracker.load_reported(started)
        for repro in repros:
            runs = self._book.runs[repro.repro_id]
            size = sum(len(run.attempts) + 1 for run in runs)
            if repro not in self._judged or self._judged[repro][0] != size:
                self._judged[repro] = size, histories(repro, judge(repro, runs, self._tracker))
            for history in self._judged[repro][1]:
                found[history.class_id or repro.issue_key or repro.repro_id].append(history)
        return found

    def _check_cold(self, subjects: Iterable[str]) -> bool:
        known = self.by_subject()
        current = set(self._runner.runs.values())
        return self._runner.check_cold(run for subject in subjects for run in decisive(known[subject], current))


def decisive(scripts: Sequence[History], current: set[Run]) -> Iterator[Run]:
    """The runs that a status rests on and that have not been checked in a new interpreter."""
    runs = [run for script in scripts for turn in (script.fix, script.regression) for run in turn or ()]
    # Another failure keeps a script from counting as fixed, and how memory is misused can depend on the process.
    runs += [run for script in scripts if script.reproduced for run in script.having("different")]
    # Of the scripts that still fail, one is enough. A reporter's own is the better witness.
    failing = sorted((script for script in scripts if script.reproduced and not script.fix), key=_is_bundled)
    for device in {script.device for script in failing}:
        newest = [script.reproduced[-1] for script in failing if script.device == device]
        newest = [run for run in newest if run in current]
        runs += [] if any(run.cold for run in newest) else newest[:1]
    if not any(script.reproduced for script in scripts):
        # Some failures need a new process: they happen while the framework is imported, or when it is torn down.
        passing = [script.having("passed") for script in scripts if not _is_bundled(script) and script.having("passed")]
        runs += [] if not passing or any(all(run.cold for run in each) for each in passing) else passing[0]
    yield from (run for run in runs if not run.cold)
    yield from (run for script in scripts for run, verdict in script.verdicts.items() if verdict.disputed)


def _is_bundled(script: History) -> bool:
    return script.repro.origin == "bundled"
