import io
import json

from hypothesis import given
from hypothesis import strategies as st

from recommender.store.views import log
from recommender.store.views.export import write_export
from recommender.store.views.reported import merge, table_of
from recommender.store.views.table import ViewTable, read_views
from recommender.view import View

totals = st.none() | st.integers(0, 9)
reports = st.lists(
    st.builds(
        View,
        view=st.sampled_from([b"a" * 16, b"b" * 16]),
        visitor=st.integers(0, 2**64 - 1),
        time=st.integers(0, 9),
        stored=st.integers(0, 999),
        url=st.sampled_from(["/a", "/b"]),
        remembered=st.booleans(),
        active_ms=totals,
        copies=totals,
    ),
    unique_by=lambda report: report.stored,
    max_size=6,
)


@given(reports, st.randoms())
def test_order_and_repeats_change_nothing(sent, random):
    again = sent * 2
    random.shuffle(again)
    merged = merge(table_of(sent))
    assert merge(table_of(again)).equals(merged)
    for row in merged.iter_rows(named=True):
        times = [report.active_ms for report in sent if report.view == row["view"] and report.active_ms is not None]
        assert row["active_ms"] == max(times, default=None)


def test_a_table_follows_the_log(site_store):
    table = ViewTable(site_store)
    assert not table.refresh()
    log.append(site_store, [View(bytes([n]) * 16, n, n, n, "/a") for n in range(40)])
    assert table.refresh()
    log.append(site_store, [View(bytes([3]) * 16, 99, 50, 50, "/a", active_ms=7)])
    assert table.refresh()
    assert not table.refresh()
    assert table.views.equals(read_views(site_store))
    assert (table.views.height, table.views["active_ms"][3], table.views["visitor"][3]) == (40, 7, 3)


def test_export():
    out = io.BytesIO()
    write_export(table_of([View(b"\xab" * 16, 255, 1_700_000_000_000_001, 0, '/"é')]), "site.test", out)
    row = json.loads(out.getvalue())
    assert (row["view"], row["visitor"], row["url"]) == ("ab" * 16, "00000000000000ff", '/"é')
    assert (row["time"], row["site"]) == ("2023-11-14T22:13:20.000001Z", "site.test")
