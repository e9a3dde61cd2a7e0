"""Building the virtual environment of one release."""

import hashlib
import re
import shutil
import sys
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from uv import find_uv_bin

from faultatlas_classifier.repro.options import ConfirmSettings
from faultatlas_classifier.repro.releases import conda
from faultatlas_classifier.repro.releases.choices import Release, nightly_index
from faultatlas_classifier.repro.releases.index import configured_index
from faultatlas_classifier.repro.releases.recipes import Build, Recipe, release_order
from faultatlas_classifier.repro.releases.shelf import Shell, Slot, slots_in
from faultatlas_classifier.repro.sandbox.gpus import Gpu
from faultatlas_classifier.repro.sandbox.launcher import Unavailable
from faultatlas_miner.progress import Notify


@dataclass(frozen=True)
class _Order:
    """Everything that decides what is in an environment. It comes from recipes and settings, never from an issue."""

    variant: str
    python: str
    requirements: tuple[str, ...]
    pins: tuple[str, ...]
    without: tuple[str, ...]
    sources: tuple[str, ...]


def cached_environments(cache: Path) -> list[Slot]:
    return slots_in(cache / "environments")


@dataclass(frozen=True)
class Environments:
    recipe: Recipe
    settings: ConfirmSettings
    cache: Path
    using: ExitStack
    """What is handed out is safe from pruning until this is closed."""
    notify: Notify

    def python_for(self, release: Release, gpu: Gpu | None) -> Path:
        """An interpreter with the release installed for that card, or for the CPU."""
        slots = {self._slot(release, order): order for order in self._orders(release, gpu)}
        problems = []
        for slot in sorted(slots, key=lambda slot: slot.manifest is None):
            try:
                return self._ensure(slot, release, slots[slot])
            except Unavailable as problem:
                problems.append(problem)
        if problems:
            raise Unavailable(f"{release.name} cannot be installed: {problems[0]}")
        device = f"{gpu.name} (capability {gpu.capability}, driver {gpu.driver})" if gpu else "the CPU"
        raise Unavailable(f"no build of {release.name} fits {device}")

    def _orders(self, release: Release, gpu: Gpu | None) -> list[_Order]:
        era = self.recipe.era_of(release.name)
        if era is None:
            return []
        # Pins were tried only on the known releases. A newer one may need newer dependencies.
        pinned = release_order(release.name) <= max(map(release_order, self.recipe.known))
        pins = tuple(era.pins.split()) if pinned else ()
        if release.wheel:
            tag = re.search(r"-cp3(\d+)-cp", release.wheel.name)
            python = f"3.{tag[1]}" if tag else era.python
            order = _Order("wheel", python, (release.wheel.as_uri(), *era.requirements), (), era.without, ())
            return [replace(order, pins=pins) if python == era.python else order]
        return [
            _Order(
                build.variant,
                era.python,
                (build.requirement.replace("{version}", release.name), *era.requirements),
                pins,
                era.without,
                self._sources(build, release),
            )
            for build in self.recipe.builds_for(release.name, gpu)
        ]

    def _sources(self, build: Build, release: Release) -> tuple[str, ...]:
        if release.nightly:
            return ("--index", nightly_index(self.recipe, self.settings, build.variant))
        index = (self.settings.gpu_index if build.variant != "cpu" else None) or build.index
        if index:
            return ("--index", index.replace("{variant}", build.variant))
        return ("--find-links", build.links) if build.links else ()

    def _slot(self, release: Release, order: _Order) -> Slot:
        # An environment links to its Python, so it is of no use to a faultatlas that runs on another.
        identity = (order, _own_python(order.python), configured_index(self.settings.index))
        digest = hashlib.sha256(repr(identity).encode()).hexdigest()[:10]
        return Slot(self.cache / "environments" / f"{self.recipe.module}-{release.name}-{order.variant}-{digest}")

    def _ensure(self, slot: Slot, release: Release, order: _Order) -> Path:
        base = _own_python(order.python) or conda.program(
            f"python={order.python}", "python", self.cache, self.settings.conda_channel, self.using
        )
        python = slot.folder / "venv" / "bin" / "python"

        def build(shell: Shell) -> None:
            self.notify(f"Installing {self.recipe.distributions[0]} {release.name} ({order.variant})")
            (slot.folder / "pins.txt").write_text("\n".join(order.pins))
            (slot.folder / "without.txt").write_text("".join(f"{name}; os_name == 'none'\n" for name in order.without))
            # With downloads of its own, an environment shares no file with another, and pruning it frees its space.
            uv = [find_uv_bin(), "--quiet", "--color=never", "--cache-dir=downloads"]
            shell([*uv, "venv", "--no-project", "--python", base, "venv"])
            install = [*uv, "pip", "install", "--python", python, "--compile-bytecode", "--link-mode=hardlink"]
            install += ["--constraints=pins.txt", "--overrides=without.txt", *order.sources]
            if index := configured_index(self.settings.index):
                install += ["--default-index", index]
            # A framework's own index holds only some versions of its dependencies.
            shell([*install, "--index-strategy=unsafe-first-match", "--", *order.requirements])
            shutil.rmtree(slot.folder / "downloads")

        manifest = {"module": self.recipe.module, "release": release.name, "variant": order.variant}
        slot.ensure(build, manifest | {"python": order.python}, self.using)
        return python


def _own_python(version: str) -> Path | None:
    """The interpreter that faultatlas runs on, when it is of that version."""
    return Path(sys.executable).resolve() if version == "{}.{}".format(*sys.version_info) else None
