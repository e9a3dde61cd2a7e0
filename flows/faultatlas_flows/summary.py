"""What a job has done so far."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

from faultatlas_flows.importing import Imported
from faultatlas_miner.sources.github.sync import Outcome
from faultatlas_miner.text import tally_of


class Problem(NamedTuple):
    text: str
    transient: bool = False
    """Trying the step again in a minute may go better."""


@dataclass(frozen=True)
class Summary:
    """A field is None until a step has set it."""

    imported: Imported | None = None
    synced: tuple[Outcome, ...] = ()
    failures: int | None = None
    classes: int | None = None
    labels: Mapping[str, int] | None = None
    verdicts: Mapping[str, int] | None = None
    notes: tuple[str, ...] = ()
    reports: tuple[Path, ...] = ()
    problems: tuple[Problem, ...] = ()
    """The job goes on despite these, but is no success."""

    def with_problems(self, *problems: Problem) -> Self:
        return replace(self, problems=(*self.problems, *problems))

    def lines(self) -> list[str]:
        read = [outcome.issues for outcome in self.synced] + ([self.imported.issues] if self.imported else [])
        figures = {"Issues read:": sum(read) if read else None, "Failures found:": self.failures}
        figures |= {"Classes:": self.classes}
        tallies = {"Labels:": self.labels, "Verdicts:": self.verdicts}
        rows = [(name, f"{figure:,}") for name, figure in figures.items() if figure is not None]
        rows += [(name, tally_of(tally)) for name, tally in tallies.items() if tally is not None]
        rows += [("", note) for note in dict.fromkeys(self.notes)]
        rows += [("Report:", str(page)) for page in self.reports]
        return [f"{name:<16}{value}" for name, value in rows]
