"""Running given scripts at every site, and writing the runs in the logbook."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from faultatlas_classifier.repro.bench import Job
from faultatlas_classifier.repro.history import POSTPONED
from faultatlas_classifier.repro.logbook import Logbook, Run
from faultatlas_classifier.repro.preparing import depends_on_chance, without_comments
from faultatlas_classifier.repro.releases.recipes import Recipe, covers
from faultatlas_classifier.repro.repros import Repro
from faultatlas_classifier.repro.sandbox.launcher import Attempt, Unavailable
from faultatlas_classifier.repro.sites import Site
from faultatlas_classifier.repro.verdicts import COLD_TO_OVERRULE
from faultatlas_miner.progress import Progress, silent

NEEDS_GPU = "the script needs a GPU, and this run had none"


@dataclass
class Runner:
    sites: Sequence[Site]
    book: Logbook
    recipe: Recipe | None
    repeats: int
    again: bool = False
    """Run a script even where nothing has changed since its last run."""
    progress: Progress = silent
    runs: dict[tuple[Repro, Site], Run] = field(default_factory=dict)
    """The run that stands for each script at each site, whether it is new or was made before."""
    new: set[Run] = field(default_factory=set)
    losses: list[str] = field(default_factory=list)
    """For each script that a working bench could not run, why."""
    _done: int = 0

    def is_due(self, repro: Repro) -> bool:
        """Whether running it would start it anywhere."""
        return any(site.bench and not self._standing(repro, site) for site in self._sites_for(repro))

    def run(self, repros: Sequence[Repro], start_by: float = float("inf")) -> None:
        for site in self.sites:
            wanted = [repro for repro in dict.fromkeys(repros) if site in self._sites_for(repro)]
            due = [r for r in wanted if not self._obstacle(r, site) and not self._standing(r, site)]
            jobs = [Job(repro.code, self._repeats(repro), start_by=start_by) for repro in due]
            for repro, attempts in zip(due, self._attempts(site, jobs), strict=False):
                if isinstance(attempts, Unavailable):
                    self._decline(repro, site, str(attempts))
                elif attempts and site.bench:
                    run = Run(repro.repro_id, site.release, self._device(repro, site), site.bench.setup.environment)
                    self._add(repro, site, run, attempts)
            for repro in wanted:
                if obstacle := self._obstacle(repro, site):
                    self._decline(repro, site, obstacle)
                elif standing := self._standing(repro, site):
                    self.runs[repro, site] = standing

    def postpone(self, repro: Repro) -> None:
        for site in self._sites_for(repro):
            if site.bench and not self._standing(repro, site):
                self._decline(repro, site, POSTPONED)

    def _decline(self, repro: Repro, site: Site, obstacle: str) -> None:
        """Record that a script was not started, unless that is on record already."""
        known = self.runs.get((repro, site)) if self.again else self.book.latest(repro, site.release, None, obstacle)
        if known and known.device == site.device:
            self.runs[repro, site] = known
        else:
            self._add(repro, site, Run(repro.repro_id, site.release, site.device, obstacle=obstacle), [])

    def check_cold(self, runs: Iterable[Run]) -> bool:
        """Start these runs' scripts again, each in a new interpreter. Returns whether any could be."""
        wanted, checked = set(runs), False
        for site in self.sites:
            due = [(repro, run) for (repro, at), run in self.runs.items() if at is site and run in wanted]
            jobs = [Job(repro.code, COLD_TO_OVERRULE if run.cold else 1, cold=True) for repro, run in due]
            for (repro, run), attempts in zip(due, self._attempts(site, jobs), strict=False):
                if not isinstance(attempts, Unavailable):
                    self.book.record(repro, run, attempts)
                    checked = True
        return checked

    def _attempts(self, site: Site, jobs: list[Job]) -> Iterator[list[Attempt] | Unavailable]:
        if not jobs or site.bench is None:
            return
        for other in self.sites:
            if other.bench and other is not site:
                other.bench.rest()
        total = self._done + len(jobs)
        try:
            for attempts in site.bench.run_all(jobs):
                self._done += 1
                self.progress(self._done, total)
                if isinstance(attempts, Unavailable):
                    self.losses.append(str(attempts))
                yield attempts
        except Unavailable as obstacle:
            site.bench, site.obstacle = None, str(obstacle)

    def _add(self, repro: Repro, site: Site, run: Run, attempts: list[Attempt]) -> None:
        self.book.record(repro, run, attempts, site.bench.setup if attempts and site.bench else None)
        self.runs[repro, site] = run
        self.new.add(run)

    def _repeats(self, repro: Repro) -> int:
        if repro.origin == "bundled":
            # Ours are known not to be flaky, and the check in a new interpreter is a second attempt anyway.
            return 1
        return self.repeats * (3 if depends_on_chance(repro.code) else 1)

    def _sites_for(self, repro: Repro) -> list[Site]:
        return [site for site in self.sites if covers(repro.header.releases, site.release)]

    def _obstacle(self, repro: Repro, site: Site) -> str | None:
        return site.obstacle or (NEEDS_GPU if repro.header.gpu and site.device == "cpu" else None)

    def _standing(self, repro: Repro, site: Site) -> Run | None:
        if (repro, site) in self.runs or self.again or site.bench is None:
            return self.runs.get((repro, site))
        return self.book.latest(repro, site.release, site.bench.setup.environment)

    def _device(self, repro: Repro, site: Site) -> str:
        """A script that keeps to the CPU says nothing about a GPU, even when it was offered one."""
        code = without_comments(repro.code)
        patterns = self.recipe and self.recipe.patterns
        on_cpu = patterns and patterns.keeps_to_cpu.search(code) and not patterns.uses_gpu.search(code)
        return "cpu" if on_cpu else site.device
