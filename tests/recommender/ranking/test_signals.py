"""The contract of every signal, and that training sees what a request sees."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.content.fitting import ContentFitter
from recommender.learner.fitting import past_of as gathered
from recommender.ranking.examples import cases
from recommender.ranking.features import shortlists
from recommender.ranking.objectives import OBJECTIVES
from recommender.ranking.queries import UNKNOWN, Queries, Query
from recommender.ranking.signals import SIGNALS
from recommender.ranking.signals.habits import Habits
from recommender.ranking.signals.neighbours import Neighbours
from recommender.ranking.training import fit_signals
from recommender.sections import LABELS
from recommender.settings import Settings
from recommender.trails import Trails
from tests.rigs.blog import POSTS, blog
from tests.rigs.history import catalog_of, page, table, view, walks
from tests.rigs.shop import shop_views

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
CATALOG = catalog_of(page("/hub", "/a /b"), bare="/a /b")
BLOG = blog()


def past_of(views, catalog=CATALOG):
    return gathered(Trails.of(table(views), catalog), catalog, Settings(), ContentFitter())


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
    query = Queries([Query.of_visit([numbers[step] for step in trail.split()], visitor)])
    return tally(kind.fit(past), query, past.size)[0, :, numbers[url]]


@pytest.mark.slow
@pytest.mark.parametrize("kind", SIGNALS)
@pytest.mark.parametrize("views", [[], walks([1], "/a"), shop_views(30)], ids=["empty", "one view", "shop"])
def test_a_signal_gives_finite_columns_as_it_names_them(kind, views):
    past = past_of(views)
    signal = kind.fit(past)
    pages = np.array([[0, 1, UNKNOWN]])
    visits = [Query.of_visit(trail, 1) for trail in (["/unknown"], [0], [2, "/unknown", 1, 0])]
    for asked in *visits, Query([], [], 1, group=0), Query([1, 0], [0, 1], 2, interest=[0.9, 0.1], group=0):
        query = Queries([asked])
        votes = tally(signal, query, past.size)
        assert np.isfinite(votes).all()
        assert (votes >= 0).all()
        assert (votes == tally(kind.fit(past), query, past.size)).all()
        of_pages = np.concatenate([np.empty((1, 3, 0)), *signal.page_features(query, pages)], axis=2)
        of_query = np.concatenate([np.empty((1, 0)), *signal.query_features(query)], axis=1)
        assert (of_pages.shape[2], of_query.shape[1]) == (len(kind.PAGE_FEATURES), len(kind.QUERY_FEATURES))
        assert np.isfinite([*of_pages.ravel(), *of_query.ravel()]).all()
        assert all(signal.reason(query, page) is None or signal.reason(query, page).label in LABELS for page in (0, 1))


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
    assert led.sum() < free.sum() or kind.__name__ in ("Links", "Text", "LikeMinded", "Neighbours", "Recency")


def test_habits_speak_only_to_their_own_visitor():
    views = walks([2**64 - 1], "/hub /b")
    assert votes_after(Habits, views, "/hub", "/b", 2**64 - 1).all()
    assert not votes_after(Habits, views, "/hub", "/b", 2).any()
    assert not votes_after(Habits, views, "/hub", "/b").any()


def test_pages_are_neighbours_by_several_readers_in_any_visits_beyond_chance():
    others = [f"/other/{number}" for number in range(20)]
    catalog = catalog_of(bare=" ".join(["/a", "/b", "/once", "/all", *others]))
    views = [view(one, url, 10**5 * day) for one in (1, 2, 3) for day, url in enumerate(["/a", "/b"])]
    views += [view(1, "/once"), *(view(one, url) for one, url in enumerate(others, 4) for url in (url, "/all"))]
    past = past_of(views + walks([1, 2, 3], "/all"), catalog)
    row = Neighbours.fit(past).cosines.row(past.pages.numbers()["/a"]).as_dict()
    assert max(row, key=row.get) == past.pages.numbers()["/b"]
    assert row.get(past.pages.numbers()["/all"], 0) < max(row.values()) / 3
    assert past.pages.numbers()["/once"] not in row


@pytest.mark.slow
@pytest.mark.parametrize("objective", OBJECTIVES, ids=lambda objective: objective.name)
@settings(max_examples=20)
@given(st.lists(st.lists(st.integers(0, 13) | st.integers(0, 2), min_size=2, max_size=45), min_size=2, max_size=5))
def test_a_batch_from_the_log_equals_requests_one_by_one(objective, trails):
    views = [
        view(visit % 2 + 1, POSTS[number], visit * 10_000 + step, active_ms=4000 * (1 + (step + number) % 5))
        for visit, trail in enumerate(trails)
        for step, number in enumerate(trail)
    ]
    past = past_of(views, BLOG)
    earlier = past.until(past.time_at(0.5))
    signals = list(fit_signals(earlier, objective.signals).values())
    asked = list(cases(objective, past, earlier.known, past.targets, np.random.default_rng(0)))
    if not asked:
        return
    batch = shortlists(signals, Queries([case.query for case in asked]), 10)
    for row, case in enumerate(asked):
        alone = shortlists(signals, Queries([case.query]), 10)
        assert alone.pages[0].tolist() == batch.pages[row].tolist()
        assert set(case.query.seen).isdisjoint([*alone.pages[0], *alone.others])
        np.testing.assert_allclose(alone.features[0], batch.features[row], atol=1e-4)
        np.testing.assert_allclose(alone.query_features[0], batch.query_features[row], atol=1e-4)
