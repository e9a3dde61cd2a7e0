"""The faults and the prose that the sample is made of."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from string import Template
from typing import Any

WEEKS = 24
"""The sample's length. The last week is the one that the demo reports on."""


@dataclass(frozen=True)
class Fault:
    """One table of `faults.toml`, which explains the fields."""

    label: str
    reports: int
    releases: list[str]
    zh: list[str]
    en: list[str]
    script: str
    fluid: str = ""
    answer: str | None = None
    last_week: int = 0
    weeks: list[int] = field(default_factory=lambda: [0, WEEKS - 1])
    variants: list[dict[str, object]] = field(default_factory=lambda: [{}])

    def code(self, release: str, variant: dict[str, object]) -> str:
        return Template(self.fluid if release.startswith("1.") else self.script).substitute(variant)


def load_faults() -> list[Fault]:
    return [Fault(label, **fields) for label, fields in _load("faults.toml").items()]


def load_prose() -> dict[str, Any]:
    return _load("prose.toml")


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))
