"""Each issue's signatures, worked out once per edit and kept in the store."""

import json
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from faultatlas_classifier.kinds import prose_kind
from faultatlas_classifier.mistakes import WORDINGS
from faultatlas_classifier.rules import rules_of
from faultatlas_classifier.signatures import Signature, digest, main_of, signature_of
from faultatlas_miner.ingest import parser_version
from faultatlas_miner.parallel import batches, map_batches
from faultatlas_miner.profiles import Profile, Profiles
from faultatlas_miner.records import Failure, Issue
from faultatlas_miner.store.classes import Pending
from faultatlas_miner.store.database import Store
from faultatlas_miner.store.failures import load_failures
from faultatlas_miner.store.issues import load_entries


class Evidence(NamedTuple):
    signatures: tuple[Signature, ...]
    """One per failure."""
    main: int
    fullness: tuple[int, ...]
    """How good an example each failure makes."""
    prose_kind: str | None

    def to_json(self) -> str:
        return json.dumps([[s.to_json() for s in self.signatures], *self[1:]], ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> "Evidence":
        signatures, main, fullness, kind = json.loads(text)
        return cls(tuple(map(Signature.from_json, signatures)), main, tuple(fullness), kind)


@cache
def classifier_version(profile: Profile) -> str:
    return parser_version(profile) + profile.version_with([*Path(__file__).parent.glob("*.py"), *WORDINGS.glob("*.gz")])


def evidence_of(key: str, failures: list[Failure], profile: Profile) -> Evidence:
    signatures = [signature_of(failure, profile) for failure in failures]
    # A generic symptom is a class of its own in each issue.
    signatures = [s._replace(key=digest(s.key, key)) if s.generic else s for s in signatures]
    fullness = tuple(2 * bool(failure.frames) + (not failure.truncated) for failure in failures)
    return Evidence(tuple(signatures), main_of(failures, signatures), fullness, None)


def gather(store: Store, profiles: Profiles, pending: list[Pending]) -> Iterator[list[tuple[str, str, str, str]]]:
    """Batches of rows for the `evidence` table."""

    def load(batch: list[Pending]) -> list[tuple[Pending, list[Failure] | Issue]]:
        found: dict[str, list[Failure]] = {}
        with store.read() as connection:
            for (key, _), failure in load_failures(connection, [issue.key for issue in batch]).items():
                found.setdefault(key, []).append(failure)
            quiet = {
                e.issue.key: e.issue for e in load_entries(connection, [i.key for i in batch if i.key not in found])
            }
        return [(issue, found.get(issue.key) or quiet[issue.key]) for issue in batch]

    # Only a part of each body is looked at, so a batch can hold more issues than one that is parsed.
    planned = list(batches(pending, lambda issue: issue.size // 4))
    return map_batches(partial(_rows, profiles), map(load, planned), len(planned))


def _rows(profiles: Profiles, batch: list[tuple[Pending, list[Failure] | Issue]]) -> list[tuple[str, str, str, str]]:
    rows = []
    for issue, content in batch:
        profile = profiles.get(issue.profile)
        if isinstance(content, Issue):
            evidence = Evidence((), 0, (), prose_kind(content, issue.screenshot_only, rules_of(profile)))
        else:
            evidence = evidence_of(issue.key, content, profile)
        rows.append((issue.key, issue.digest, classifier_version(profile), evidence.to_json()))
    return rows
