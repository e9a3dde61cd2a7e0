"""The state of the loopback GitHub's one repository, and what people can do to it."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count


@dataclass
class Remark:
    id: int
    body: str
    author: str | None
    at: datetime


@dataclass
class Event:
    """`kind` is a GraphQL type. `other` is the number of a duplicate's original, or of a pull request."""

    kind: str
    actor: str | None
    at: datetime
    label: str | None = None
    other: int | None = None


@dataclass
class Ticket:
    number: int
    title: str
    body: str | None
    author: str | None
    created_at: datetime
    updated_at: datetime
    is_pull: bool = False
    locked: bool = False
    closed_at: datetime | None = None
    duplicate_of: int | None = None
    labels: list[str] = field(default_factory=list)
    comments: list[Remark] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)


class Tracker:
    def __init__(self, name: str) -> None:
        self.name, self.id, self.former_names = name, 4242, set()
        self.tickets: dict[int, Ticket] = {}
        self.deleted: set[int] = set()
        self.transferred: dict[int, Ticket] = {}
        self.now = datetime.now(UTC).replace(tzinfo=None, microsecond=0) - timedelta(days=2)
        self.step = timedelta(seconds=1)
        """How far the clock moves with each change. At zero, all changes share one time."""
        self._numbers, self._ids = count(1), count(2**33)

    @property
    def issues(self) -> list[Ticket]:
        return [ticket for ticket in self.tickets.values() if not ticket.is_pull]

    def touch(self, number: int) -> Ticket:
        self.now += self.step
        self.tickets[number].updated_at = self.now
        return self.tickets[number]

    def open(self, body: str | None = "It fails.", title: str = "A report", author: str | None = "reporter") -> int:
        number = next(self._numbers)
        self.tickets[number] = Ticket(number, title, body, author, self.now + self.step, self.now)
        return self.touch(number).number

    def open_pull(self) -> int:
        self.tickets[number := self.open("A change.")].is_pull = True
        return number

    def edit(self, number: int, body: str) -> None:
        self.touch(number).body = body

    def comment(self, number: int, body: str, author: str | None = "passer-by") -> Remark:
        self.touch(number).comments.append(remark := Remark(next(self._ids), body, author, self.now))
        return remark

    def label(self, number: int, name: str, actor: str | None = "maintainer") -> None:
        if name not in self.tickets[number].labels:
            self.note(number, "LabeledEvent", actor, label=name).labels.append(name)

    def unlabel(self, number: int, name: str, actor: str | None = "maintainer") -> None:
        self.note(number, "UnlabeledEvent", actor, label=name).labels.remove(name)

    def close(self, number: int, by_pull: int | None = None, duplicate_of: int | None = None) -> None:
        ticket = self.note(number, "ClosedEvent", other=by_pull or duplicate_of)
        ticket.closed_at, ticket.duplicate_of = self.now, duplicate_of

    def reopen(self, number: int) -> None:
        ticket = self.note(number, "ReopenedEvent")
        ticket.closed_at = ticket.duplicate_of = None

    def note(
        self,
        number: int,
        kind: str,
        actor: str | None = "maintainer",
        label: str | None = None,
        other: int | None = None,
    ) -> Ticket:
        self.touch(number).events.append(Event(kind, actor, self.now, label, other))
        return self.tickets[number]

    def delete(self, number: int) -> None:
        self.deleted.add(self.tickets.pop(number).number)

    def transfer(self, number: int) -> None:
        self.transferred[number] = self.tickets.pop(number)

    def rename(self, name: str) -> None:
        self.former_names.add(self.name.lower())
        self.name = name

    def fill(self, issues: int, comments: int = 0) -> None:
        for _ in range(issues):
            number = self.open(f"Report {len(self.tickets)}: 训练时出错")
            for index in range(comments):
                self.comment(number, f"Comment {index} on {number}")


def stamp(moment: datetime | None) -> str | None:
    return moment and f"{moment.isoformat()}Z"


def moment_of(text: str | None) -> datetime:
    return datetime.fromisoformat(text).replace(tzinfo=None) if text else datetime.min
