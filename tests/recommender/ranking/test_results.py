import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.ranking.queries import UNKNOWN
from recommender.ranking.results import CONTENDERS, Outcomes, Results
from recommender.view import DAY_US

SIZE = 40
RANKED = np.arange(10, 30)
NONE = np.empty(0, int)


def shown(source, page, place, times, reads, day=0, weight=1.0):
    """So many impressions, with the reads spread evenly among them."""
    rewards = np.diff(np.linspace(0, reads, times + 1).astype(int))
    return [(source, page, place, day * DAY_US + at * 10**6 // times, weight, one) for at, one in enumerate(rewards)]


def fitted(*parts):
    rows = sorted((row for part in parts for row in part), key=lambda row: row[3])
    columns = np.array(rows).reshape(-1, 6).T
    return Results.fit(Outcomes(*columns[:4].astype(int), *columns[4:]), SIZE)


def order(results, here=0, related=NONE):
    return results.beliefs(here, RANKED, related).reordered(RANKED).tolist()


def test_without_results_the_networks_order_stands():
    results = fitted()
    assert order(results) == order(results, UNKNOWN) == RANKED.tolist()
    assert not results.is_judged.any()


def test_an_ignored_page_falls_below_one_that_was_never_tried():
    results = fitted(shown(0, 10, 0, 300, 1), *(shown(0, 10 + place, place, 300, 20) for place in (1, 2, 3)))
    assert order(results).index(10) > 4


def test_fewer_reads_in_a_lower_place_can_be_the_better_result():
    assert order(fitted(shown(0, 10, 0, 1000, 50), shown(0, 13, 3, 1000, 35)))[0] == 13


def test_attention_is_learned_from_pages_that_stood_in_several_places():
    # The good page mostly stands first, so the places' plain rates would be 1 to 0.26.
    results = fitted(
        shown(0, 10, 0, 9000, 1800), shown(0, 10, 1, 1000, 180), shown(0, 11, 0, 1000, 30), shown(0, 11, 1, 9000, 243)
    )
    assert results.attention[1] == pytest.approx(0.9, abs=0.07)


def test_results_elsewhere_count_on_a_page_that_has_none():
    results = fitted(
        *(shown(source, page, 0, 200, reads) for source in (1, 2, 3) for page, reads in ((10, 0), (13, 40)))
    )
    assert order(results)[0] == order(results, UNKNOWN)[0] == 13
    assert order(results).index(10) > 4
    assert results.is_judged[:4].tolist() == [False, True, True, True]


def test_a_pages_own_results_beat_those_elsewhere():
    elsewhere = [shown(source, page, 0, 2000, reads) for source in (1, 2) for page, reads in ((10, 20), (11, 400))]
    assert order(fitted(*elsewhere, shown(0, 10, 0, 200, 40), shown(0, 11, 0, 200, 2)))[0] == 10


@pytest.mark.parametrize(("day", "times"), [(1, 1500), (600, 100)], ids=["with new results", "with time"])
def test_results_fade(day, times):
    old = shown(0, 10, 0, 20_000, 4000), shown(0, 11, 0, 20_000, 200)
    assert order(fitted(*old))[0] == 10
    assert order(fitted(*old, shown(0, 10, 0, times, 1, day), shown(0, 11, 0, times, times // 5, day)))[0] == 11


def test_a_page_far_down_rises_only_if_it_is_related():
    results = fitted(shown(0, 10, 0, 200, 2), *(shown(source, 29, 0, 300, 150) for source in (1, 2, 3)))
    assert order(results)[CONTENDERS:] == RANKED[CONTENDERS:].tolist()
    assert order(results, related=np.array([29])).index(29) < CONTENDERS


def test_success_elsewhere_lifts_no_page_on_another_subject():
    results = fitted(
        *(shown(source, page, 0, 200, reads) for source in (1, 2, 3) for page, reads in ((11, 0), (13, 40)))
    )
    assert order(results, related=np.array([10, 12]))[:3] == [10, 12, 13]
    assert order(results, related=np.array([10, 13]))[0] == 13


def test_views_that_weigh_little_change_little():
    honest = [shown(0, 10 + place, place, 500, 40 >> place) for place in range(4)]
    assert order(fitted(*honest, shown(0, 19, 0, 200, 200, weight=0.001)))[:2] == [10, 11]
    assert order(fitted(*honest, shown(0, 19, 0, 200, 200)))[0] == 19


_ROWS = st.tuples(
    st.integers(-1, 5),
    st.integers(0, SIZE - 1),
    st.integers(0, 19),
    st.integers(0, 10**5 * DAY_US),
    st.floats(1e-4, 1),
    st.sampled_from([0, 0.5, 1, 3]),
)


@given(st.lists(_ROWS, max_size=30), st.integers(-1, 5))
def test_any_results_give_proper_beliefs_and_lose_no_page(rows, here):
    beliefs = fitted(rows).beliefs(here, RANKED, NONE)
    assert np.isfinite(beliefs.mean).all()
    assert (beliefs.mean > 0).all()
    assert (beliefs.shape > 0.49).all()
    assert sorted(beliefs.reordered(RANKED)) == RANKED.tolist()
