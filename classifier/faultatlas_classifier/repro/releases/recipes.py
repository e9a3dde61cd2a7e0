"""A framework's recipe: how its releases are installed, and how its scripts are recognised."""

import re
from importlib.resources import files
from pathlib import Path
from typing import Annotated

from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion, Version
from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator

from faultatlas_classifier.repro.sandbox.gpus import Gpu
from faultatlas_miner.toml_files import load_model

Range = Annotated[SpecifierSet, PlainValidator(lambda text: SpecifierSet(str(text))), PlainSerializer(str)]

_DEVELOP = Version("999999")


def release_order(release: str) -> Version:
    """A release's place in history. A build from source calls itself 0.0.0, and is newer than any release."""
    try:
        version = Version(release)
    except InvalidVersion:
        return _DEVELOP
    return version if any(version.release) else _DEVELOP


def covers(releases: SpecifierSet, release: str) -> bool:
    """Whether a range holds a release. A pre-release goes with the release that it leads to."""
    return release_order(release).base_version in releases


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Patterns(_Table):
    uses_gpu: re.Pattern[str]
    keeps_to_cpu: re.Pattern[str]
    gpu_missing: re.Pattern[str]
    defect: re.Pattern[str]


class Era(_Table):
    """What a range of releases needs around it."""

    releases: Range = SpecifierSet()
    python: str
    requirements: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    pins: str = ""


class Build(_Table):
    """One way to get a release's wheel. Any variant but `cpu` is for a GPU."""

    releases: Range = SpecifierSet()
    variant: str = "cpu"
    driver: Range = SpecifierSet()
    capability: Range = SpecifierSet()
    requirement: str
    index: str | None = None
    links: str | None = None

    def fits(self, gpu: Gpu | None) -> bool:
        if gpu is None or self.variant == "cpu":
            return gpu is None and self.variant == "cpu"
        return self.driver.contains(gpu.driver) and self.capability.contains(gpu.capability)


class Recipe(_Table):
    module: str
    distributions: tuple[str, ...] = Field(min_length=1)
    known: tuple[str, ...] = Field(min_length=1)
    nightly_index: str | None = None
    preload: str = Field(min_length=1)
    reseed: str = ""
    gpu_probe: str
    patterns: Patterns
    imports: dict[str, str] = {}
    eras: tuple[Era, ...]
    builds: tuple[Build, ...]

    def era_of(self, release: str) -> Era | None:
        return next((era for era in self.eras if covers(era.releases, release)), None)

    def builds_for(self, release: str, gpu: Gpu | None) -> list[Build]:
        """The builds that could run a release on that card, or on the CPU, best first."""
        return [build for build in self.builds if covers(build.releases, release) and build.fits(gpu)]


def load_recipe(profile: str, folder: Path | None = None) -> Recipe | None:
    """A profile's recipe, from `releases/` in a workspace's folder of profiles, else the bundled one."""
    for profiles in filter(None, (folder, files("faultatlas_data") / "profiles")):
        file = profiles / "releases" / f"{profile}.toml"
        if file.is_file():
            return load_model(file, Recipe)
    return None
