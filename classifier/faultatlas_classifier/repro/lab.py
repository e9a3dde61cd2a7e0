"""The lab: it sets up a bench for each release of one framework."""

import os
import shutil
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import Self

import psutil

from faultatlas_classifier.repro.bench import Bench
from faultatlas_classifier.repro.options import ConfirmSettings, Device
from faultatlas_classifier.repro.releases import conda
from faultatlas_classifier.repro.releases.choices import INSTALLED, Release, resolve
from faultatlas_classifier.repro.releases.environments import Environments
from faultatlas_classifier.repro.releases.recipes import Recipe
from faultatlas_classifier.repro.sandbox.gpus import Gpu, find_gpus
from faultatlas_classifier.repro.sandbox.interpreters import describe, precompile
from faultatlas_classifier.repro.sandbox.launcher import Plan, Unavailable, require_linux, run_cold
from faultatlas_miner.progress import Notify, quiet


class Lab:
    """Use it in a `with` block, at whose end every sandbox is gone.

    >>> with Lab(load_recipe("paddle"), cache) as lab:  # doctest: +SKIP
    ...     [release] = lab.releases(["2.6.2"])
    ...     print(lab.bench(release).run("import paddle; print(paddle.__version__)").output)
    """

    def __init__(
        self, recipe: Recipe, cache: Path, settings: ConfirmSettings | None = None, notify: Notify = quiet
    ) -> None:
        self.recipe, self.cache, self.notify = recipe, cache, notify
        self.settings = settings or ConfirmSettings()
        self._using = ExitStack()
        self._environments = Environments(recipe, self.settings, cache, self._using, notify)
        self._benches: list[Bench] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for bench in self._benches:
            bench.stop()
        if self._benches:
            self._pool.shutdown(cancel_futures=True)
        for bench in self._benches:
            bench.rest()
        self._using.close()

    @cached_property
    def gpus(self) -> list[Gpu]:
        """The cards that runs are spread over: the first, and those like it, since one build must suit them all."""
        gpus = find_gpus()
        return [gpu for gpu in gpus if gpu.name == gpus[0].name]

    @property
    def default_device(self) -> Device:
        return self.settings.device or ("gpu" if self.gpus else "cpu")

    def releases(self, choices: Iterable[str] = (), device: Device = "cpu") -> list[Release]:
        """What `--release` values stand for, oldest first. With none: the configured ones, else the installed one."""
        gpu = self.gpus[0] if device == "gpu" and self.gpus else None
        return resolve(
            list(choices) or self.settings.releases or [INSTALLED], self.recipe, self.settings, gpu, self.notify
        )

    def bench(self, release: Release, device: Device = "cpu") -> Bench:
        """Install the release if need be. Raises `Unavailable` with the reason when there is no way to run it."""
        if release.name == INSTALLED:
            raise Unavailable(f"{self.recipe.distributions[0]} is not installed: name a release to use")
        gpus = self.gpus if device == "gpu" else []
        if device == "gpu" and not gpus:
            raise Unavailable("this machine has no GPU")
        if isinstance(self.bwrap, Unavailable):
            raise self.bwrap
        if release.python:
            bench = self._set_up(release, release.python, gpus)
            if not gpus or release.python != Path(sys.executable):
                return self._checked(bench)
            # What is installed with faultatlas is usually the CPU build. Its release then needs the GPU build.
            with suppress(Unavailable):
                return self._checked(bench)
        python = self._environments.python_for(release, gpus[0] if gpus else None)
        return self._checked(self._set_up(release, python, gpus))

    @staticmethod
    def _checked(bench: Bench) -> Bench:
        # A CPU bench is checked by its first job, so that a `confirm` with nothing to do starts no framework.
        if bench.gpu:
            bench.check()
        return bench

    def _set_up(self, release: Release, python: Path, gpus: list[Gpu]) -> Bench:
        assert isinstance(self.bwrap, Path)
        interpreter = describe(python, self.recipe.module)
        if python == Path(sys.executable):
            precompile(interpreter)
        # A build from source changes without changing its version.
        module = interpreter.module if python == release.python else None
        stamp = max(file.stat().st_mtime_ns for file in (module, *module.rglob("*.so"))) if module else 0
        plan = Plan(self.bwrap, interpreter, self.settings.limits)
        self._benches.append(Bench(release.name, self.recipe, plan, gpus, self._pool, self.cache / "gpus", stamp))
        return self._benches[-1]

    @cached_property
    def _pool(self) -> ThreadPoolExecutor:
        # One pool for the lab's whole life, because a sandbox dies with the thread that made it.
        room = psutil.virtual_memory().total // (self.settings.limits.memory_mb << 20)
        workers = self.settings.workers or max(1, min(len(os.sched_getaffinity(0)), room, 8))
        return ThreadPoolExecutor(workers, thread_name_prefix="repro")

    @cached_property
    def bwrap(self) -> Path | Unavailable:
        """A bubblewrap that is seen to work: the one on PATH, else conda-forge's."""
        try:
            require_linux()
            interpreter = describe(Path(sys.executable), self.recipe.module)
            if on_path := shutil.which("bwrap"):
                # An old one lacks options that the limits need.
                with suppress(Unavailable):
                    run_cold(Plan(Path(on_path).absolute(), interpreter), "")
                    return Path(on_path).absolute()
            installed = conda.program("bubblewrap", "bwrap", self.cache, self.settings.conda_channel, self._using)
            run_cold(Plan(installed, interpreter), "")
        except (Unavailable, OSError) as error:
            return Unavailable(f"no working sandbox: {error}")
        return installed
