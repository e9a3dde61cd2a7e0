"""ISO weeks, in UTC."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self

from faultatlas_miner.errors import UsageError


@dataclass(frozen=True, order=True)
class Week:
    start: datetime
    """Monday, at midnight."""

    @classmethod
    def parse(cls, text: str) -> Self:
        match = re.fullmatch(r"((?:19|2\d)\d\d)-W(\d\d?)", text, re.IGNORECASE)
        if not match:
            raise UsageError(f"{text!r} is not a week: write one such as 2024-W01")
        try:
            return cls(datetime.fromisocalendar(int(match[1]), int(match[2]), 1))
        except ValueError:
            raise UsageError(f"{match[1]} has no week {match[2]}") from None

    @classmethod
    def of(cls, time: datetime) -> Self:
        year, week, _ = time.isocalendar()
        return cls(datetime.fromisocalendar(year, week, 1))

    @property
    def end(self) -> datetime:
        """The first instant that is not in the week."""
        return self.start + timedelta(weeks=1)

    @property
    def days(self) -> str:
        return f"{self.start:%Y-%m-%d} to {self.end - timedelta(days=1):%Y-%m-%d}"

    def before(self, weeks: int) -> "Week":
        return Week(self.start - timedelta(weeks=weeks))

    def weeks_since(self, earlier: "Week") -> int:
        return (self.start - earlier.start).days // 7

    def __str__(self) -> str:
        return f"{self.start:%G-W%V}"
