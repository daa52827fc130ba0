import numpy as np
import pytest

from recommender.backtest.measures import Bootstrap


def test_repeating_a_visitors_questions_does_not_narrow_the_interval():
    marks = np.arange(40) % 2.0
    once, repeated = (Bootstrap(np.arange(40).repeat(times)).mean(marks.repeat(times)) for times in (1, 10))
    assert (repeated.low, repeated.high) == pytest.approx((once.low, once.high))
    assert once.high - once.low == pytest.approx(2 * 1.96 * 0.5 / 40**0.5, abs=0.03)
