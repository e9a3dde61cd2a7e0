import numpy as np
import pytest

from faultatlas_reports.growth import SIGNIFICANCE, growth


@pytest.mark.parametrize(
    ("weekly", "grows"),
    [
        ([1, 0, 1, 0, 0, 1, 0, 1, 6], True),
        ([0, 0, 0, 0, 0, 0, 0, 0, 3], True),
        ([20] * 8 + [40], True),
        ([50, 50, 0, 0, 0, 0, 0, 0, 0, 0, 4], True),
        ([0, 0, 0, 0, 0, 0, 0, 0, 2], False),
        ([1] * 8 + [3], False),
        ([20] * 8 + [26], False),
        ([9] * 8 + [0], False),
        ([0, 30], False),
        ([30], False),
    ],
)
def test_growth_needs_a_clear_rise(weekly: list[int], grows: bool) -> None:
    assert (growth(weekly) is not None) == grows


def test_the_p_value_is_exact() -> None:
    rise = growth([0, 0, 0, 1, 5])
    assert rise is not None
    assert (rise.reporters, rise.usual, rise.weeks) == (5, 0.25, 4)
    assert rise.p_value == pytest.approx(6 * 0.2**5 * 0.8 + 0.2**6)


@pytest.mark.parametrize("rate", [0.3, 1, 5, 30])
def test_a_steady_class_is_rarely_called_growing(rate: float) -> None:
    histories = np.random.default_rng(0).poisson(rate, size=(10_000, 9)).tolist()
    assert np.mean([growth(weekly) is not None for weekly in histories]) < SIGNIFICANCE
