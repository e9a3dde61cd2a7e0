"""A script's history over releases, and the status that a class has from its scripts' histories."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

from packaging.version import InvalidVersion, Version

from faultatlas_classifier.repro.logbook import Run
from faultatlas_classifier.repro.releases.recipes import Recipe, covers, release_order
from faultatlas_classifier.repro.repros import Repro
from faultatlas_classifier.repro.symptoms import is_defect
from faultatlas_classifier.repro.verdicts import Verdict

POSTPONED = "the budget ran out first"

StatusName = Literal["unconfirmed", "confirmed", "fixed", "regressed", "changed", "intended"]


@dataclass(frozen=True)
class History:
    """One script on one device."""

    repro: Repro
    device: str
    class_id: str | None
    verdicts: dict[Run, Verdict]
    """The run that speaks for each release, oldest release first."""

    def having(self, *names: str) -> list[Run]:
        return [run for run, verdict in self.verdicts.items() if verdict.name in names]

    @cached_property
    def fix(self) -> tuple[Run, Run] | None:
        """The runs between which `reproduced` turned into `passed` for good."""
        if not self.reproduced:
            return None
        ran = self.having("reproduced", "passed", "different", "flaky", "timeout")
        tail = len(ran)
        while self.verdicts[ran[tail - 1]].name == "passed":
            tail -= 1
        return (self.reproduced[-1], ran[tail]) if tail < len(ran) else None

    @cached_property
    def regression(self) -> tuple[Run, Run] | None:
        """The latest runs between which `passed` turned into `reproduced`."""
        steps = pairwise(self.having("reproduced", "passed"))
        turns = [(old, new) for old, new in steps if old not in self.reproduced and new in self.reproduced]
        return turns[-1] if turns else None

    @cached_property
    def reproduced(self) -> list[Run]:
        return self.having("reproduced")

    @property
    def latest(self) -> Run:
        """On the newest release that the script was started on, if there is one."""
        return [run for run in self.verdicts if run.attempts or not any(r.attempts for r in self.verdicts)][-1]

    @property
    def fixed_in(self) -> str | None:
        return self.fix[1].release if self.fix else None

    @property
    def regressed_in(self) -> str | None:
        return self.regression[1].release if self.regression else None


def histories(repro: Repro, verdicts: Mapping[Run, Verdict]) -> list[History]:
    """One per device for the script's own class, then one for each other class that it has reproduced."""
    found = []
    for device in sorted({run.device for run in verdicts}):
        # A later run replaces an earlier one, unless it could not be made.
        runs = sorted((run for run in verdicts if run.device == device), key=lambda run: bool(run.attempts))
        latest = sorted({run.release: run for run in runs}.values(), key=lambda run: release_order(run.release))
        shown = [verdicts[run].class_id for run in reversed(latest) if verdicts[run].name == "reproduced"]
        for class_id in dict.fromkeys(shown or [verdicts[latest[-1]].class_id]):
            found.append(History(repro, device, class_id, {run: _as_seen(class_id, verdicts[run]) for run in latest}))
    return found


def _as_seen(class_id: str | None, verdict: Verdict) -> Verdict:
    elsewhere = verdict.name == "reproduced" and verdict.class_id != class_id
    return Verdict("different", verdict.reason) if elsewhere else verdict


@dataclass(frozen=True)
class Status:
    name: StatusName
    reason: str
    fixed_in: str | None = None
    regressed_in: str | None = None
    repro_id: str | None = None


def class_status(scripts: Sequence[History], recipe: Recipe | None) -> Status:
    proven = [script for script in scripts if script.reproduced]
    if recipe is None or not proven:
        return _unconfirmed(scripts)
    if not any(run.cold for script in proven for run in script.reproduced):
        return Status("unconfirmed", "reproduced in a fork only; the next confirm checks it in a new interpreter")
    failing = sorted((script for script in proven if not script.fix), key=_newest_reproduction, reverse=True)
    turned = [_turned(script, script.regression, recipe) for script in failing if script.regression]
    if turned:
        return min(turned, key=lambda status: status.name != "regressed")
    fixed = [script for script in proven if script.fix]
    if not fixed:
        return _confirmed(failing[0])
    last = max(fixed, key=lambda script: release_order(script.fixed_in or ""))
    fixed_in = last.fixed_in or ""
    for script in scripts:
        if doubt := _doubt(script, fixed_in):
            confirmed = _confirmed(script if script.reproduced else last)
            reason = f"{confirmed.reason}; one script passes from {fixed_in}, but another {doubt}"
            return Status("confirmed", reason, repro_id=confirmed.repro_id)
    reason = f"reproduced on {last.reproduced[-1].release}, and passes from {fixed_in} ({last.device})"
    return Status("fixed", reason, fixed_in=fixed_in, repro_id=last.repro.repro_id)


def _doubt(script: History, fixed_in: str) -> str | None:
    """What this script has against calling its class fixed in that release."""
    since = [
        verdict for run, verdict in script.verdicts.items() if release_order(run.release) >= release_order(fixed_in)
    ]
    if script.fix:
        return None
    if any(verdict.name == "flaky" for verdict in since):
        return "is flaky"
    if any(verdict.reason == POSTPONED for verdict in since):
        return "has not been tried"
    # A script for an API that is gone cannot run, so it has no say.
    if not script.reproduced or not covers(script.repro.header.releases, fixed_in):
        return None
    outcomes = {verdict.name for verdict in since} - {"not-run"}
    if not outcomes:
        return "has not been run there"
    return None if outcomes == {"incompatible"} else "still fails"


def _turned(script: History, turn: tuple[Run, Run], recipe: Recipe) -> Status:
    before, after = turn
    failure = script.verdicts[script.reproduced[-1]].failure
    undone = release_order(script.reproduced[0].release) < release_order(before.release)
    name: StatusName = "regressed" if undone or (failure and is_defect(failure, recipe)) else "changed"
    what = "fails again" if undone else "fails" if name == "regressed" else "is rejected"
    reason = f"passes on {before.release}, and {what} from {after.release} ({script.device})"
    return Status(name, reason, regressed_in=after.release, repro_id=script.repro.repro_id)


def _confirmed(script: History) -> Status:
    reason = f"reproduced on {script.reproduced[-1].release} ({script.device})"
    return Status("confirmed", reason, repro_id=script.repro.repro_id)


def _unconfirmed(scripts: Iterable[History]) -> Status:
    order = ("flaky", "passed", "different", "timeout", "incompatible", "not-run", "reproduced")
    newest_first = [(run, verdict, script) for script in scripts for run, verdict in reversed(script.verdicts.items())]
    # A release that lacks the script's whole API says less than one on which the script got somewhere.
    run, verdict, script = min(newest_first, key=lambda e: (order.index(e[1].name), "No module named" in e[1].reason))
    return Status("unconfirmed", f"{verdict.name} on {run.release}: {verdict.reason}", repro_id=script.repro.repro_id)


def _newest_reproduction(script: History) -> tuple[Version, bool, bool]:
    return release_order(script.reproduced[-1].release), script.reproduced[-1].cold, script.repro.origin != "bundled"


def reported_after_fix(reported_on: str | None, fixed_in: str) -> bool:
    """Whether a report on that release makes a regression likely. `develop` and 0.0.0 could be of any age."""
    try:
        return Version(reported_on or "") >= Version(release_order(fixed_in).public)
    except InvalidVersion:
        return False
