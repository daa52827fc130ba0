import io
import json
from random import Random

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.store.redis.connection import SHARDS
from recommender.store.views import blocks, erasure, log, upkeep
from recommender.store.views.columns import packed, write_export
from recommender.store.views.reported import merge, table_of
from recommender.store.views.table import EARLIEST, LATEST, LogReader, opened
from recommender.view import DAY_US, View
from tests.rigs.views import read_views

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


@pytest.mark.slow
@given(reports, st.randoms())
def test_order_and_repeats_change_nothing(sent, random):
    again = sent * 2
    random.shuffle(again)
    merged = merge(table_of(sent))
    assert merge(table_of(again)).equals(merged)
    for row in merged.iter_rows(named=True):
        times = [report.active_ms for report in sent if report.view == row["view"] and report.active_ms is not None]
        assert row["active_ms"] == max(times, default=None)


def test_a_reader_says_where_the_log_changed(site_store):
    reader, days = LogReader(site_store), [((n - 0.5) * DAY_US, (n + 0.5) * DAY_US) for n in range(-2, 45)]
    days, sums = [(int(start), int(end)) for start, end in days], [0] * len(days)

    def changed_days():
        assert reader.refresh()
        assert not reader.refresh()
        before, sums[:] = list(sums), reader.checksums(days)
        return [day - 2 for day, (old, new) in enumerate(zip(before, sums, strict=True)) if old != new]

    assert changed_days() == []
    log.append(site_store, [View(bytes([n]) * 16, n, n * DAY_US, n * DAY_US, "/a") for n in range(40)])
    assert changed_days() == list(range(40))
    upkeep.seal(site_store, entries=1)
    assert changed_days() == []
    log.append(site_store, [View(bytes([3]) * 16, 99, 3 * DAY_US + 50, 3 * DAY_US + 50, "/a", active_ms=7)])
    assert changed_days() == [3]
    views, checksum = reader.with_checksum(*days[5], ["visitor", "active_ms"])
    assert (views.rows(), checksum) == ([(3, 7)], sums[5])
    erasure.erase(site_store, 5)
    assert (changed_days(), sum(reader.removals)) == ([5], 1)


def test_periods_add_up_to_the_whole_log(site_store):
    chance, sent = Random(0), []
    for number in range(600):
        began, view = number * DAY_US // 20, chance.randbytes(16)
        # Later reports differ a little in time, and those of a tab that was open for days say that it was one day.
        for age in [0, *chance.choices([DAY_US // 1000, DAY_US // 2, 3 * DAY_US, 9 * DAY_US], k=chance.randrange(3))]:
            now = began + age + (age and chance.randrange(10**6))
            sent.append(View(view, chance.getrandbits(8), now - min(age, DAY_US), now, "/a", active_ms=age // DAY_US))
    sent.sort(key=lambda report: report.stored)
    log.append(site_store, sent[:900])
    upkeep.seal(site_store, entries=1)
    log.append(site_store, sent[900:])
    requests = [
        View(chance.randbytes(16), visit, visit * DAY_US // 5 + step * 10**9, 0, url, source)
        for visit in range(0, 160, SHARDS)
        for step, (url, source) in enumerate([("/", None), ("/a", "/"), ("/b", "/")])
    ]
    made = packed(table_of(requests), 0, 1, "requests", 0)
    blocks.change(site_store, 0, lambda _: blocks.Change(add=made))

    whole, reader = read_views(site_store), opened(site_store)
    assert whole.height == 600 + 40
    parts = [reader.between(*period) for period in reversed(reader.periods(150))][::-1]
    assert len(parts) >= 4
    assert all(part.height < 170 for part in parts)
    assert pl.concat(parts).equals(whole)
    assert 40 < reader.between(reader.start_of_newest(150), LATEST).height < 170
    assert reader.start_of_newest(5000) == EARLIEST


def test_a_block_may_be_replaced_between_looking_and_reading(site_store):
    for number in range(2):
        log.append(site_store, [View(bytes([number]) * 16, 0, number, number, "/a")])
        if number:
            reader = opened(site_store)
        upkeep.seal(site_store, entries=1)
    assert reader.between(EARLIEST, LATEST).height == 2


def test_export():
    out = io.BytesIO()
    write_export(table_of([View(b"\xab" * 16, 255, 1_700_000_000_000_001, 0, '/"é')]), "site.test", out)
    row = json.loads(out.getvalue())
    assert (row["view"], row["visitor"], row["url"]) == ("ab" * 16, "00000000000000ff", '/"é')
    assert (row["time"], row["site"]) == ("2023-11-14T22:13:20.000001Z", "site.test")
