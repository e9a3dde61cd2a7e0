"""Giving groups the ids that their failures had, so that a link to a class keeps working."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from faultatlas_classifier.groups import Group, Wording
from faultatlas_classifier.signatures import digest
from faultatlas_miner.store.failures import FailureKey

ID_LENGTH = 8


@dataclass(frozen=True)
class Before:
    """The last classification."""

    ids: Mapping[str, tuple[str, str]]
    """Each signature's class and home."""
    assigned: Mapping[FailureKey, str]
    """The signature of each failure that has not been edited since."""
    redirects: Mapping[str, str]

    def of(self, wording: Wording) -> tuple[str, str] | None:
        """A new parser or profile changes the keys. The failures still show which was which."""
        if wording.signature.key in self.ids:
            return self.ids[wording.signature.key]
        keys = (self.assigned.get(failure, "") for failure in wording.failures)
        votes = Counter(self.ids[key] for key in keys if key in self.ids)
        return max(sorted(votes), key=votes.__getitem__) if votes else None


@dataclass(frozen=True)
class Identities:
    class_ids: list[str]
    """In the order of the groups."""
    homes: dict[str, str]
    redirects: dict[str, str]


def identify(groups: Sequence[Group], before: Before) -> Identities:
    """Each earlier id goes to the group with most of its failures. A group keeps one, and the others redirect to it."""
    past = {wording: ids for group in groups for wording in group.wordings if (ids := before.of(wording))}
    owners = _owners(groups, past, before)
    owned: dict[int, list[str]] = defaultdict(list)
    for class_id, index in owners.items():
        owned[index].append(class_id)
    taken = {*owners, *before.redirects, *(class_id for ids in before.ids.values() for class_id in ids)}
    class_ids = [
        _survivor(group, owned[i], past) if owned[i] else _new_id(group, taken) for i, group in enumerate(groups)
    ]

    homes = {}
    for index, group in enumerate(groups):
        for wording in group.wordings:
            home = past[wording][1] if wording in past else None
            homes[wording.signature.key] = home if home and owners.get(home) == index else class_ids[index]
    now = {old: class_ids[index] for old, index in owners.items()}
    now = {old: now[target] for old, target in before.redirects.items() if target in now} | now
    return Identities(class_ids, homes, {old: new for old, new in now.items() if old != new})


def _owners(groups: Sequence[Group], past: Mapping[Wording, tuple[str, str]], before: Before) -> dict[str, int]:
    # A claim counts, in this order: a person's choice, failures that were born in the class, failures that were in it.
    claims: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(lambda: [0, 0, 0]))
    for index, group in enumerate(groups):
        for wording in group.wordings:
            if wording in past:
                class_id, home = past[wording]
                claims[class_id][index][0] += wording.signature.key == group.keeps_id_of
                claims[home][index][1] += len(wording.failures)
                claims[class_id][index][2] += len(wording.failures)
            for failure in wording.failures:
                # A class that a new parser dissolved into larger ones still leads somewhere.
                if ids := before.ids.get(before.assigned.get(failure, "")):
                    claims[ids[0]][index][2] += 1
    return {class_id: max(rivals, key=rivals.__getitem__) for class_id, rivals in claims.items()}


def _survivor(group: Group, owned: list[str], past: Mapping[Wording, tuple[str, str]]) -> str:
    sizes: Counter[str] = Counter()
    chosen = None
    for wording in group.wordings:
        if wording in past:
            sizes[past[wording][0]] += len(wording.failures)
            chosen = past[wording][0] if wording.signature.key == group.keeps_id_of else chosen
    return min(owned, key=lambda class_id: (class_id != chosen, -sizes[class_id], class_id))


def _new_id(group: Group, taken: set[str]) -> str:
    """Derived from the content, so that two workspaces with the same issues agree. A letter leads, for spreadsheets."""
    candidates = (f"f{digest(group.wordings[0].signature.key, attempt)[: ID_LENGTH - 1]}" for attempt in count())
    class_id = next(candidate for candidate in candidates if candidate not in taken)
    taken.add(class_id)
    return class_id
