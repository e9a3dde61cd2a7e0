from datetime import datetime

import pytest

from faultatlas_miner.errors import UsageError
from faultatlas_reports.weeks import Week


@pytest.mark.parametrize(
    ("time", "name"),
    [
        (datetime(2024, 1, 1), "2024-W01"),
        (datetime(2023, 12, 31, 23, 59, 59), "2023-W52"),
        (datetime(2021, 1, 3), "2020-W53"),
        (datetime(2024, 12, 30), "2025-W01"),
    ],
)
def test_weeks_follow_the_iso_calendar(time: datetime, name: str) -> None:
    week = Week.of(time)
    assert str(week) == name
    assert week == Week.parse(name)
    assert week.start <= time < week.end


@pytest.mark.parametrize("text", ["", "last", "2024-01", "2024-W00", "2024-W53", "2024-W01-1", "0001-W01", "9999-W52"])
def test_what_is_not_a_week_is_refused(text: str) -> None:
    with pytest.raises(UsageError, match="week"):
        Week.parse(text)
