import numpy as np
import pytest

from recommender.analysis.lift import Arm, lift


def looks(random, offered, held, days=30, daily=200, share=0.2):
    """The answer on each day of an experiment."""
    withheld = random.binomial(daily, share, days)
    sizes = (daily - withheld, withheld)
    read = [random.binomial(size, rate).cumsum() for size, rate in zip(sizes, (offered, held), strict=True)]
    return [
        lift([Arm(share, bool(arm), int(sizes[arm][: day + 1].sum()), int(read[arm][day]), 1) for arm in (0, 1)])
        for day in range(days)
    ]


def test_looking_every_day_rarely_finds_an_effect_that_is_not_there():
    random = np.random.default_rng(0)
    runs = [[found for found in looks(random, 0.4, 0.4) if found] for _ in range(400)]
    assert all(runs)
    assert np.mean([any(not found.low <= 0 <= found.high for found in run) for run in runs]) <= 0.05


def test_a_real_effect_is_found_and_covered():
    random = np.random.default_rng(0)
    lasts = [looks(random, 0.48, 0.4)[-1] for _ in range(100)]
    assert np.mean([found.value for found in lasts]) == pytest.approx(0.08, abs=0.005)
    assert np.mean([found.low > 0 for found in lasts]) > 0.9
    assert np.mean([found.low <= 0.08 <= found.high for found in lasts]) >= 0.95


@pytest.mark.parametrize(
    "found",
    [
        [],
        [Arm(0.1, False, 5000, 2000, 1), Arm(0.1, True, 99, 10, 1)],
        [Arm(0.1, False, 5000, 4, 1), Arm(0.1, True, 500, 0, 1)],
        [Arm(0.1, False, 5000, 2000, 1), Arm(0.5, True, 500, 100, 1)],
    ],
)
def test_too_early(found):
    assert lift(found) is None
