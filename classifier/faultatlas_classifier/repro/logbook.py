"""The run log of one profile, in memory."""

import uuid
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import astuple, dataclass, field
from datetime import UTC, datetime
from typing import Self

from faultatlas_classifier.repro.bench import Setup
from faultatlas_classifier.repro.repros import Repro
from faultatlas_classifier.repro.sandbox.launcher import Attempt
from faultatlas_miner.parse.redaction import redact
from faultatlas_miner.store import runs as queries
from faultatlas_miner.store.database import Store


@dataclass(eq=False)
class Run:
    """One script on one release and device."""

    repro_id: str
    release: str
    device: str
    environment: str | None = None
    obstacle: str | None = None
    """Why the script was not started."""
    ran_at: datetime = field(default_factory=lambda: datetime.now(UTC).replace(tzinfo=None))
    run_id: str = field(default_factory=lambda: uuid.uuid4().hex)
    attempts: list[Attempt] = field(default_factory=list)

    @property
    def cold(self) -> bool:
        return any(attempt.cold for attempt in self.attempts)


@dataclass
class Logbook:
    repros: dict[str, Repro] = field(default_factory=dict)
    runs: defaultdict[str, list[Run]] = field(default_factory=lambda: defaultdict(list))
    """By repro id, oldest first."""
    _unsaved: dict[Run, Setup | None] = field(default_factory=dict)

    @classmethod
    def load(cls, store: Store, profile: str) -> Self:
        with store.read() as connection:
            scripts, runs, attempts = queries.load_log(connection, profile)
        book = cls({row.pop("repro_id"): Repro(**row) for row in scripts})
        by_id = {row["run_id"]: Run(**row) for row in runs}
        for row in attempts:
            del row["attempt"]
            by_id[row.pop("run_id")].attempts.append(Attempt(**row))
        for run in by_id.values():
            book.runs[run.repro_id].append(run)
        return book

    def latest(self, repro: Repro, release: str, environment: str | None, obstacle: str | None = None) -> Run | None:
        """The run that a new one would only repeat."""
        wanted = (release, environment, obstacle)
        runs = reversed(self.runs[repro.repro_id])
        return next((run for run in runs if (run.release, run.environment, run.obstacle) == wanted), None)

    def record(self, repro: Repro, run: Run, attempts: Iterable[Attempt] = (), setup: Setup | None = None) -> None:
        """Add a run, or more attempts to one that is known."""
        self.repros[repro.repro_id] = repro
        if run not in self.runs[repro.repro_id]:
            self.runs[repro.repro_id].append(run)
        run.attempts.extend(attempts)
        self._unsaved[run] = setup or self._unsaved.get(run)

    def save(self, store: Store) -> None:
        if not self._unsaved:
            return
        runs = list(self._unsaved)
        setups = {setup.environment: setup for setup in self._unsaved.values() if setup}
        rows: queries.Rows = {
            "repro_scripts": [script_row(repro) for repro in {self.repros[run.repro_id] for run in runs}],
            "run_environments": list(map(astuple, setups.values())),
            "run_log": [(r.run_id, r.repro_id, r.release, r.device, r.environment, r.obstacle, r.ran_at) for r in runs],
            "attempts": [
                (run.run_id, index, each.status, redact(each.output), each.seconds, each.cold, each.stopped_by)
                for run in runs
                for index, each in enumerate(run.attempts)
            ],
        }
        with store.write() as connection:
            queries.save_log(connection, rows)
        self._unsaved.clear()


def script_row(repro: Repro) -> tuple[object, ...]:
    return (repro.repro_id, *astuple(repro))
