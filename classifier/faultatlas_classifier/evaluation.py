"""How well classes and triage agree with labels. Decisions and repro runs are left out: they know the answers."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

from scipy.cluster.hierarchy import DisjointSet

from faultatlas_classifier.evidence import Evidence
from faultatlas_classifier.groups import Group, group_failures
from faultatlas_classifier.matcher import CONFIDENCE, LEAST_CONFIDENCE, Match, Matcher
from faultatlas_classifier.mistakes import known_wordings
from faultatlas_miner.profiles import Profile

ROUNDS = 10
"""The replay classifies this many times, each time with the issues before the next share of labelled ones."""


@dataclass(frozen=True)
class Calibration:
    sort: str
    confidence: float
    matches: int
    right: int


@dataclass(frozen=True)
class Evaluation:
    profile: str
    issues: int
    precision: float
    recall: float
    f1: float
    triage_precision: float | None
    triage_recall: float | None
    calibration: tuple[Calibration, ...]


def labels_from_links(links: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Issues that duplicate links connect share a label."""
    pairs = list(links)
    sets = DisjointSet(key for pair in pairs for key in pair)
    for pair in pairs:
        sets.merge(*pair)
    return {key: sets[key] for key in sets}


def bcubed(labels: Mapping[str, str], classes: Mapping[str, Hashable]) -> tuple[float, float, float]:
    """Precision, recall and F1, averaged over issues. An issue with no class is a class of its own."""
    found = {key: classes.get(key, key) for key in labels}
    both = Counter((labels[key], found[key]) for key in labels)
    label_sizes, class_sizes = Counter(labels.values()), Counter(found.values())
    precision = sum(count * count / class_sizes[class_id] for (_, class_id), count in both.items()) / len(labels)
    recall = sum(count * count / label_sizes[label] for (label, _), count in both.items()) / len(labels)
    return precision, recall, 2 * precision * recall / (precision + recall)


def evaluate(evidence: Mapping[str, Evidence], labels: Mapping[str, str], profile: Profile) -> Evaluation:
    """`evidence` is in order of time, and holds every labelled issue."""
    outcomes, repeats = _replay(evidence, labels, profile)
    answers = [is_right for match, is_right in outcomes if match.confidence >= LEAST_CONFIDENCE]
    by_sort: dict[str, list[bool]] = defaultdict(list)
    for match, is_right in outcomes:
        by_sort[match.sort].append(is_right)
    return Evaluation(
        profile.name,
        len(labels),
        *bcubed(labels, _main_classes(_groups(evidence, profile), evidence)),
        triage_precision=sum(answers) / len(answers) if answers else None,
        triage_recall=sum(answers) / repeats if repeats else None,
        calibration=tuple(
            Calibration(s, CONFIDENCE[s], len(by_sort[s]), sum(by_sort[s])) for s in CONFIDENCE if s in by_sort
        ),
    )


def _groups(evidence: Mapping[str, Evidence], profile: Profile) -> list[Group]:
    return group_failures(evidence, known_wordings(profile))


def _main_classes(groups: list[Group], evidence: Mapping[str, Evidence]) -> dict[str, str]:
    members = ((index, failure) for index, group in enumerate(groups) for w in group.wordings for failure in w.failures)
    return {key: str(index) for index, (key, position) in members if evidence[key].main == position}


def _replay(
    evidence: Mapping[str, Evidence], labels: Mapping[str, str], profile: Profile
) -> tuple[list[tuple[Match, bool]], int]:
    """Each match with whether it was right, and how many issues had an earlier one with their label.

    A match is right when its class's most common label is the issue's. One to a class without labels is not judged.
    """
    keys = list(evidence)
    labelled = [index for index, key in enumerate(keys) if key in labels]
    starts = sorted({labelled[len(labelled) * step // ROUNDS] for step in range(ROUNDS)} | {len(keys)})
    outcomes, repeats = [], 0
    for start, end in pairwise(starts):
        earlier = {key: evidence[key] for key in keys[:start]}
        groups = _groups(earlier, profile)
        matcher = Matcher(profile, ((str(i), w.signature) for i, group in enumerate(groups) for w in group.wordings))
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for key, class_id in _main_classes(groups, earlier).items():
            votes[class_id].update([labels[key]] if key in labels else [])
        known = {labels[key] for key in earlier if key in labels}
        for key in filter(labels.__contains__, keys[start:end]):
            repeats += labels[key] in known
            found = evidence[key]
            match = matcher.match_signature(found.signatures[found.main]) if found.signatures else None
            if match and votes[match.class_id]:
                outcomes.append((match, votes[match.class_id][labels[key]] == max(votes[match.class_id].values())))
    return outcomes, repeats
