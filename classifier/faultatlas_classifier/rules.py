"""A profile's `[classes]` table, compiled."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from faultatlas_miner.errors import FaultatlasError
from faultatlas_miner.profiles import Profile, any_of

Rewrites = tuple[tuple[re.Pattern[str], str], ...]

_KIND_RULE_FIELDS = ("message", "unless", "exception", "frames", "code", "form")


@dataclass(frozen=True)
class KindRule:
    kind: str
    patterns: Mapping[str, re.Pattern[str]]
    user: bool = False
    role: str | None = None
    cause: str | None = None


@dataclass(frozen=True, eq=False)
class Rules:
    masks: Rewrites
    subjects: Rewrites
    plain: re.Pattern[str]
    generic: re.Pattern[str]
    filler: frozenset[str]
    synonyms: Mapping[str, str]
    operations: Rewrites
    eras: tuple[tuple[str, re.Pattern[str]], ...]
    settings: tuple[KindRule, ...]
    kinds: tuple[KindRule, ...]
    prose: tuple[tuple[str, re.Pattern[str]], ...]


@cache
def rules_of(profile: Profile) -> Rules:
    table = profile.classes
    try:
        return Rules(
            masks=_rewrites(table["masks"]),
            subjects=_rewrites(table["subjects"]),
            plain=any_of(table["plain"]),
            generic=any_of(table["generic"]),
            filler=frozenset(" ".join(table["filler"]).split()),
            synonyms={word: words[0] for words in table["synonyms"] for word in words},
            operations=_rewrites(table["operations"]),
            eras=tuple((name, re.compile(pattern)) for name, pattern in table["eras"]),
            settings=tuple(map(_kind_rule, table["settings"])),
            kinds=tuple(map(_kind_rule, table["kinds"])),
            prose=tuple((kind, re.compile(pattern)) for kind, pattern in table["prose"]),
        )
    except (re.error, TypeError, ValueError) as error:
        raise FaultatlasError(f"profile {profile.name}: [classes]: {error}") from error


def _rewrites(pairs: list[list[str]]) -> Rewrites:
    return tuple((re.compile(pattern), replacement) for pattern, replacement in pairs)


def _kind_rule(entry: dict[str, Any]) -> KindRule:
    patterns = {name: re.compile(entry[name]) for name in reversed(_KIND_RULE_FIELDS) if name in entry}
    return KindRule(patterns=patterns, **{name: value for name, value in entry.items() if name not in patterns})


def rewrite(text: str, rewrites: Rewrites) -> str:
    for pattern, replacement in rewrites:
        text = pattern.sub(replacement, text)
    return text
