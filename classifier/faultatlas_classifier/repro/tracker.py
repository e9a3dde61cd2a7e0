"""What the lab needs to know of one profile's issues and classes."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from faultatlas_classifier.repro.releases.recipes import Recipe
from faultatlas_classifier.repro.repros import Repro, bundled_repros
from faultatlas_classifier.repro.selection import scripts_in
from faultatlas_classifier.signatures import Signature, signature_of
from faultatlas_miner.profiles import Profile
from faultatlas_miner.records import Failure, Script
from faultatlas_miner.store import runs as queries
from faultatlas_miner.store.database import Store
from faultatlas_miner.store.failures import load_failures

if TYPE_CHECKING:
    from faultatlas_classifier.matcher import Matcher

Reported = list[tuple[str, Failure]]
"""An issue's failures with their classes, the main one first."""


class Tracker:
    """Read from the store once. Failures and the matcher, which are large, are read only when they are needed."""

    def __init__(self, store: Store, profile: Profile, recipe: Recipe | None) -> None:
        self.profile, self.recipe, self._store = profile, recipe, store
        with store.read() as connection:
            self.classes = queries.classes_by_priority(connection, profile.name)
            self.intended = queries.intended_classes(connection)
            self.wrong_results = queries.wrong_result_issues(connection, profile.name)
            members = queries.members(connection, profile.name)
            blocks = queries.code_blocks(connection, profile.name)
        self.versions: dict[str, str | None] = {row["issue_key"]: row["framework_version"] for row in members}
        self.issues_of: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._classes_of: defaultdict[str, dict[int, str]] = defaultdict(dict)
        for row in members:
            self.issues_of[row["class_id"]][row["issue_key"]] = None
            self._classes_of[row["issue_key"]][row["failure"]] = row["class_id"]
        self._blocks: defaultdict[str, list[Script]] = defaultdict(list)
        for row in blocks:
            self._blocks[row["issue_key"]].append(Script(row["code"], row["form"], row["comment"]))
        self._scripts: dict[str, list[Repro]] = {}
        self._reported: dict[str, Reported] = {}
        self._signatures: dict[Failure, Signature] = {}
        self._matches: dict[Failure, str | None] = {}

    def classes_of(self, issue_key: str | None) -> list[str]:
        """The main failure's class first."""
        return list(dict.fromkeys(self._classes_of[issue_key].values())) if issue_key else []

    def has_code(self, subject: str) -> bool:
        """Whether a class's issues, or that one issue, could hold a script. It compiles nothing."""
        return any(self._blocks.get(issue) for issue in self.issues_of.get(subject, [subject]))

    def scripts_of(self, issue_key: str) -> list[Repro]:
        if issue_key not in self._scripts:
            programs = scripts_in(self._blocks[issue_key], self.recipe)
            self._scripts[issue_key] = [
                Repro(self.profile.name, "reporter", issue_key, None, code) for code in programs
            ]
        return self._scripts[issue_key]

    @cached_property
    def bundled(self) -> list[Repro]:
        """One that is about a single issue is tied to it, or left out where that issue is not."""
        repros = []
        for repro in bundled_repros(self.profile.name):
            if phrase := repro.header.issue_says:
                with self._store.read() as connection:
                    issues = queries.issues_saying(connection, self.profile.name, phrase)
                repros += [replace(repro, issue_key=key) for key in issues[:1]]
            else:
                repros.append(repro)
        return repros

    def is_current(self, repro: Repro) -> bool:
        """False once the script has been edited out of its issue, or changed by an upgrade."""
        if repro.origin == "reporter":
            return repro in self.scripts_of(repro.issue_key or "")
        return repro.origin == "attached" or repro in self.bundled

    def load_reported(self, repros: Iterable[Repro]) -> None:
        """Read the failures of these scripts' issues in one go."""
        keys = {repro.issue_key for repro in repros if repro.issue_key} - self._reported.keys()
        if not keys:
            return
        with self._store.read() as connection:
            failures = load_failures(connection, list(keys))
        for key in keys:
            classes = self._classes_of[key].items()
            self._reported[key] = [
                (found, failures[key, index]) for index, found in classes if (key, index) in failures
            ]

    def reported(self, repro: Repro) -> Reported:
        self.load_reported([repro])
        return self._reported.get(repro.issue_key or "", [])

    def signature(self, failure: Failure) -> Signature:
        if failure not in self._signatures:
            self._signatures[failure] = signature_of(failure, self.profile)
        return self._signatures[failure]

    def class_for(self, failure: Failure) -> str | None:
        """The class that an issue with this failure would be put in."""
        if failure not in self._matches:
            match = self._matcher.match(failure) if self.classes else None
            self._matches[failure] = match.class_id if match else None
        return self._matches[failure]

    @cached_property
    def _matcher(self) -> "Matcher":
        from faultatlas_classifier.matcher import Matcher

        return Matcher.load(self._store, self.profile)
