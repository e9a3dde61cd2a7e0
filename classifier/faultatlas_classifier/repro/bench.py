"""A bench: one release on one device, ready to run scripts."""

import hashlib
import queue
import re
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, Executor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Protocol

from faultatlas_classifier.repro.options import Device
from faultatlas_classifier.repro.preparing import needs_cold_start
from faultatlas_classifier.repro.releases.recipes import Recipe
from faultatlas_classifier.repro.releases.shelf import locked
from faultatlas_classifier.repro.sandbox.gpus import Gpu
from faultatlas_classifier.repro.sandbox.launcher import STARTUP_SECONDS, Attempt, Plan, Sandbox, Unavailable, last_line

# A script is started at least twice. Further repeats are made only while they are this cheap.
_REPEAT_SECONDS = 3
# An import that fails once fails always.
_NO_MODULE = re.compile(r"\nModuleNotFoundError: .*\n\Z")


@dataclass(frozen=True)
class Job:
    code: str
    repeats: int = 1
    cold: bool = False
    """Otherwise the script gets a fork of a warm interpreter, where that cannot change its outcome."""
    start_by: float = float("inf")
    """On the monotonic clock. A job that has not started by then makes no attempt."""


@dataclass(frozen=True)
class Setup:
    """What a run was made with."""

    environment: str
    """A digest that changes whenever an earlier run might now end otherwise."""
    python: str
    packages: tuple[str, ...]
    gpu: str | None
    driver: str | None
    cuda: str | None


class AnyBench(Protocol):
    """One on this machine, or a worker's."""

    @property
    def setup(self) -> Setup: ...

    def run_all(self, jobs: Sequence[Job]) -> Iterator[list[Attempt] | Unavailable]:
        """Each job's attempts, or why that one job could not be run. Raises `Unavailable` when none can."""

    def rest(self) -> None: ...


class Bench:
    def __init__(
        self, release: str, recipe: Recipe, plan: Plan, gpus: list[Gpu], pool: Executor, locks: Path, stamp: int = 0
    ) -> None:
        self.release = release
        self.device: Device = "gpu" if gpus else "cpu"
        self.interpreter = plan.interpreter
        self.gpu = gpus[0] if gpus else None
        self.cuda: str | None = None
        card = self.gpu and (self.gpu.name, self.gpu.driver)
        identity = (self.interpreter.version, self.interpreter.packages, stamp, card, plan.limits)
        self._environment = hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
        self._recipe, self._plan, self._pool, self._locks = recipe, plan, pool, locks
        self._free_gpus: queue.Queue[Gpu] = queue.Queue()
        for gpu in gpus:
            self._free_gpus.put(gpu)
        self._idle: list[Sandbox] = []
        self._busy: set[Sandbox] = set()
        self._forks = self._stopped = False

    @property
    def setup(self) -> Setup:
        packages = tuple(f"{name}=={version}" for name, version in self.interpreter.packages.items())
        name, driver = (self.gpu.name, self.gpu.driver) if self.gpu else (None, None)
        return Setup(self._environment, self.interpreter.version, packages, name, driver, self.cuda)

    def run(self, code: str) -> Attempt:
        """Run a script once, in a new interpreter in a new sandbox."""
        return self._pool.submit(self._attempt, code, warm=False).result()

    def run_all(self, jobs: Sequence[Job]) -> Iterator[list[Attempt]]:
        """Each job's attempts, in order. Jobs run side by side: one per worker, and at most one per GPU."""
        self.check()
        warm = [self._forks and not job.cold and not needs_cold_start(job.code, self._recipe.module) for job in jobs]
        return self._pool.map(self._work, jobs, warm)

    def check(self) -> None:
        """Raise `Unavailable` unless the framework works here, so that a broken bench is not blamed on a script."""
        if self._defect:
            raise Unavailable(self._defect)

    def rest(self) -> None:
        """Free the memory of the warm interpreters."""
        while self._idle:
            self._idle.pop().close()

    def stop(self) -> None:
        """End the scripts that are running, and start no more."""
        self._stopped = True
        for sandbox in self._busy.copy():
            sandbox.kill()

    @cached_property
    def _defect(self) -> str | None:
        # CUDA does not survive a fork, and some hosts forbid the nested namespaces that keep forks apart.
        self._forks = not self.gpu and not self._pool.submit(self._attempt, "", warm=True).result().cold
        if self._forks:
            return None
        code = self._recipe.gpu_probe if self.gpu else self._recipe.preload
        probe = self._pool.submit(self._attempt, code, warm=False, seconds=STARTUP_SECONDS).result()
        if probe.status != 0:
            task = "use the GPU" if self.gpu else "be imported"
            cause = f"it reached the {probe.stopped_by} limit" if probe.stopped_by else last_line(probe.output)
            return f"{self._recipe.module} {self.release} cannot {task} in the sandbox: {cause}"
        self.cuda = found[1] if (found := re.search(r"^CUDA (\S+)$", probe.output, re.MULTILINE)) else None
        return None

    def _work(self, job: Job, warm: bool) -> list[Attempt]:
        if time.monotonic() > job.start_by:
            return []
        attempts = [self._attempt(job.code, warm)]
        while (
            len(attempts) < job.repeats and not attempts[-1].stopped_by and not _NO_MODULE.search(attempts[-1].output)
        ):
            if len(attempts) >= 2 and sum(attempt.seconds for attempt in attempts) > _REPEAT_SECONDS:
                break
            attempts.append(self._attempt(job.code, warm))
        return attempts

    def _attempt(self, code: str, warm: bool, seconds: float | None = None) -> Attempt:
        if warm:
            with suppress(Unavailable), self._warm_sandbox() as sandbox:
                return self._supervised(sandbox, code, seconds)
        with self._cold_sandbox() as sandbox:
            return self._supervised(sandbox, code, seconds)

    def _supervised(self, sandbox: Sandbox, code: str, seconds: float | None) -> Attempt:
        self._busy.add(sandbox)
        try:
            if self._stopped:
                raise CancelledError
            return sandbox.run(code, seconds)
        finally:
            self._busy.discard(sandbox)

    @contextmanager
    def _warm_sandbox(self) -> Iterator[Sandbox]:
        try:
            sandbox = self._idle.pop()
        except IndexError:
            sandbox = Sandbox(replace(self._plan, preload=self._recipe.preload, reseed=self._recipe.reseed))
        try:
            yield sandbox
        finally:
            if sandbox.alive:
                self._idle.append(sandbox)

    @contextmanager
    def _cold_sandbox(self) -> Iterator[Sandbox]:
        with ExitStack() as held:
            gpu = self._free_gpus.get() if self.gpu else None
            if gpu:
                held.callback(self._free_gpus.put, gpu)
                # Another faultatlas on this host may want the card too, and one repro may fill its memory.
                held.enter_context(locked(self._locks / f"{gpu.uuid}.lock"))
            yield held.enter_context(Sandbox(replace(self._plan, gpu=gpu)))
