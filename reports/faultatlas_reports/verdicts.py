"""What each class's scripts did on each release."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from faultatlas_classifier.repro.releases.recipes import release_order
from faultatlas_reports.snapshot import Snapshot

COULD_NOT_RUN = ("not-run", "incompatible", "timeout")


@dataclass(frozen=True)
class Run:
    verdict: str
    reason: str
    ran_at: datetime


@dataclass(frozen=True)
class Repro:
    """One script on one device. Scripts are never mixed: one's pass and another's failure are not a history."""

    class_id: str
    repro_id: str
    device: str
    issue: int | None
    source: str
    url: str | None
    code: str
    minimal_code: str | None
    minimal_on: str | None
    fixed_in: str | None
    regressed_in: str | None
    runs: dict[str, Run]
    """By release, oldest first."""

    def releases(self, verdict: str) -> list[str]:
        return [release for release, run in self.runs.items() if run.verdict == verdict]

    @property
    def started(self) -> bool:
        return any(run.verdict != "not-run" for run in self.runs.values())

    @property
    def releases_judged(self) -> int:
        return sum(run.verdict not in COULD_NOT_RUN for run in self.runs.values())


def load_repros(snapshot: Snapshot) -> dict[str, list[Repro]]:
    """Each class's scripts, the most telling first."""
    runs: dict[tuple[str, str], dict[str, Run]] = defaultdict(dict)
    for row in sorted(snapshot.rows("FROM runs ORDER BY release"), key=lambda row: release_order(row["release"])):
        runs[row["repro_id"], row["device"]][row["release"]] = Run(row["verdict"], row["reason"], row["ran_at"])
    repros = defaultdict(list)
    for row in snapshot.rows("""
        SELECT class_id, r.repro_id, device, r.issue, coalesce(ref, concat_ws(' ', origin, name)) AS source, url, code,
            minimal_code, minimal_on, r.fixed_in, r.regressed_in
        FROM repros r JOIN classes c USING (class_id) LEFT JOIN issues USING (issue)
        ORDER BY r.repro_id IS DISTINCT FROM c.repro_id, r.regressed_in IS NULL, r.fixed_in IS NULL,
            r.repro_id NOT IN (SELECT repro_id FROM runs WHERE verdict = 'reproduced'),
            r.repro_id NOT IN (SELECT repro_id FROM runs WHERE verdict != 'not-run'), length(code), r.repro_id, device
    """):
        if history := runs[row["repro_id"], row["device"]]:
            repros[row["class_id"]].append(Repro(**row, runs=history))
    return dict(repros)


def distinct(repros: list[Repro]) -> list[Repro]:
    """The first script of each history."""
    histories: dict[object, Repro] = {}
    for repro in repros:
        verdicts = tuple((release, run.verdict) for release, run in repro.runs.items())
        histories.setdefault((repro.device, verdicts), repro)
    return list(histories.values())
