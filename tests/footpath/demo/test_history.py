from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from itertools import combinations, pairwise
from statistics import correlation, fmean, median

import pytest
from bs4 import BeautifulSoup

from footpath.demo import site
from footpath.demo.content import BROKEN, DRAFT, HANDBOOK, LOGOUT, pages
from footpath.demo.history import simulate
from recommender.markup.link_ids import stamp
from recommender.urls import UrlRules, clean
from recommender.view import VISIT_PAUSE_SECONDS

NOW = datetime(2027, 3, 10, 15, tzinfo=UTC)


@pytest.fixture(scope="module", params=[0, 1])
def views(request):
    return simulate(NOW, request.param)


@pytest.fixture(scope="module")
def visits(views):
    found, latest = [], {}
    for view in views:
        visit = latest.get(view.visitor)
        if not visit or view.time - visit[-1].time > VISIT_PAUSE_SECONDS * 1e6:
            found.append(visit := [])
            latest[view.visitor] = visit
        visit.append(view)
    return found


@pytest.mark.slow
def test_the_seed_settles_the_history():
    first = simulate(NOW, 7)
    assert first == simulate(NOW, 7)
    assert {view.view for view in first}.isdisjoint(view.view for view in simulate(NOW, 8))


def test_it_covers_the_month_before_now(views, visits):
    assert 1450 <= len(visits) <= 1500
    assert len({view.view for view in views}) == len(views)
    assert views[0].time >= (NOW - timedelta(days=30)).timestamp() * 1e6
    assert all(view.time < view.stored < NOW.timestamp() * 1e6 for view in views)
    assert all(clean(url, UrlRules()) == url for url in {view.url for view in views})
    hours = Counter(datetime.fromtimestamp(view.time / 1e6, UTC).hour for view in views)
    assert hours[15] > 5 * hours[3]


def test_steps_follow_real_links_with_the_proxys_ids(visits):
    targets = {
        (path, link["data-fp"]): link["href"]
        for path, page in pages().items()
        for link in BeautifulSoup(stamp(site.render(page, NOW), []), "lxml").select("a")
    }
    for visit in visits:
        assert visit[0].source is None
        for before, view in pairwise(visit):
            assert view.source == before.url
            if view.link:
                assert targets[view.source, view.link] == view.url
                assert before.clicks[len(before.targets) :] == (view.link,)
            elif view.suggested:
                assert view.suggested in before.shown
                assert pages()[view.url].access == "public"
            else:
                assert (view.back and view.cached) or view.url == HANDBOOK


def test_nobody_reads_an_article_before_it_is_published(views):
    for view in views:
        if view.url != BROKEN and (day := pages()[view.url].published(NOW.date())):
            assert datetime.fromtimestamp(view.time / 1e6, UTC).date() >= day


def test_every_pattern_occurs(visits):
    counts = Counter()
    for visit in visits:
        trail = [view.url for view in visit]
        counts["path"] += len(set(trail)) == len(trail) >= 3
        for place, view in enumerate(visit[2:], 2):
            if view.back:
                counts["spike"] += 1
            elif view.url in trail[: place - 2] and view.url != trail[place - 2]:
                counts["ring" if view.url == trail[0] else "loop"] += 1
    assert all(counts[pattern] >= 30 for pattern in ("path", "spike", "ring", "loop")), counts


def test_the_planted_faults_show(views):
    seconds = defaultdict(list)
    for view in views:
        seconds[view.url].append(view.active_ms / 1000)
    assert all(len(seconds[path]) >= 15 for path in (BROKEN, DRAFT, HANDBOOK, LOGOUT))
    assert {(view.url, view.status) for view in views if view.status != 200} == {(BROKEN, 404)}
    assert min(pages(), key=lambda path: median(seconds[path])) == "/students/timetables/"
    assert max(seconds, key=lambda path: median(seconds[path])) == "/facilities/core-store/tide-ledgers/"
    twins = {view.link for view in views if view.link and (view.source, view.url) == ("/", "/study/undergraduate/")}
    assert len(twins) == 2


def test_remembered_visitors_have_like_minds(views):
    times, longest = defaultdict(list), defaultdict(dict)
    for view in views:
        times[view.url].append(view.active_ms)
        if view.remembered:
            longest[view.visitor][view.url] = max(view.active_ms, longest[view.visitor].get(view.url, 0))
    usual = {url: fmean(values) for url, values in times.items()}
    assert median(map(len, longest.values())) >= 12
    matched = set()
    for (a, first), (b, second) in combinations(longest.items(), 2):
        shared = first.keys() & second.keys()
        ratios = [[own[url] / usual[url] for url in shared] for own in (first, second)]
        if len(shared) >= 8 and correlation(*ratios) > 0.7:
            matched |= {a, b}
    assert len(matched) > len(longest) / 2
