import time
import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.store.views import blocks, erasure, log, upkeep
from recommender.store.views.blocks import Change
from recommender.store.views.columns import packed
from recommender.store.views.reported import merge, table_of
from recommender.store.views.shard import Shard
from recommender.store.views.table import EARLIEST, LATEST, LogReader
from recommender.view import View
from tests.rigs.views import read_views

DAY = 86_400_000_000
steps = st.lists(
    st.tuples(st.sampled_from(["report"] * 4 + ["seal", "read", "erase"]), st.integers(0, 5), st.integers(0, 2)),
    max_size=14,
)


@pytest.mark.slow
@settings(max_examples=25)
@given(steps)
def test_a_reader_sees_the_same_whenever_the_log_is_sealed_or_read(store, steps):
    site, sent, erased = store.site(uuid.uuid4().hex), [], set()
    follower = LogReader(site)
    for now, (step, view, visitor) in enumerate(steps):
        if step == "report":
            sent.append(View(bytes([view]) * 16, visitor, now, now, "/a", remembered=visitor == 2, active_ms=now))
            log.append(site, sent[-1:])
            if visitor in erased:  # the view began before the erasure
                sent.pop()
        elif step == "seal":
            upkeep.seal(site, entries=1)
        elif step == "read":
            follower.refresh()
        else:
            theirs = {report.view for report in sent if report.visitor == visitor}
            assert erasure.erase(site, visitor) == len(theirs)
            erased.add(visitor)
            sent = [report for report in sent if report.view not in theirs]
    follower.refresh()
    assert follower.between(EARLIEST, LATEST).equals(merge(table_of(sent)))
    assert read_views(site).equals(follower.between(EARLIEST, LATEST))
    assert not follower.refresh()


def test_a_report_that_arrives_while_sealing_is_kept(site_store, monkeypatch):
    log.append(site_store, [View(b"a" * 16, 0, 1, 1, "/a")])
    renewed = Shard.renewed

    def read_then_append(shard, site):
        found = renewed(shard, site)
        log.append(site, [View(b"b" * 16, 0, 2, 2, "/b")])
        return found

    with monkeypatch.context() as patch:
        patch.setattr(Shard, "renewed", read_then_append)
        upkeep.seal(site_store, entries=1)
    assert (log.length(site_store, 0), len(blocks.of_site(site_store))) == (1, 1)
    assert read_views(site_store)["url"].to_list() == ["/a", "/b"]


def test_retention_counts_from_when_a_view_was_stored(site_store):
    now = time.time_ns() // 1000

    def view(url, days_ago, began=None):
        return View(uuid.uuid4().bytes, 0, began or now - days_ago * DAY, now - days_ago * DAY, url)

    log.append(site_store, [view("/sealed-old", 400), view("/sealed-new", 390)])
    upkeep.seal(site_store, entries=1)
    log.append(site_store, [view("/streamed-old", 400), view("/streamed-new", 1)])
    for imported in (view("/imported-long-ago", 400), view("/old-log-imported-today", 0, began=1)):
        made = packed(table_of([imported]), 0, 1, "views", imported.stored)
        blocks.change(site_store, 0, lambda _, made=made: Change(add=made))
    follower = LogReader(site_store)
    follower.refresh()
    assert upkeep.expire(site_store, now - 395 * DAY) == 3
    assert not upkeep.expire(site_store, now - 395 * DAY)
    assert follower.refresh()
    assert follower.between(EARLIEST, LATEST)["url"].to_list() == [
        "/old-log-imported-today",
        "/sealed-new",
        "/streamed-new",
    ]
