import threading
import time

from msgspec.structs import replace

from proxy.tracking.spool import Spool
from proxy.tracking.writer import ReportWriter
from recommender.store.views import erasure, log, tombstones
from tests.rigs.history import view
from tests.rigs.product import until
from tests.rigs.views import read_views


def pages(site):
    return read_views(site)["url"].to_list()


def test_a_spool_brings_nothing_back_and_later_visits_count(store, site_store, tmp_path):
    stored, spooled = view(1, "/stored", remembered=True), view(1, "/spooled", remembered=True)
    log.append(site_store, [stored])
    spool, stop = Spool(tmp_path, 1), threading.Event()
    # Both views were open, and reported anonymously, when the visitor asked to be remembered.
    anonymous = [replace(report, visitor=2, remembered=False) for report in (stored, spooled)]
    spool.add(site_store.name, [*anonymous, spooled, view(3, "/never-stored"), view(4, "/another")])
    assert (erasure.erase(site_store, 1), erasure.erase(site_store, 3)) == (1, 0)
    threading.Thread(target=ReportWriter(store, spool).empty_spool, args=(stop,)).start()
    try:
        assert until(lambda: pages(site_store)) == ["/another"]
    finally:
        stop.set()
    assert log.visit_so_far(site_store, 3) == {}
    log.append(site_store, [stored, view(1, "/later", time.time() + 1)])
    assert pages(site_store) == ["/another", "/later"]


def test_marks_are_bounded_and_visitors_cannot_push_out_the_operators(site_store, monkeypatch):
    monkeypatch.setattr(tombstones, "_MOST", 3)
    tombstones.add_visitor(site_store, 0, 1, "operator")
    for number in range(1, 9):
        tombstones.add_visitor(site_store, 16 * number, 1 + number, "visitor")
    assert tombstones.refused_until(site_store, 0, range(0, 160, 16)) == {0: 1, 96: 7, 112: 8, 128: 9}
