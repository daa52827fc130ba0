import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from recommender.store.views.table import EARLIEST, LATEST, LogReader
from tests.rigs.logs import line


def test_viewing_time_is_the_gap_within_a_visit(importer):
    importer(line(0, "/a") + line(30, "/b") + line(1500, "/c") + line(9000, "/d"))
    assert importer.views("active_ms") == [(30_000,), (600_000,), (None,), (None,)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("requests", "trail"),
    [
        ("a ba cb", "a b c"),
        ("a ba ca", "a b (a) c"),
        ("a ba cb da", "a b c (b) (a) d"),
        ("a ba ca da", "a b (a) c (a) d"),
        ("a ba ba", "a b b"),  # a reload
        ("a ba cb ba", "a b c <b"),  # Back, fetched again
        ("a ba ca db", "a b (a) c (b) d"),  # another tab
        ("a bz", "a b"),
        ("a b c", "a b c"),
    ],
)
def test_back_steps(importer, requests, trail):
    importer("".join(line(n * 9, *(f"/{page}" for page in step)) for n, step in enumerate(requests.split())))
    shown = [
        f"({url[1]})" if cached else "<" * back + url[1]
        for url, cached, back in importer.views("url", "cached", "back")
    ]
    assert " ".join(shown) == trail


pages = st.sampled_from(["/a", "/b", "/c", "/d"])
requests = st.lists(
    st.tuples(st.integers(0, 3000), pages, st.none() | pages, st.sampled_from(["192.0.2.1", "192.0.2.2"])),
    min_size=2,
    max_size=14,
    unique_by=lambda request: request[0],
)


@pytest.mark.slow
@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(requests, st.data())
def test_splitting_overlap_and_order_change_nothing(importer, requests, data):
    lines = [line(*request, address=address) for *request, address in sorted(requests)]
    importer.empty()
    importer("".join(lines))
    whole = importer.views()

    importer.empty()
    lines, cut = data.draw(st.permutations(lines)), data.draw(st.integers(1, len(lines) - 1))
    table = LogReader(importer.site)
    for part in (lines[:cut], lines[cut - 1 :]):
        importer("".join(part))
        assert table.refresh()
    assert importer.views() == table.between(EARLIEST, LATEST).drop("stored").rows() == whole


def test_a_tables_own_visit_survives_a_pause_which_is_no_viewing_time(importer):
    rows = ["1700000000,/a,", "1700000030,/b,https://example.org/a", "1700009000,/c,https://example.org/a"]
    importer("visitor,visit,time,url,referrer\n" + "".join(f"ann,x,{row}\n" for row in rows))
    assert importer.views("url", "back", "active_ms") == [
        ("/a", False, 30_000),
        ("/b", False, None),
        ("/a", True, None),
        ("/c", False, None),
    ]
