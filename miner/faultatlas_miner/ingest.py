"""Getting issues into the store, redacted and parsed, and keeping their parses up to date."""

import hashlib
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import pyarrow as pa

from faultatlas_miner import parse
from faultatlas_miner.parallel import batches, map_batches, text_size
from faultatlas_miner.parse.issue import parse_issue, redacted
from faultatlas_miner.profiles import Profile, Profiles
from faultatlas_miner.progress import Progress, silent
from faultatlas_miner.records import Issue
from faultatlas_miner.sources.files import supersedes
from faultatlas_miner.store import issues as tables
from faultatlas_miner.store import syncs
from faultatlas_miner.store.database import Store
from faultatlas_miner.store.issues import Entry

BOT_MARKER = "<!-- faultatlas -->"
"""Starts each comment of the bot's."""


@dataclass(frozen=True)
class Ingested:
    issues: int
    """Distinct issues read."""
    new: int
    changed: int


@cache
def parser_version(profile: Profile) -> str:
    """Changes whenever the parser's code or the profile does, so that nobody has to remember to raise it."""
    return profile.version_with(Path(parse.__file__).parent.rglob("*.py"))


def ingest(
    store: Store, issues: Iterable[Issue], profiles: Profiles, profile: str | None = None, progress: Progress = silent
) -> Ingested:
    """Store what is new or edited. Each batch is committed by itself, so an interrupted import keeps its work."""
    with store.turn():
        with store.read() as connection:
            before, synced = tables.load_versions(connection), syncs.load_synced_keys(connection)
        now = dict(before)
        read: set[str] = set()
        outlines: dict[str, Issue] = {}

        def edited() -> Iterator[Entry]:
            for issue in issues:
                key, name = issue.key, profiles.choose(profile, issue.repo).name
                read.add(key)
                digest = _digest(issue, name)
                updated_at, known = now.get(key, (None, None))
                # Nothing shows that an undated row is newer than what GitHub itself said.
                outranked = key in synced and not issue.updated_at
                if digest != known and supersedes(issue.updated_at, updated_at) and not outranked:
                    now[key] = (issue.updated_at or updated_at, digest)
                    whole = issue.completed_by(outlines[key]) if key in outlines else issue
                    outlines[key] = replace(whole, body="")
                    yield Entry(whole, name, digest)

        def prepared(batch: list[Entry]) -> list[Entry]:
            if overwritten := synced.intersection(entry.issue.key for entry in batch):
                with store.write() as connection:
                    syncs.forget_digests(connection, overwritten)
            return _completed(store, batch, before)

        batched = batches(edited(), lambda entry: text_size(entry.issue))
        for _ in _parse_and_save(store, map(prepared, batched), profiles):
            progress(len(read), None)
    progress(len(read), len(read))
    changed = sum(key in before and before[key][1] != now[key][1] for key in read)
    return Ingested(len(read), len(now) - len(before), changed)


def parsed_tables(store: Store, issues: Iterable[Issue], profiles: Profiles, profile: str) -> dict[str, pa.Table]:
    """These few issues' rows, for a caller that holds the turn and commits them together with rows of its own."""
    entries = [Entry(issue, profile, _digest(issue, profile)) for issue in issues]
    return _parse_batch(profiles, _completed(store, entries, {entry.issue.key for entry in entries}))


def reparse(store: Store, profiles: Profiles, progress: Progress = silent) -> int:
    """Parse again the issues that another version of the parser or of their profile read. Returns how many."""
    with store.read() as connection:
        used = tables.load_parsers(connection)
    outdated = [parser for name, parser in used if parser != parser_version(profiles.get(name))]
    if not outdated:
        return 0

    def load(batch: list[tuple[str, int]]) -> list[Entry]:
        with store.read() as connection:
            return tables.load_entries(connection, [key for key, _ in batch])

    with store.turn():
        with store.read() as connection:
            keys = tables.load_keys_parsed_by(connection, outdated)
        done = 0
        for count in _parse_and_save(store, map(load, batches(keys, lambda key: key[1])), profiles):
            done += count
            progress(done, len(keys))
    return done


def _digest(issue: Issue, profile: str) -> str:
    described = repr((replace(issue, body=""), profile)) + issue.body
    return hashlib.blake2b(described.encode(), digest_size=12).hexdigest()


def _completed(store: Store, batch: list[Entry], stored_keys: Container[str]) -> list[Entry]:
    """A row leaves what is stored as it is where it says nothing."""
    entries = {entry.issue.key: entry for entry in batch}
    silent = (key for key, entry in entries.items() if entry.issue.comments is None or entry.issue.unsaid)
    if keys := [key for key in silent if key in stored_keys]:
        with store.read() as connection:
            for stored in tables.load_entries(connection, keys):
                entry = entries[stored.issue.key]
                entries[stored.issue.key] = replace(entry, issue=entry.issue.completed_by(stored.issue))
    return list(entries.values())


def _parse_and_save(store: Store, work: Iterable[list[Entry]], profiles: Profiles) -> Iterator[int]:
    for parsed in map_batches(partial(_parse_batch, profiles), work):
        with store.write() as connection:
            tables.save_tables(connection, parsed)
        yield parsed["issues"].num_rows


def _parse_batch(profiles: Profiles, batch: list[Entry]) -> dict[str, pa.Table]:
    parsed = []
    for entry in batch:
        profile, issue = profiles.get(entry.profile), redacted(entry.issue)
        parsed.append((replace(entry, issue=issue), parse_issue(_without_bot(issue), profile), parser_version(profile)))
    return tables.to_tables(parsed)


def _without_bot(issue: Issue) -> Issue:
    """The bot quotes errors and cites issues. Read back, its guesses would count as people's reports and links."""
    if not issue.comments:
        return issue
    comments = (replace(c, body="") if c.body.startswith(BOT_MARKER) else c for c in issue.comments)
    return replace(issue, comments=tuple(comments))
