from types import SimpleNamespace

import pytest

from recommender.learner import budget


def fits_in_an_hour(monkeypatch, seconds, size, reports_a_second, needed=False):
    clock = SimpleNamespace(monotonic=lambda: now)
    monkeypatch.setattr(budget, "time", clock)
    now, fits = 0, 0
    paced = budget.FitBudget(refresh_seconds=10)
    for now in range(10, 3601, 10):
        if paced.allows(int(now * reports_a_second), needed=needed):
            paced.spend(seconds, size)
            fits += 1
    return fits


@pytest.mark.parametrize(
    ("seconds", "size", "reports_a_second", "least", "most"),
    [
        (0.1, 40_000, 0.1, 360, 360),  # a small site is fitted after each pause
        (1, 2_000_000, 1, 14, 16),  # half a megabyte a minute
        (12, 15_000_000, 1, 2, 3),
        (12, 15_000_000, 0.001, 2, 2),  # a single view is learned in the end
        (12, 15_000_000, 1000, 70, 90),  # a quarter of the time at most
    ],
)
def test_fits_follow_change(monkeypatch, seconds, size, reports_a_second, least, most):
    assert least <= fits_in_an_hour(monkeypatch, seconds, size, reports_a_second) <= most


def test_new_pages_wait_half_a_minute_at_most(monkeypatch):
    assert fits_in_an_hour(monkeypatch, 12, 15_000_000, 0, needed=True) == 120
