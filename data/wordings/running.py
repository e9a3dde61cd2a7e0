"""Running the catalogue on real releases."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from data.wordings.scripts import Trial, trials
from faultatlas_classifier.repro.bench import Job
from faultatlas_classifier.repro.lab import Lab
from faultatlas_classifier.repro.releases.recipes import load_recipe

RELEASES = ("1.7.1", "1.8.5", "2.5.2", "2.6.2", "3.0.0", "3.1.1", "3.3.1")


class Outcome(NamedTuple):
    trial: Trial
    release: str
    output: str


def failed_trials(cache: Path) -> Iterator[Outcome]:
    recipe = load_recipe("paddle")
    assert recipe
    with Lab(recipe, cache) as lab:
        for release in lab.releases(RELEASES):
            todo = list(trials(release.name))
            print(f"{release.name}: {len(todo)} scripts", file=sys.stderr)
            bench = lab.bench(release)
            for trial, [attempt] in zip(todo, bench.run_all([Job(trial.code) for trial in todo]), strict=True):
                if attempt.status:
                    yield Outcome(trial, release.name, attempt.output)
            bench.rest()
