"""A repro: a script with where it came from."""

import hashlib
import re
import tomllib
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from typing import Literal

from packaging.specifiers import SpecifierSet
from pydantic import BaseModel, ConfigDict

from faultatlas_classifier.repro.releases.recipes import Range
from faultatlas_miner.errors import UsageError

Origin = Literal["reporter", "bundled", "attached"]

_HEADER = re.compile(r"^# /// repro\n((?:#.*\n)+?)# ///$", re.MULTILINE)


class Header(BaseModel):
    """What a script of ours or of the user's says about itself, as TOML between `# /// repro` and `# ///`."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    expect: re.Pattern[str] | None = None
    """Found in the output when the script fails as it is meant to."""
    releases: Range = SpecifierSet()
    gpu: bool = False
    issue_says: str | None = None
    """Ties a bundled repro to the issue that holds this phrase, for an issue that has no error to match."""


@dataclass(frozen=True)
class Repro:
    profile: str
    origin: Origin
    issue_key: str | None
    name: str | None
    code: str

    @cached_property
    def repro_id(self) -> str:
        identity = repr((self.profile, self.origin, self.issue_key, self.code))
        return f"r{hashlib.sha256(identity.encode()).hexdigest()[:11]}"

    @cached_property
    def header(self) -> Header:
        # A reporter does not get to say what counts as reproduced.
        found = self.origin != "reporter" and _HEADER.search(self.code)
        try:
            return Header.model_validate(tomllib.loads(re.sub(r"(?m)^# ?", "", found[1])) if found else {})
        except ValueError as error:
            raise UsageError(f"the header of {self.name} is not valid: {str(error)[:200]}") from error


def bundled_repros(profile: str) -> list[Repro]:
    folder = files("faultatlas_data") / "repros" / profile
    scripts = sorted(folder.iterdir(), key=lambda file: file.name) if folder.is_dir() else []
    return [
        Repro(profile, "bundled", None, file.name.removesuffix(".py"), file.read_text(encoding="utf-8"))
        for file in scripts
        if file.name.endswith(".py")
    ]
