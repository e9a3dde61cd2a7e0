"""Whether a class has more reporters this week than its earlier weeks explain."""

from collections.abc import Sequence
from dataclasses import dataclass

from scipy.special import bdtrc

BASELINE_WEEKS = 8
FEWEST_WEEKS = 2
FEWEST_REPORTERS = 3
SIGNIFICANCE = 0.01


@dataclass(frozen=True)
class Growth:
    reporters: int
    usual: float
    """Reporters a week, over the baseline."""
    weeks: int
    p_value: float


def growth(weekly: Sequence[int]) -> Growth | None:
    """Test the last of a class's weekly reporter counts against those before it; None when it is no clear rise.

    This is the exact test of two Poisson rates. At a steady rate each report is as likely to fall in one week as in
    another, so the last week's share of the total is binomial. Nothing is approximated, which small counts need.

    >>> growth([1, 0, 1, 0, 0, 1, 0, 1, 6]).usual
    0.5
    """
    *baseline, latest = weekly[-BASELINE_WEEKS - 1 :]
    if len(baseline) < FEWEST_WEEKS or latest < FEWEST_REPORTERS:
        return None
    p_value = float(bdtrc(latest - 1, latest + sum(baseline), 1 / (len(baseline) + 1)))
    if p_value >= SIGNIFICANCE:
        return None
    return Growth(latest, sum(baseline) / len(baseline), len(baseline), p_value)
