import time

from proxy.tracking.reports import _Clock


def test_times_follow_a_clock_that_is_put_right(clock):
    times = _Clock()
    clock(730)
    times.now()
    clock(0)
    first, second = times.now(), times.now()
    assert first < second < (time.time() + 1) * 1e6
