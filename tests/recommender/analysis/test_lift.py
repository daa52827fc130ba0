import numpy as np
import pytest

from recommender.analysis.lift import Arm, lift, revenue_lift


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


# Each draws orders with a mean of 1. Pareto's have no variance at all.
ORDERS = {
    "equal": lambda random, size: np.ones(size),
    "lognormal": lambda random, size: random.lognormal(-(1.5**2) / 2, 1.5, size),
    "pareto": lambda random, size: (1 + random.pareto(1.5, size)) / 3,
}


def revenue_looks(random, orders, gain, share, days=30, daily=1000, rate=0.03):
    """The answers of the days that have one. The offered spend 1 + `gain` times as much on each order."""
    arms = []
    for held_out, size in enumerate([round(daily * (1 - share)), round(daily * share)]):
        buyers = random.binomial(size, rate, days).cumsum()
        spent = np.append(0, ORDERS[orders](random, buyers[-1]) * (1 if held_out else 1 + gain))
        sums = zip(buyers, spent.cumsum()[buyers], (spent**2).cumsum()[buyers], strict=True)
        arms.append([Arm(share, bool(held_out), size * day, n, 1, *own) for day, (n, *own) in enumerate(sums, 1)])
    return [found for pair in zip(*arms, strict=True) if (found := revenue_lift(list(pair)))]


@pytest.mark.slow
@pytest.mark.parametrize("orders", ORDERS)
@pytest.mark.parametrize(("gain", "share"), [(0, 0.1), (0, 0.5), (0.5, 0.1), (-0.5, 0.1)])
def test_the_interval_of_revenue_holds_at_every_look(orders, gain, share):
    random = np.random.default_rng(0)
    runs = [revenue_looks(random, orders, gain, share) for _ in range(200)]
    assert all(runs)
    assert np.mean([any(not found.low <= 0.03 * gain <= found.high for found in run) for run in runs]) <= 0.05


@pytest.mark.slow
def test_a_real_gain_in_revenue_is_found():
    random = np.random.default_rng(0)
    lasts = [revenue_looks(random, "lognormal", 0.5, 0.5, days=1, daily=200_000)[-1] for _ in range(100)]
    assert np.mean([found.value for found in lasts]) == pytest.approx(0.015, abs=0.001)
    assert np.mean([found.low > 0 for found in lasts]) > 0.8


@pytest.mark.parametrize("held_out", [False, True])
def test_one_huge_order_decides_nothing(held_out):
    other = Arm(0.1, not held_out, 5000, 50, 1, 50, 50)
    found = revenue_lift([Arm(0.1, held_out, 500, 6, 1, 5 + 1e9, 5 + 1e18), other])
    assert found.low < 0 < found.high


def test_too_few_buyers():
    assert revenue_lift([]) is None
    assert revenue_lift([Arm(0.1, False, 5000, 9, 1, 9, 9), Arm(0.1, True, 500, 0, 1)]) is None
