"""What the classes say about an issue, in the bot's terms: labels and a comment."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from faultatlas_classifier.signatures import main_of, signature_of
from faultatlas_classifier.triage import LABEL_PREFIX, Triage, Triager
from faultatlas_flows.bot import comment
from faultatlas_flows.bot.options import BotSettings
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.parse.issue import parse_issue, redacted
from faultatlas_miner.records import Failure, Issue
from faultatlas_miner.sources.github.host import is_repo
from faultatlas_miner.store.catalogue import class_outlines
from faultatlas_miner.store.syncs import load_profile

# These two only rank the evidence against `min_confidence`; unlike a class's confidence, they are not measured.
KIND_FROM_ERROR = 0.85
KIND_FROM_PROSE = 0.6

_RELOAD_SHARE = 0.1
"""While a flow keeps writing, at most this share of the time goes into reading the classes again."""


@dataclass(frozen=True)
class Advice:
    labels: tuple[str, ...]
    comment: str | None
    retraction: str
    """What an earlier comment is changed to when there is nothing to say."""
    reason: str
    class_id: str | None
    confidence: float
    informed: bool
    """False with no classes at hand, when saying nothing does not mean that earlier advice was wrong."""


class Adviser:
    """Follows the store as it changes, and takes its lock only to read it."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._load()

    @property
    def classes(self) -> int:
        return self._triager.classes

    def advise(self, issue: Issue, settings: BotSettings, is_public: Callable[[str], bool]) -> Advice:
        """Only the title and the body count: a comment's error is someone else's."""
        if self._written() != self._loaded and time.monotonic() >= self._next_load:
            self._load()
        issue = redacted(replace(issue, comments=None))
        profile = self._workspace.profiles.choose(settings.profile or self._profile_of(issue), issue.repo)
        triage = self._triager.triage(issue, profile.name)
        parsed = parse_issue(issue, profile)
        language = comment.language_of(issue, parsed.failures)
        signatures = [signature_of(failure, profile) for failure in parsed.failures]
        main = main_of(parsed.failures, signatures) if signatures else None
        class_id, reason, text = None, triage.reason, None
        if main is not None and triage.class_id and triage.confidence >= settings.min_confidence:
            class_id, confidence = triage.class_id, triage.confidence
            names = [label.removeprefix(LABEL_PREFIX) for label in triage.labels]
            text = self._about_match(issue, triage, parsed.failures[main], language, is_public)
        else:
            kind = triage.kind if main is None else signatures[main].kind
            confidence = KIND_FROM_PROSE if main is None and kind != "screenshot" else KIND_FROM_ERROR
            names = [kind] if kind and confidence >= settings.min_confidence else []
            confidence = confidence if kind else 0
            if triage.class_id or (kind and not names):
                reason = f"too unsure ({triage.confidence or confidence:.2f}) of {triage.class_id or kind}: {reason}"
            if names == ["screenshot"]:
                text = comment.note(language, "screenshot")
        labels = tuple(settings.prefix + name for name in names)
        return Advice(labels, text, comment.note(language, "withdrawn"), reason, class_id, confidence, self.classes > 0)

    def _about_match(
        self,
        issue: Issue,
        triage: Triage,
        failure: Failure,
        language: comment.Language,
        is_public: Callable[[str], bool],
    ) -> str | None:
        earlier = []
        for member in (member for member in triage.similar if member.repo and member.number):
            if str(member.repo).lower() == str(issue.repo).lower():
                earlier.append(f"#{member.number}")
            # The workspace may also hold a private tracker, whose very name is not for this one's readers.
            elif is_repo(member.repo) and is_public(str(member.repo)):
                earlier.append(f"{member.repo}#{member.number}")
        # Nobody is sent to a release that they already have, or have passed.
        upgrade_helps = triage.status == "fixed" and f"{LABEL_PREFIX}regression" not in triage.labels
        fixed_in = self._outlines.get(triage.class_id or "", {}).get("fixed_in") if upgrade_helps else None
        return comment.about_match(language, failure, earlier, fixed_in) if triage.similar or fixed_in else None

    def _profile_of(self, issue: Issue) -> str | None:
        """The one that the repository's issues were stored with, since only its classes can match."""
        repo_key = (issue.repo or "").lower()
        if repo_key not in self._profiles:
            with self._workspace.store.read() as connection:
                self._profiles[repo_key] = load_profile(connection, repo_key)
        return self._profiles[repo_key]

    def _load(self) -> None:
        started, self._loaded = time.monotonic(), self._written()
        self._triager = Triager(self._workspace.store, self._workspace.profiles)
        with self._workspace.store.read() as connection:
            self._outlines = class_outlines(connection)
        self._profiles: dict[str, str | None] = {}
        seconds = time.monotonic() - started
        self._next_load = started + (min(seconds / _RELOAD_SHARE, 60) if self.classes else 0)

    def _written(self) -> int | None:
        path = self._workspace.store.path
        return path.stat().st_mtime_ns if path.exists() else None
