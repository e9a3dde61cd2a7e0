"""The server's issues and the store's in one form, so that they can be compared."""

from faultatlas_miner.store.database import Store
from faultatlas_miner.store.issues import load_entries
from faultatlas_miner.store.syncs import load_label_events
from tests.github.tracker import Tracker


def served(tracker: Tracker, events: bool = False) -> list[tuple[object, ...]]:
    return [
        (
            (tracker.name, t.number, t.title, t.body or "", t.author, tuple(t.labels)),
            (t.created_at, t.updated_at, t.closed_at, "closed" if t.closed_at else "open"),
            [(c.body, c.author, c.at) for c in t.comments],
            [(e.label, e.kind == "LabeledEvent", e.actor, e.at) for e in t.events if e.label and events],
        )
        for t in tracker.issues
    ]


def stored(store: Store, events: bool = False) -> list[tuple[object, ...]]:
    with store.read() as connection:
        keys = [key for (key,) in connection.execute("SELECT issue_key FROM issues").fetchall()]
        issues = sorted((entry.issue for entry in load_entries(connection, keys)), key=lambda issue: issue.number)
        history = load_label_events(connection, keys if events else [])
    return [
        (
            (i.repo, i.number, i.title, i.body, i.author, i.labels),
            (i.created_at, i.updated_at, i.closed_at, i.state),
            [(c.body, c.author, c.created_at) for c in i.comments or ()],
            [(e.label, e.added, e.actor, e.created_at) for e in history[i.key]],
        )
        for i in issues
    ]


def rows(store: Store, query: str) -> list[tuple[object, ...]]:
    with store.read() as connection:
        return connection.execute(query).fetchall()
