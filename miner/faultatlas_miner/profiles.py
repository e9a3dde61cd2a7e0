"""Loading what is particular to a framework. `generic.toml` explains each key."""

import hashlib
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

from faultatlas_miner.errors import FaultatlasError, UsageError

BASE = "generic"
DEFAULT = "paddle"
"""How an issue with no repository is read."""


@dataclass(frozen=True)
class Banner:
    """A heading that opens a stack, or the summary that follows the stacks."""

    anchor: str
    pattern: str
    opens: Literal["raised", "op_creation", "native", "summary"]
    innermost_first: bool = False
    after_message: bool = False


@dataclass(frozen=True)
class Notice:
    """A line of the framework's that reports a failure without naming an exception."""

    anchor: str
    pattern: str
    kind: Literal["abort", "cause", "log"]


@dataclass(frozen=True, eq=False)
class Profile:
    name: str
    digest: str
    packages: tuple[str, ...]
    aliases: tuple[str, ...]
    framework_path: re.Pattern[str]
    framework_symbol: re.Pattern[str]
    library_path: re.Pattern[str]
    noise: re.Pattern[str]
    frame_operators: tuple[re.Pattern[str], ...]
    codes: tuple[str, ...]
    codes_are_exceptions: bool
    labels: tuple[str, ...]
    operators: tuple[re.Pattern[str], ...]
    wrapper: re.Pattern[str]
    aftermath: re.Pattern[str]
    harmless: re.Pattern[str]
    vendor_codes: Mapping[str, Mapping[str, int]]
    banners: tuple[Banner, ...]
    notices: tuple[Notice, ...]
    versions: tuple[re.Pattern[str], ...]
    classes: Mapping[str, Any]
    """The classifier's table, which it compiles itself."""

    def version_with(self, code: Iterable[Path]) -> str:
        """A version for what these source files derive with this profile."""
        digest = hashlib.sha256(self.digest.encode())
        for file in sorted(code):
            digest.update(file.read_bytes())
        return digest.hexdigest()[:16]


def any_of(patterns: Iterable[str], flags: int = 0) -> re.Pattern[str]:
    """One pattern that matches where any of them does, and nowhere when there is none."""
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns) or r"\A(?!)", flags)


@dataclass(frozen=True)
class Profiles:
    """The bundled profiles, and those of a folder. A file in the folder adds to the bundled one of its name."""

    folder: Path | None = None

    def names(self) -> list[str]:
        return sorted(_tables(self.folder))

    def get(self, name: str) -> Profile:
        if name not in _tables(self.folder):
            raise UsageError(f"there is no profile {name!r}; choose from {', '.join(self.names())}")
        return _profile(self.folder, name)

    def choose(self, name: str | None, repo: str | None) -> Profile:
        """The profile that was asked for, else the one that claims the repository."""
        return self.get(name or (_name_for(self.folder, repo.lower()) if repo else DEFAULT))


@cache
def _name_for(folder: Path | None, repo: str) -> str:
    for name, table in reversed(_tables(folder).items()):
        if any(fnmatch(repo, pattern.lower()) for pattern in table.get("repositories", ())):
            return name
    return BASE


@cache
def _tables(folder: Path | None) -> dict[str, dict[str, Any]]:
    bundled = [file for file in (files("faultatlas_data") / "profiles").iterdir() if file.name.endswith(".toml")]
    tables: dict[str, dict[str, Any]] = {}
    for file in [*sorted(bundled, key=str, reverse=True), *sorted(folder.glob("*.toml") if folder else ())]:
        name = file.name.removesuffix(".toml")
        try:
            tables[name] = _extend(tables.get(name, {}), tomllib.loads(file.read_text(encoding="utf-8-sig")))
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise FaultatlasError(f"{file}: {error}") from error
    return tables


def _extend(base: dict[str, Any], more: dict[str, Any]) -> dict[str, Any]:
    """Tables merge, and lists grow at the front, so that the more particular rule is tried first."""
    merged = dict(base)
    for key, value in more.items():
        if isinstance(value, dict) and isinstance(base.get(key), dict):
            merged[key] = _extend(base[key], value)
        elif isinstance(value, list) and isinstance(base.get(key), list):
            merged[key] = value + base[key]
        else:
            merged[key] = value
    return merged


@cache
def _profile(folder: Path | None, name: str) -> Profile:
    tables = _tables(folder)
    table = tables[BASE] if name == BASE else _extend(tables[BASE], tables[name])
    try:
        _check_shape(tables[BASE], table)
        for rule in (*table["banners"], *table["notices"]):
            re.compile(rule["pattern"])
        return _compile(name, table)
    except (re.error, TypeError, KeyError) as error:
        raise FaultatlasError(f"profile {name}: {error}") from error


def _check_shape(base: dict[str, Any], table: dict[str, Any]) -> None:
    for key, value in table.items():
        if key not in base:
            raise TypeError(f"unknown key {key!r}")
        if not isinstance(value, type(base[key])):
            raise TypeError(f"{key!r} must be a {type(base[key]).__name__}")
        if key in ("frames", "errors", "classes"):
            _check_shape(base[key], value)


def _compile(name: str, table: dict[str, Any]) -> Profile:
    frames, errors = table["frames"], table["errors"]
    return Profile(
        name=name,
        digest=hashlib.sha256(repr(table).encode()).hexdigest(),
        packages=tuple(table["packages"]),
        aliases=tuple(table["aliases"]),
        framework_path=any_of(frames["framework_paths"]),
        framework_symbol=any_of(frames["framework_symbols"]),
        library_path=any_of(frames["library_paths"]),
        noise=any_of(frames["noise"]),
        frame_operators=tuple(map(re.compile, frames["operators"])),
        codes=tuple(errors["codes"]),
        codes_are_exceptions=errors["codes_are_exceptions"],
        labels=tuple(errors["labels"]),
        operators=tuple(map(re.compile, errors["operators"])),
        wrapper=any_of(errors["wrappers"]),
        aftermath=any_of(errors["aftermath"]),
        harmless=any_of(errors["harmless"]),
        vendor_codes=table["vendor_codes"],
        banners=tuple(Banner(**banner) for banner in table["banners"]),
        notices=tuple(Notice(**notice) for notice in table["notices"]),
        versions=tuple(map(re.compile, table["versions"])),
        classes=table["classes"],
    )
