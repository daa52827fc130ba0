"""The contract of every signal, and that training sees what a request sees."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.catalog.link_graph import LinkGraph
from recommender.models import links as link_prior
from recommender.ranking.features import SHORTLIST, shortlists
from recommender.ranking.past import Past
from recommender.ranking.queries import UNKNOWN, Queries
from recommender.ranking.signals import SIGNALS
from recommender.ranking.signals.habits import Habits
from recommender.ranking.training import fit_signals
from recommender.trails import Trails
from tests.rigs.history import catalog_of, page, table, view, walks
from tests.rigs.shop import shop_views

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
CATALOG = catalog_of(page("/hub", "/a /b"), bare="/a /b")


def past_of(views, catalog=CATALOG):
    trails = Trails.of(table(views), catalog)
    return Past(trails.steps(), trails.pages, link_prior.fit(LinkGraph.of(catalog, trails.pages), trails.pages.public))


def tally(signal, queries, size):
    """Votes as queries x columns x pages."""
    dense = np.zeros((len(queries.recent), len(signal.VOTES), size))
    for query, column, pages, value in signal.votes(queries):
        assert (pages >= 0).all()
        np.add.at(dense, (query, column, pages), value)
    return dense


def votes_after(kind, views, trail, url, visitor=None):
    past = past_of(views)
    numbers = past.pages.numbers()
    query = Queries.one([numbers[step] for step in trail.split()], visitor)
    return tally(kind.fit(past), query, past.size)[0, :, numbers[url]]


@pytest.mark.parametrize("kind", SIGNALS)
@pytest.mark.parametrize("views", [[], walks([1], "/a"), shop_views(30)], ids=["empty", "one view", "shop"])
def test_a_signal_gives_finite_columns_as_it_names_them(kind, views):
    past = past_of(views)
    signal = kind.fit(past)
    pages = np.array([[0, 1, UNKNOWN]])
    for trail in (["/unknown"], [0], [2, "/unknown", 1, 0]):
        query = Queries.one(trail, 1)
        votes = tally(signal, query, past.size)
        assert np.isfinite(votes).all()
        assert (votes >= 0).all()
        assert (votes == tally(kind.fit(past), query, past.size)).all()
        measures = signal.measures(query, pages)
        assert sum(measure.shape[2] for measure in measures) == len(kind.MEASURES)
        assert all(measure.shape[:2] in ((1, 1), (1, 3)) and np.isfinite(measure).all() for measure in measures)


@pytest.mark.parametrize("kind", [kind for kind in SIGNALS if kind.VOTES])
def test_one_eager_visitor_never_outvotes_a_few(kind):
    eager = [view(9, url, visit * 4000 + step) for visit in range(200) for step, url in enumerate(["/x", "/hub", "/b"])]
    few = [view(one, url, 10**6 + step) for one in (1, 2, 3) for step, url in enumerate(["/x", "/hub", "/a"])]
    assert (votes_after(kind, eager + few, "/x /hub", "/a") >= votes_after(kind, eager + few, "/x /hub", "/b")).all()


@pytest.mark.parametrize("kind", [kind for kind in SIGNALS if kind.VOTES])
def test_suggested_clicks_count_for_less(kind):
    def history(suggested):
        steps = [("/x", None), ("/hub", None), ("/b", suggested)]
        return [view(one, url, step, suggested=how) for one in (1, 2, 3) for step, (url, how) in enumerate(steps)]

    free, led = (votes_after(kind, history(how), "/x /hub", "/b", 1) for how in (None, "next"))
    assert (led <= free).all()
    assert led.sum() < free.sum() or kind.__name__ == "Links"


def test_habits_speak_only_to_their_own_visitor():
    views = walks([2**64 - 1], "/hub /b")
    assert votes_after(Habits, views, "/hub", "/b", 2**64 - 1).all()
    assert not votes_after(Habits, views, "/hub", "/b", 2).any()
    assert not votes_after(Habits, views, "/hub", "/b").any()


@settings(max_examples=25)
@given(st.lists(st.lists(st.integers(0, 13) | st.integers(0, 2), min_size=2, max_size=45), min_size=2, max_size=5))
def test_a_batch_from_the_log_equals_requests_one_by_one(trails):
    views = [
        view(visit % 2 + 1, f"/{number % 3}/{number}", visit * 10_000 + step)
        for visit, trail in enumerate(trails)
        for step, number in enumerate(trail)
    ]
    past = past_of(views)
    earlier = past.until(past.time_at(0.5))
    signals, targets = fit_signals(earlier), past.targets
    if not len(targets):
        return
    batch = shortlists(signals, past.queries(targets, earlier.known, np.ones(len(targets), bool)))
    assert batch.pages.shape == (len(targets), SHORTLIST)
    for row, step in enumerate(targets):
        steps = past.steps.page[past.first[step] : step].tolist()
        trail = [number if earlier.known[number] else past.pages.urls[number] for number in steps]
        alone = shortlists(signals, Queries.one(trail, int(past.steps.visitor[step])))
        assert past.steps.page[step] not in steps
        assert alone.pages[0].tolist() == batch.pages[row].tolist()
        assert set(steps).isdisjoint([*alone.pages[0], *alone.others])
        np.testing.assert_allclose(alone.features[0], batch.features[row], atol=1e-5)
        np.testing.assert_allclose(alone.query_features[0], batch.query_features[row], atol=1e-5)
