"""Trying one script by hand on several releases. Nothing is stored."""

from collections.abc import Sequence

from faultatlas_classifier.repro.campaign import decisive
from faultatlas_classifier.repro.history import History, histories
from faultatlas_classifier.repro.logbook import Logbook
from faultatlas_classifier.repro.repros import Repro
from faultatlas_classifier.repro.runner import Runner
from faultatlas_classifier.repro.sites import Site
from faultatlas_classifier.repro.tracker import Tracker
from faultatlas_classifier.repro.verdicts import judge


def trace(repro: Repro, sites: Sequence[Site], tracker: Tracker, repeats: int) -> list[History]:
    """The script's history over those releases, one per device."""
    runner = Runner(sites, Logbook(), tracker.recipe, repeats)
    runner.run([repro])
    while True:
        found = histories(repro, judge(repro, runner.book.runs[repro.repro_id], tracker))
        if not runner.check_cold(decisive(found, set(runner.runs.values()))):
            return list({history.device: history for history in reversed(found)}.values())
