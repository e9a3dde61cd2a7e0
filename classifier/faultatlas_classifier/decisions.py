"""People's decisions: the record, and its form in a text file."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, NaiveDatetime, TypeAdapter, ValidationError, model_validator

from faultatlas_classifier.kinds import CAUSES, USUAL_CAUSE
from faultatlas_classifier.signatures import digest
from faultatlas_miner.errors import FaultatlasError
from faultatlas_miner.store.database import Connection
from faultatlas_miner.store.rows import replace_all, select

Action = Literal["merge", "split", "rename", "mark"]

MARKS = {**dict.fromkeys(USUAL_CAUSE, "kind"), **dict.fromkeys(CAUSES, "cause"), "intended": "status"}
"""What `mark` takes, and the field that each sets."""


class Anchor(BaseModel):
    """A failure, named so that it can be found after a new parse and in another workspace."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    issue: str
    failure: int = Field(ge=0)
    signature: str
    title: str


class Decision(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    decision_id: str
    made_at: NaiveDatetime
    profile: str
    action: Action
    undone: bool = False
    summary: str
    value: str | None = None
    """The new title, or the mark."""
    failures: tuple[Anchor, ...] = Field(min_length=1)
    """Those of the class that is kept, renamed or marked."""
    others: tuple[Anchor, ...] = ()
    """Those that are merged into it, or split off."""
    within: tuple[str, ...] = ()
    """The splits that made these classes."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        valid = {"mark": self.value in MARKS, "rename": bool(self.value)}.get(self.action, bool(self.others))
        if not valid:
            raise ValueError(
                f"a {self.action} needs {'others' if self.action in ('merge', 'split') else 'a valid value'}"
            )
        return self


_DECISIONS = TypeAdapter(list[Decision])
_COLUMNS = {"decision_id", "made_at", "profile", "action", "undone"}


def new_decision(
    profile: str,
    action: Action,
    summary: str,
    failures: Iterable[Anchor],
    others: Iterable[Anchor] = (),
    value: str | None = None,
) -> Decision:
    now = datetime.now(UTC).replace(tzinfo=None)
    return Decision(
        decision_id=f"d{digest(now, summary)[:7]}",
        made_at=now,
        profile=profile,
        action=action,
        summary=summary,
        value=value,
        failures=tuple(failures),
        others=tuple(others),
    )


def load_decisions(connection: Connection) -> list[Decision]:
    rows = select(connection, "FROM decisions ORDER BY made_at, decision_id")
    return [Decision(**json.loads(row.pop("details")), **row) for row in rows]


def save_decisions(connection: Connection, decisions: Iterable[Decision]) -> None:
    """Add these. One that is already stored is replaced, which is how an undo travels."""
    known = {decision.decision_id: decision for decision in (*load_decisions(connection), *decisions)}
    rows = [
        (d.decision_id, d.made_at, d.profile, d.action, d.model_dump_json(exclude=_COLUMNS), d.undone)
        for d in known.values()
    ]
    replace_all(connection, "decisions", rows)


def to_text(decisions: list[Decision]) -> str:
    return _DECISIONS.dump_json(decisions, indent=2).decode()


def from_text(text: str, name: str) -> list[Decision]:
    try:
        return _DECISIONS.validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        where = [
            f"decision {part + 1}" if index == 0 and isinstance(part, int) else str(part)
            for index, part in enumerate(first["loc"])
        ]
        raise FaultatlasError(": ".join([name, *where, first["msg"]])) from error
