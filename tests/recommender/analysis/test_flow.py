from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.analysis.flow import END, OTHER, flow, with_ways
from recommender.trails import Trails
from tests.rigs.history import table, walks


def streams(trails, forward, width):
    made = Trails.of(table([one for n, trail in enumerate(trails) for one in walks([n], trail)]), {})
    names = {**dict(enumerate(made.pages.urls)), END: "end", OTHER: "other"}
    ways = with_ways(made.views.lazy().filter("step"), forward=forward, depth=3).filter(page=made.pages.numbers()["/a"])
    taken = ways.group_by(*"0123").len("times").collect()
    return {(one.step, names[one.near], names[one.far]): one.times for one in flow(taken, width)}


def test_rare_pages_are_gathered():
    trails = ["/a /b /c", "/a /b", "/a /d", "/b /c"]
    assert streams(trails, True, 1) == {
        (1, "/a", "/b"): 2,
        (1, "/a", "other"): 1,
        (2, "/b", "/c"): 1,
        (2, "/b", "end"): 1,
        (2, "other", "end"): 1,
        (3, "/c", "end"): 1,
    }


@pytest.mark.slow
@given(st.lists(st.lists(st.sampled_from(["/a", "/b", "/c"]), max_size=7), max_size=8), st.booleans())
def test_streams_agree_with_counting_by_hand(trails, forward):
    trails, expected = [*trails, ["/a"]], Counter()
    for trail in trails:
        trail = [page for at, page in enumerate(trail) if not at or page != trail[at - 1]]
        for arrival in (at for at, page in enumerate(trail) if page == "/a"):
            way = [*trail[arrival :: 1 if forward else -1], "end"]
            expected.update((step, *way[step - 1 : step + 1]) for step in range(1, min(4, len(way))))
    assert streams([" ".join(trail) for trail in trails], forward, 5) == expected
