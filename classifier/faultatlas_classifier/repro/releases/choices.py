"""Turning what a user calls a release into something that can be installed."""

import hashlib
import re
import shutil
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import InvalidVersion, Version

from faultatlas_classifier.repro.options import ConfirmSettings
from faultatlas_classifier.repro.releases.index import configured_index, versions_on
from faultatlas_classifier.repro.releases.recipes import Recipe, release_order
from faultatlas_classifier.repro.sandbox.gpus import Gpu
from faultatlas_classifier.repro.sandbox.interpreters import describe
from faultatlas_classifier.repro.sandbox.launcher import Unavailable
from faultatlas_miner.errors import FaultatlasError, UsageError
from faultatlas_miner.progress import Notify

INSTALLED = "installed"
_WORDS = (INSTALLED, "latest", "all", "nightly")


@dataclass(frozen=True)
class Release:
    name: str
    """What runs are recorded under: a version, or `installed` when nothing is."""
    python: Path | None = None
    """An interpreter that has it already."""
    wheel: Path | None = None
    nightly: bool = False


def check_choice(choice: str) -> None:
    """Refuse a choice that could be no framework's release."""
    if choice not in _WORDS and not _version(choice) and not _file(choice):
        raise UsageError(f"release {choice!r} is not a version, {', '.join(_WORDS)}, a wheel file or an interpreter")


def resolve(
    choices: Iterable[str], recipe: Recipe, settings: ConfirmSettings, gpu: Gpu | None, notify: Notify
) -> list[Release]:
    """The distinct releases that the choices stand for, oldest first."""
    releases: dict[str, Release] = {}
    for choice in choices:
        check_choice(choice)
        for release in _expand(choice, recipe, settings, gpu, notify):
            releases.setdefault(release.name, release)
    return sorted(releases.values(), key=lambda release: release_order(release.name))


def published(recipe: Recipe, settings: ConfirmSettings, notify: Notify) -> list[str]:
    """The recipe's releases, and the final releases on the index that are newer than the oldest of them."""
    known = sorted(map(Version, recipe.known))
    try:
        found = versions_on(configured_index(settings.index), recipe.distributions[0])
    except Unavailable as problem:
        notify(f"Newer releases may be missing: {problem}")
        found = []
    finals = {version for version in found if not version.is_prerelease and version > known[0]}
    return [str(version) for version in sorted({*known, *finals})]


def nightly_index(recipe: Recipe, settings: ConfirmSettings, variant: str) -> str:
    index = settings.nightly_index or recipe.nightly_index
    if index is None:
        raise FaultatlasError("no nightly index is known: set confirm.nightly_index")
    return index.replace("{variant}", variant)


def _expand(choice: str, recipe: Recipe, settings: ConfirmSettings, gpu: Gpu | None, notify: Notify) -> list[Release]:
    if choice in ("all", "latest"):
        return [Release(name) for name in published(recipe, settings, notify)[-1 if choice == "latest" else 0 :]]
    if choice == "nightly":
        return [_nightly(recipe, settings, gpu)]
    if version := _version(choice):
        # `3.1` and `v3.1.0` are the release that the recipe calls `3.1.0`.
        return [Release(next((known for known in recipe.known if Version(known) == version), str(version)))]
    file = Path(sys.executable) if choice == INSTALLED else _file(choice)
    assert file is not None
    if file.suffix == ".whl":
        return [_wheel(file, recipe)]
    packages = describe(file, recipe.module).packages
    found = next((_version(packages[name]) for name in recipe.distributions if name in packages), None)
    if found is None and choice != INSTALLED:
        raise UsageError(f"{choice} has no {recipe.distributions[0]} installed")
    # A suffix such as .post120 or +cpu names a build, not a release.
    return [Release(re.sub(r"\.post\d+$", "", found.public) if found else INSTALLED, python=file)]


def _nightly(recipe: Recipe, settings: ConfirmSettings, gpu: Gpu | None) -> Release:
    builds = recipe.builds_for("0", gpu)
    if not builds:
        raise Unavailable("no nightly build fits this device")
    distribution = builds[0].requirement.partition("==")[0]
    versions = versions_on(nightly_index(recipe, settings, builds[0].variant), distribution)
    if not versions:
        raise Unavailable(f"the nightly index has no wheel of {distribution} for this machine")
    return Release(str(versions[-1]), nightly=True)


def _wheel(file: Path, recipe: Recipe) -> Release:
    try:
        distribution, version, _, _ = parse_wheel_filename(file.name)
    except InvalidWheelFilename as error:
        raise UsageError(str(error)) from error
    if distribution not in recipe.distributions:
        raise UsageError(f"{file.name} is not a wheel of {recipe.distributions[0]}")
    with file.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256").hexdigest()
    # A patched wheel must not rewrite the history of the release whose number it carries.
    return Release(f"{version.public}+whl.h{digest[:8]}", wheel=file)


def _version(text: str) -> Version | None:
    try:
        return Version(text)
    except InvalidVersion:
        return None


def _file(choice: str) -> Path | None:
    path = Path(choice).expanduser()
    if choice.startswith("python") and not path.exists():
        path = Path(shutil.which(choice) or choice)
    if path.is_dir():
        path = path / "bin" / "python"
    # Not resolved: a virtual environment's interpreter is a link, and is itself only under that name.
    return path.absolute() if path.is_file() else None
