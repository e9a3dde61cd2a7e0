"""What the bot and people have done to an issue so far.

Neither witness is enough alone. An Actions job keeps no log, and with a person's token GitHub cannot tell the bot
from that person.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from faultatlas_classifier.kinds import USUAL_CAUSE
from faultatlas_flows.bot.journal import Entry
from faultatlas_miner.ingest import BOT_MARKER
from faultatlas_miner.store.syncs import LabelEvent

# Workflows share one identity, and another of them may use the same prefix for labels of its own.
_NAMES = {*USUAL_CAUSE, "wrong-result", "hang", "performance", "screenshot", "known", "regression"}


class OwnComment(NamedTuple):
    id: int
    text: str


@dataclass(frozen=True)
class Standing:
    """Labels are in lower case, since GitHub ignores letter case."""

    labels: frozenset[str] = frozenset()
    own_labels: frozenset[str] = frozenset()
    refused_labels: frozenset[str] = frozenset()
    """Someone else has removed these."""
    comment: OwnComment | None = None
    has_commented: bool = False
    """Still true once a person has deleted the comment."""


def standing_of(
    labels: Collection[str],
    events: Sequence[LabelEvent],
    prefix: str,
    entries: Sequence[Entry] = (),
    comment: OwnComment | None = None,
) -> Standing:
    """On GitHub's word alone, the bot is any app that has added one of the bot's labels to the issue."""
    present = frozenset(label.lower() for label in labels)
    done = [entry for entry in entries if entry.state == "done"]
    ours = [event for event in events if event.label.lower().startswith(prefix.lower())]
    selves = {event.actor for event in ours if event.added and event.label[len(prefix) :] in _NAMES}
    own, refused = set(), set()
    for label in {event.label.lower() for event in ours} | {e.value.lower() for e in done if e.verb == "add-label"}:
        history = [(e.added, e.by_app and e.actor in selves) for e in events if e.label.lower() == label]
        verbs = [entry.verb for entry in done if entry.verb.endswith("label") and entry.value.lower() == label]
        left_on = verbs[-1:] == ["add-label"]
        own_removals = max(history.count((False, True)), verbs.count("remove-label"))
        if sum(not added for added, _ in history) > own_removals or (left_on and label not in present):
            refused.add(label)
        elif label in present and (left_on or (history[-1:] == [(True, True)] and label[len(prefix) :] in _NAMES)):
            own.add(label)
    has_commented = bool(comment) or any(entry.verb == "comment" for entry in done)
    return Standing(present, frozenset(own), frozenset(refused), comment, has_commented)


def label_events_in(rows: Sequence[Mapping[str, Any]]) -> list[LabelEvent]:
    """From an issue's REST events, which come oldest first."""
    events = []
    for row in rows:
        if row.get("event") in ("labeled", "unlabeled") and row.get("label"):
            label, actor = row["label"], row.get("actor") or {}
            name = label if isinstance(label, str) else label["name"]
            events.append(LabelEvent(name, row["event"] == "labeled", actor.get("login"), _is_app(actor), None))
    return events


def own_comment_in(rows: Sequence[Mapping[str, Any]], login: str | None, entries: Sequence[Entry]) -> OwnComment | None:
    """Anyone can write the marker, so the writer must be the bot, too."""
    logged = {entry.comment_id for entry in entries}
    for row in rows:
        user, text = row.get("user") or {}, row.get("body") or ""
        by_us = _is_app(user) or (login and user.get("login") == login)
        if text.startswith(BOT_MARKER) and (by_us or row["id"] in logged):
            return OwnComment(int(row["id"]), text.replace("\r\n", "\n").strip())
    return None


def took_effect(entry: Entry, labels: Collection[str], comment: OwnComment | None) -> bool:
    """For an action whose answer never came."""
    if entry.verb in ("add-label", "remove-label"):
        return (entry.value.lower() in map(str.lower, labels)) == (entry.verb == "add-label")
    if entry.verb == "edit-comment":
        return comment is not None and comment.text == entry.value
    return (comment is not None) == (entry.verb == "comment")


def _is_app(user: Mapping[str, Any]) -> bool:
    return user.get("type") == "Bot" or str(user.get("login")).endswith("[bot]")
