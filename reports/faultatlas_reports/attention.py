"""What needs the maintainer this week."""

from collections.abc import Sequence
from dataclasses import dataclass

from faultatlas_classifier.repro.releases.recipes import release_order
from faultatlas_reports.classes import FailureClass
from faultatlas_reports.growth import Growth, growth
from faultatlas_reports.verdicts import Repro
from faultatlas_reports.weeks import Week
from faultatlas_reports.wording import count


@dataclass(frozen=True)
class Finding:
    failure_class: FailureClass
    evidence: str
    action: str


class Findings:
    def __init__(self, classes: Sequence[FailureClass], repros: dict[str, list[Repro]], week: Week | None) -> None:
        self._classes = classes
        self._repros = repros
        self._week = week

    def regressions(self) -> list[Finding]:
        return [self._finding(c, self._turn(c)) for c in self._classes if c.status == "regressed"]

    def changed(self) -> list[Finding]:
        return [self._finding(c, self._turn(c)) for c in self._classes if c.status == "changed"]

    def new(self) -> list[Finding]:
        new = [c for c in self._classes if self._first_seen_now(c) and not c.generic]
        new.sort(key=lambda c: (-c.this_week, c.cause != "framework", c.status != "confirmed"))
        return [self._finding(c, f"{_size(c)}, the first on {c.first_seen:%Y-%m-%d}.") for c in new]

    def unclear(self) -> list[Finding]:
        """A bare symptom is put in a class of its own, which does not make its failure a new one."""
        return [self._finding(c, f"{_size(c)}.") for c in self._classes if c.generic and self._first_seen_now(c)]

    def growing(self) -> list[Finding]:
        known = [c for c in self._classes if c.weekly and not self._first_seen_now(c)]
        rises = sorted(((c, rise) for c in known if (rise := growth(c.weekly))), key=lambda pair: pair[1].p_value)
        return [self._finding(c, _rise(c, rise)) for c, rise in rises]

    def largest(self, most: int) -> list[Finding]:
        return [self._finding(c, f"{_size(c)}.") for c in self._classes[:most]]

    def _first_seen_now(self, c: FailureClass) -> bool:
        # An undated report may be years old.
        return bool(self._week and c.first_seen and c.first_seen >= self._week.start and not c.undated)

    def _finding(self, c: FailureClass, evidence: str) -> Finding:
        return Finding(c, evidence, next_action(c, self._repros.get(c.class_id, [])))

    def _turn(self, c: FailureClass) -> str:
        passed = _last_pass(c, self._repros.get(c.class_id, []))
        turn = f"Passes on {passed}, fails on {c.regressed_in}" if passed else f"Fails from {c.regressed_in}"
        return f"{turn}. {_size(c)}."


def next_action(c: FailureClass, repros: Sequence[Repro]) -> str:
    match c.status:
        case "regressed":
            passed = _last_pass(c, repros) or "the release before"
            return f"Bisect from {passed} to {c.regressed_in} with its repro."
        case "changed":
            return f"Decide whether {c.regressed_in} rejects this on purpose."
        case "intended":
            return "Tell the reporters that this is intended."
        case "fixed":
            return f"Ask reporters on older releases to try {c.fixed_in}."
        case "confirmed":
            # The cause is a guess from the error's kind, and a check can guard a bug as well as a mistake.
            advice = {
                "framework": "assign an owner",
                "user": "check whether it is a usage error that a reply or a clearer message would settle",
                "environment": "check whether the installation guide covers it",
            }.get(c.cause or "", "read its repro and decide who owns it")
            releases = repros[0].releases("reproduced") if repros else []
            return f"It reproduces on {releases[-1]}: {advice}." if releases else f"It reproduces: {advice}."
    return _to_confirm(c, repros)


def _to_confirm(c: FailureClass, repros: Sequence[Repro]) -> str:
    if c.closed_issues == c.issues:
        return "No report of it is open: check that it was answered, since closed is not fixed."
    if c.generic:
        return "This symptom has many causes: ask for the full log."
    if not repros:
        if c.has_script:
            return "No script of it has been run: try the code in its reports."
        return "No script was found in its reports: ask for one."
    release, run = list(repros[0].runs.items())[-1]
    match run.verdict:
        case "not-run":
            return "Its script was not run here: try it on a machine like the reporter's."
        case "passed":
            return f"Code from its thread passes on {release}, but may never reach the failure: ask for a full script."
        case "flaky":
            return f"Its script fails only sometimes on {release}: look for a race or a random input."
    return "Its script did not show the failure: ask for one that runs on its own."


def _last_pass(c: FailureClass, repros: Sequence[Repro]) -> str | None:
    turn = release_order(c.regressed_in or "")
    turned = [repro for repro in repros if repro.regressed_in == c.regressed_in]
    passes = [release for repro in turned[:1] for release in repro.releases("passed") if release_order(release) < turn]
    return passes[-1] if passes else None


def _size(c: FailureClass) -> str:
    issues = count(c.issues, "issue")
    return issues if c.anonymous else f"{count(c.reporters, 'reporter')} in {issues}"


def _rise(c: FailureClass, rise: Growth) -> str:
    chance = "p < 0.001" if rise.p_value < 0.001 else f"p = {rise.p_value:.3f}"
    who = f"{rise.reporters} issues, perhaps by one person," if c.anonymous else count(rise.reporters, "reporter")
    return f"{who} this week, against {rise.usual:.1f} a week in the {rise.weeks} weeks before ({chance})."
