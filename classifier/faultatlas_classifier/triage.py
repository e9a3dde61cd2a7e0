"""Matching a new issue against the stored classes."""

from collections import defaultdict
from dataclasses import dataclass

from faultatlas_classifier.kinds import SETTINGS, prose_kind
from faultatlas_classifier.matcher import LEAST_CONFIDENCE, USERS_SORT, Match, Matcher
from faultatlas_classifier.repro.history import reported_after_fix
from faultatlas_classifier.rules import rules_of
from faultatlas_classifier.signatures import main_of, signature_of
from faultatlas_miner.parse.issue import parse_issue, redacted
from faultatlas_miner.profiles import Profile, Profiles
from faultatlas_miner.records import Issue
from faultatlas_miner.store.catalogue import class_outlines
from faultatlas_miner.store.classes import Member, load_first_members
from faultatlas_miner.store.database import Store

LABEL_PREFIX = "failure/"
MOST_SIMILAR = 3


@dataclass(frozen=True)
class Triage:
    repo: str | None
    number: int | None
    kind: str | None
    reason: str
    labels: tuple[str, ...]
    class_id: str | None = None
    """None when the failure is of no known class."""
    class_title: str | None = None
    status: str | None = None
    confidence: float = 0.0
    """The chance that `class_id` is right."""
    similar: tuple[Member, ...] = ()
    """Earlier issues of that class, those with the same signature first."""


class Triager:
    """The classes as they were when it was made. It writes nothing, and holds no lock between calls.

    triager = Triager(workspace.store, workspace.profiles)
    triager.triage(Issue(body=text, repo="PaddlePaddle/Paddle")).class_id
    """

    def __init__(self, store: Store, profiles: Profiles) -> None:
        self._store, self._profiles = store, profiles
        self._matchers: dict[str, Matcher] = {}
        self._members: dict[str, list[tuple[str, Member]]] = defaultdict(list)
        with store.read() as connection:
            self._classes = class_outlines(connection)
            # One more than is shown, since the issue itself may be stored.
            members = load_first_members(connection, MOST_SIMILAR + 1)
        for class_id, signature, member in members:
            self._members[class_id].append((signature, member))

    @property
    def classes(self) -> int:
        return len(self._classes)

    def triage(self, issue: Issue, profile: str | None = None) -> Triage:
        chosen = self._profiles.choose(profile, issue.repo)
        parsed = parse_issue(redacted(issue), chosen)
        if not parsed.failures:
            kind = prose_kind(issue, parsed.screenshot_only, rules_of(chosen))
            return _unknown(
                issue, kind, "only a screenshot, with no error text" if parsed.screenshot_only else "no error text"
            )
        signatures = [signature_of(failure, chosen) for failure in parsed.failures]
        signature = signatures[main_of(parsed.failures, signatures)]
        match = self._matcher(chosen).match_signature(signature)
        if match is None or match.confidence < LEAST_CONFIDENCE or match.class_id not in self._classes:
            why = "a generic symptom, which has many causes" if signature.generic else "of no known class"
            return _unknown(issue, signature.kind, f"{why}: {signature.title}")

        known = self._classes[match.class_id]
        kind = signature.kind if signature.kind in SETTINGS else known["kind"] or signature.kind
        similar = self._earlier(issue, match)
        version = parsed.environment.framework_version
        # What became of another reporter's slip says nothing about this one.
        status = None if match.sort == USERS_SORT else known["status"]
        came_back = status == "fixed" and reported_after_fix(version, known["fixed_in"])
        notes = (
            kind,
            "known" if similar and match.sort != USERS_SORT else None,
            "regression" if came_back or status == "regressed" else None,
        )
        reason = f"{match.reason}: {known['title']}"
        return Triage(
            repo=issue.repo,
            number=issue.number,
            kind=kind,
            reason=f"{reason}; reported on {version}, though fixed in {known['fixed_in']}" if came_back else reason,
            labels=_labels(*notes),
            class_id=match.class_id,
            class_title=known["title"],
            status=known["status"],
            confidence=match.confidence,
            similar=similar,
        )

    def _matcher(self, profile: Profile) -> Matcher:
        if profile.name not in self._matchers:
            self._matchers[profile.name] = Matcher.load(self._store, profile)
        return self._matchers[profile.name]

    def _earlier(self, issue: Issue, match: Match) -> tuple[Member, ...]:
        members = sorted(self._members[match.class_id], key=lambda pair: pair[0] != match.signature)
        return tuple(dict.fromkeys(member for _, member in members if _came_before(member, issue)))[:MOST_SIMILAR]


def _came_before(member: Member, issue: Issue) -> bool:
    if member.number and issue.number and (member.repo or "").lower() == (issue.repo or "").lower():
        return member.number < issue.number
    return member.key != issue.key and not (
        member.created_at and issue.created_at and member.created_at > issue.created_at
    )


def _labels(*names: str | None) -> tuple[str, ...]:
    return tuple(f"{LABEL_PREFIX}{name}" for name in names if name)


def _unknown(issue: Issue, kind: str | None, reason: str) -> Triage:
    return Triage(issue.repo, issue.number, kind, reason, _labels(kind))
