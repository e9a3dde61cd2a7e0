"""The store's copy of one repository. Each method is one transaction, and none touches the network."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import astuple, replace
from datetime import UTC, datetime, timedelta

from faultatlas_miner.errors import FaultatlasError
from faultatlas_miner.ingest import parsed_tables
from faultatlas_miner.profiles import Profiles
from faultatlas_miner.records import Issue
from faultatlas_miner.sources.github.threads import LAG, Identity, Thread, digest_of
from faultatlas_miner.store import moves, syncs
from faultatlas_miner.store.database import Connection, Store
from faultatlas_miner.store.issues import load_entries, save_tables
from faultatlas_miner.store.syncs import Position, Synced, SyncState

INTERRUPTED = "it was interrupted, or is still running"
_OVERLAP = 20
"""At most this many issues are read again, so that a sync with nothing new is one page."""


class Mirror:
    def __init__(
        self,
        store: Store,
        profiles: Profiles,
        repo: str,
        profile: str | None,
        on_rename: Callable[[Connection], None],
    ) -> None:
        self._store, self._profiles, self._asked_profile, self._on_rename = store, profiles, profile, on_rename
        self.state: SyncState | None = None
        """None until GitHub has shown that the repository exists, so that a typing error leaves no trace."""
        self.known: dict[str, Synced] = {}
        self.new: set[str] = set()
        self.changed: set[str] = set()
        self.removed = 0
        self.renamed_from: str | None = None
        self._positions: dict[str, Position] = {}
        with store.write() as connection:
            if state := syncs.load_syncs(connection).get(repo.lower()):
                self._open(connection, state)

    @property
    def repo(self) -> SyncState:
        assert self.state
        return self.state

    def identify(self, identity: Identity) -> None:
        """Take up the repository that GitHub answered for, under the name that it has now."""
        name, github_id = identity
        if self.state and self.state.repo == name and github_id in (None, self.state.github_id):
            return
        with self._store.turn(), self._store.write() as connection:
            states = syncs.load_syncs(connection)
            same = next((s for s in states.values() if github_id and s.github_id == github_id), self.state)
            namesake = states.get(name.lower())
            for other in (self.state, namesake):
                if other and github_id and other.github_id not in (None, github_id):
                    raise FaultatlasError(
                        f"{other.repo} is not the repository that was synced under that name; "
                        "sync that one under its new name first, or use another workspace"
                    )
            state = same or namesake
            if not state:
                profile = self._profiles.choose(syncs.load_profile(connection, name.lower()), name).name
                state = SyncState(name.lower(), name, github_id, profile)
            elif state.repo != name:
                moves.rename_repo(connection, state.repo_key, name)
                self._on_rename(connection)
                self.renamed_from = state.repo
            state = replace(state, repo_key=name.lower(), repo=name, github_id=github_id or state.github_id)
            self._open(connection, state)

    def start(self, api: str) -> Position:
        """Where a walk by this API begins: at the cursor of an unfinished one, else a little before the last change."""
        # What GraphQL has read is all that REST would give, but not the other way round.
        position = self._positions.get(api) or replace(self._positions.get("graphql", Position()), cursor=None)
        if position.cursor or not position.newest:
            return position if position.cursor else Position()
        stamps = (s.updated_at for s in self.known.values() if s.updated_at and s.updated_at <= position.newest)
        latest = sorted(stamps, reverse=True)
        since = position.newest - LAG
        if len(latest) > _OVERLAP:
            after_overlap = latest[_OVERLAP].replace(microsecond=0) + timedelta(seconds=1)
            since = max(since, after_overlap if position.settled else min(after_overlap, position.newest))
        return replace(position, since=since)

    def position(self, name: str) -> Position:
        return self._positions.get(name, Position())

    def created(self) -> dict[int, datetime]:
        with self._store.read() as connection:
            return syncs.load_created(connection, self.repo.repo_key)

    def rewind(self, api: str) -> None:
        """Make the next walk read everything, and a search for deleted issues due."""
        with self._store.write() as connection:
            self._move(connection, api, Position())
            self._note(connection, replace(self.repo, unlisted=None))
            if api == "rest":
                # Its list does not show that a comment was edited.
                syncs.mark_comments_due(connection, self.repo.repo_key)
                self.known = syncs.load_synced(connection, self.repo.repo_key)

    def save(self, threads: Sequence[Thread], place: tuple[str, Position] | None = None) -> int:
        """Store the threads that differ, together with the walk's place. Returns how many did."""
        fresh: dict[str, tuple[Thread, Synced]] = {}
        for thread in threads:
            key = thread.issue.key
            digest = f"{thread.outline}:{digest_of(thread, self.repo.profile)}"
            if key not in self.known or self.known[key].digest != digest:
                fresh[key] = thread, Synced(thread.issue.updated_at, digest, thread.issue.comments is None)
        if fresh or (place and self._positions.get(place[0]) != place[1]):
            new = fresh.keys() - self.known.keys()
            self._write(fresh, place)
            self.new |= new
            self.changed |= fresh.keys() - self.new
        return len(fresh)

    def has(self, number: int, outline: str) -> bool:
        synced = self.known.get(f"{self.repo.repo_key}#{number}")
        return synced is not None and synced.digest.startswith(f"{outline}:")

    def load(self, issue_keys: Sequence[str]) -> list[Issue]:
        with self._store.read() as connection:
            issues = {entry.issue.key: entry.issue for entry in load_entries(connection, issue_keys)}
        return [issues[key] for key in issue_keys]

    def save_comments(self, issues: Sequence[Issue]) -> None:
        self._write({i.key: (Thread(i, 0), self.known[i.key]._replace(comments_due=False)) for i in issues}, None)

    def remove(self, issue_keys: Collection[str]) -> None:
        if issue_keys:
            with self._store.turn(), self._store.write() as connection:
                moves.delete_issues(connection, issue_keys)
            self.known = {key: synced for key, synced in self.known.items() if key not in issue_keys}
            self.removed += len(issue_keys)

    def counted(self, unlisted: int) -> None:
        with self._store.write() as connection:
            self._note(connection, replace(self.repo, unlisted=unlisted))

    def finish(self, problem: str | None) -> None:
        if self.state:
            completed_at = self.state.completed_at if problem else datetime.now(UTC).replace(tzinfo=None)
            with self._store.write() as connection:
                self._note(connection, replace(self.state, problem=problem, completed_at=completed_at))

    def _open(self, connection: Connection, state: SyncState) -> None:
        """The sync counts as partial from here on, which is all that a killed process can leave behind."""
        self.known = syncs.load_synced(connection, state.repo_key)
        self._positions = syncs.load_positions(connection, state.repo_key)
        self._note(connection, replace(state, problem=INTERRUPTED, profile=self._asked_profile or state.profile))
        if self.repo.profile != state.profile:
            for api in list(self._positions):
                self._move(connection, api, Position())

    def _note(self, connection: Connection, state: SyncState) -> None:
        syncs.save_sync(connection, state)
        self.state = state

    def _move(self, connection: Connection, api: str, position: Position) -> None:
        syncs.save_position(connection, self.repo.repo_key, api, position)
        self._positions[api] = position

    def _write(self, fresh: dict[str, tuple[Thread, Synced]], place: tuple[str, Position] | None) -> None:
        threads = {key: thread for key, (thread, _) in fresh.items()}
        issues = [thread.issue for thread in threads.values()]
        told = {key: thread for key, thread in threads.items() if thread.links is not None}
        links = [(key, *astuple(link)) for key, thread in told.items() for link in thread.links or ()]
        events = [(key, n, *event) for key, thread in told.items() for n, event in enumerate(thread.label_events or ())]
        # The turn is taken for one page at a time, so that a `classify` never waits on the network.
        with self._store.turn():
            tables = parsed_tables(self._store, issues, self._profiles, self.repo.profile) if issues else None
            with self._store.write() as connection:
                if tables:
                    syncs.replace_rows(connection, "github_links", told, links)
                    syncs.replace_rows(connection, "label_events", told, events)
                    syncs.replace_rows(connection, "synced_issues", fresh, [(k, *s) for k, (_, s) in fresh.items()])
                    save_tables(connection, tables)
                if place:
                    self._move(connection, *place)
        self.known.update((key, synced) for key, (_, synced) in fresh.items())
