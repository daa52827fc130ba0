import random

import pytest

from recommender.store.views import log
from recommender.view import View
from tests.rigs.logs import START, line

HOUR = 3600


def track(importer, views):
    """Report these triples of second, page and visitor. A page shows a moment after it was asked for."""
    timed = [(round((START + second + 1.4) * 10**6), url, visitor) for second, url, visitor in views]
    reports = [View(at.to_bytes(16), one, time, time, url, scrolls=1) for at, (time, url, one) in enumerate(timed)]
    log.append(importer.site, reports)


def traffic(count, gap, start=0):
    chance = random.Random(count)
    return [(start + at * gap + chance.randrange(gap), f"/page/{chance.randrange(9)}", at // 2) for at in range(count)]


def logged(views):
    return "".join(line(second, url, address=f"198.51.{one // 250}.{one % 250}") for second, url, one in sorted(views))


@pytest.mark.slow
@pytest.mark.parametrize(("count", "gap"), [(1000, 250), (1000, 3), (30, 8000)])
def test_a_trial_drops_only_its_own_lines(importer, count, gap):
    starts = [count * gap * third // 3 for third in range(3)]
    trial = [(start + 20 * step, f"/page/{step}", 9000 + start % 7) for start in starts for step in range(4)]
    track(importer, trial)
    assert importer(logged(traffic(count, gap) + trial)).dropped == {"tracked": len(trial)}


def test_a_long_trial_by_one_person_covers_nobody_else(importer):
    track(importer, trial := [(60 * step, f"/tried/{step}", 9000) for step in range(60)])
    assert importer(logged(traffic(80, 45) + trial)).dropped == {"tracked": 60}


@pytest.mark.slow
@pytest.mark.parametrize(("count", "gap"), [(300, 20), (60, HOUR), (12, 30 * HOUR)])
def test_a_tracked_period_is_not_counted_twice_however_quiet(importer, count, gap):
    track(importer, views := traffic(count, gap))
    before, after = traffic(20, 300, start=-3 * HOUR), traffic(20, 300, start=views[-1][0] + 90)
    report = importer(logged(before + views + after))
    assert (report.kept, report.dropped) == (40, {"tracked": count})


def test_those_whom_the_tracker_left_out_stay_out_but_an_outage_is_filled(importer):
    outage = traffic(100, 30, start=2 * HOUR)
    served = [*traffic(210, 30), *traffic(210, 30, start=3 * HOUR)]
    track(importer, [view for view in served if view[2] % 4 != 2])
    report = importer(logged(served + outage))
    assert (report.kept, report.dropped) == (100, {"tracked": 420})


def test_a_reload_and_a_masked_page_are_each_matched_once(importer):
    track(importer, [(0, "/a", 1), (1, "/a", 1), (40, "/orders/_masked_", 1)])
    secret = "/orders/1f14e45fceea167a5a36dedd4bea2543"
    report = importer(logged([(0, "/a", 1), (1, "/a", 1), (9, "/a", 2), (40, secret, 1), (41, "/b", 2)]))
    assert (report.kept, report.visitors, report.dropped) == (2, 1, {"tracked": 3})
