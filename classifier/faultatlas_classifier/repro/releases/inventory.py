"""Which releases there are, and which of them take up room in the cache."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from faultatlas_classifier.repro.options import ConfirmSettings
from faultatlas_classifier.repro.releases.choices import INSTALLED, published, resolve
from faultatlas_classifier.repro.releases.environments import cached_environments
from faultatlas_classifier.repro.releases.recipes import Recipe, release_order
from faultatlas_classifier.repro.releases.shelf import Slot
from faultatlas_miner.progress import Notify


class Entry(NamedTuple):
    release: str
    source: str
    """`installed`, `known` to the recipe, found on the `index`, or only in the `cache`."""
    cached: list[str]
    """The variants that are built."""
    megabytes: int


def inventory(recipe: Recipe, settings: ConfirmSettings, cache: Path, notify: Notify) -> list[Entry]:
    built = [(slot, slot.manifest) for slot in cached_environments(cache)]
    mine = [(slot, about) for slot, about in built if about and about["module"] == recipe.module]
    sources = {about["release"]: "cache" for _, about in mine}
    sources |= dict.fromkeys(published(recipe, settings, notify), "index")
    sources |= dict.fromkeys(recipe.known, "known")
    sources[resolve([INSTALLED], recipe, settings, None, notify)[0].name] = INSTALLED
    sources.pop(INSTALLED, None)
    entries = []
    for release in sorted(sources, key=release_order):
        slots = [(slot, about["variant"]) for slot, about in mine if about["release"] == release]
        size = sum(slot.size for slot, _ in slots) >> 20
        entries.append(Entry(release, sources[release], sorted({variant for _, variant in slots}), size))
    return entries


def prunable(cache: Path, releases: Collection[str]) -> list[Slot]:
    """Those releases' environments. With no release: unfinished ones, and those that a later build has replaced."""
    slots = sorted(cached_environments(cache), key=lambda slot: slot.folder.stat().st_mtime)
    if releases:
        return [slot for slot in slots if "all" in releases or (slot.manifest or {}).get("release") in releases]
    newest = {str(slot.manifest): slot for slot in slots if slot.manifest}
    return [slot for slot in slots if slot not in newest.values()]
