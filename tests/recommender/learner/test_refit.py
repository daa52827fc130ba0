import numpy as np
import pytest
import redis

from footpath.storage import open_store
from proxy.site.feed import SnapshotFeed
from recommender.learner.refit import Learner
from recommender.packing.image import outline_of
from recommender.ranking.signals.habits import Habits
from recommender.settings import Settings
from recommender.store import snapshots
from recommender.store.views import erasure, log, upkeep
from recommender.view import IGNORED, View
from tests.rigs.history import published, walks
from tests.rigs.product import until
from tests.rigs.shop import shop_views


@pytest.mark.slow
def test_counts_are_always_fresh_and_training_waits_for_its_time(site_store):
    log.append(site_store, shop_views(400))
    learner = Learner(site_store, Settings())
    assert published(site_store) is None
    learner.refit(hurry=True)
    assert published(site_store).ranker.training.scorers["clicks"].examples == 0
    learner.refit()
    first = published(site_store)
    assert (first.ranker.training.views, first.ranker.training.scorers["clicks"].examples > 0) == (1600, True)

    log.append(site_store, shop_views(10, 401))
    restarted = Learner(site_store, Settings())
    restarted.resume()
    restarted.refit()
    second = published(site_store)
    assert second.ranker.training.views == 1600
    assert second.traversals.totals.sum() == first.traversals.totals.sum() + 30


def test_the_snapshot_names_no_anonymous_visitor(site_store):
    views = shop_views(400)
    for view in views:
        view.remembered, view.visitor = view.visitor % 2 == 0, view.visitor + 2**60
    log.append(site_store, views)
    Learner(site_store, Settings()).refit()
    arrays = []
    outline_of(published(site_store), arrays.append)
    numbers = {number for array in arrays if array.dtype == np.uint64 for number in array.ravel().tolist()}
    assert {view.visitor for view in views} & numbers == {view.visitor for view in views if view.remembered}
    habits = published(site_store).ranker.signal(Habits)
    assert len(habits.table.keys) == 200 * 4, "a key for each remembered visitor, and for each of their three steps"


def learned(site, settings):
    log.append(site, [*walks([1], "/ /erased"), *walks([2], "/ /kept")])
    learner, feed = Learner(site, settings), SnapshotFeed(site, settings)
    learner.refit()
    feed.refresh()
    assert b"/erased" in snapshots.local_copy(settings.data, site.name).read_bytes()
    return learner, feed


def test_a_snapshot_with_erased_views_goes_when_no_other_can_be_published(tmp_path):
    settings = Settings(data=str(tmp_path))
    with open_store(settings) as store:
        learner, feed = learned(site := store.site("site.test"), settings)
        store.redis.config_set("maxmemory", 1)
        assert erasure.erase(site, 1) == 2
        with pytest.raises(redis.OutOfMemoryError):
            learner.refit()
        feed.refresh()
        assert feed.suggester is None
        until(lambda: not store.redis.info("persistence")["aof_rewrite_in_progress"])
        assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"/erased" in path.read_bytes()]
        store.redis.config_set("maxmemory", 0)
        learner.refit()
        assert set(feed.catch_up().snapshot.pages.urls) == {"/", "/kept"}


def test_a_proxy_withdraws_it_when_no_learner_refits(site_store, tmp_path, monkeypatch):
    monkeypatch.setattr("proxy.site.feed._REFIT_SECONDS", -1)
    _, feed = learned(site_store, Settings(data=str(tmp_path)))
    erasure.erase(site_store, 1)
    feed.refresh()
    assert feed.suggester is not None
    feed.refresh()
    assert (feed.suggester, published(site_store)) == (None, None)


def test_a_paced_learner_lets_new_views_wait_but_not_an_erasure(site_store, monkeypatch):
    monkeypatch.setattr("recommender.learner.budget._BYTES", 1)  # so that this snapshot is a large one
    log.append(site_store, walks([1, 2], "/ /a"))
    learner = Learner(site_store, Settings())

    def learned_pages():
        learner.refit(paced=True)
        return list(published(site_store).pages.urls)

    assert learned_pages() == ["/", "/a"]
    log.append(site_store, [*walks([3], "/ /b"), *walks([4], "/ /c")])
    assert learned_pages() == ["/", "/a"]
    erasure.erase(site_store, 3)
    assert learner.is_triggered()
    assert learned_pages() == ["/", "/a", "/c"]


def test_the_views_of_a_first_fit_earn_no_second_one(site_store, monkeypatch):
    monkeypatch.setattr("recommender.learner.budget._BYTES", 1)
    monkeypatch.setattr("recommender.learner.budget._REST", 0)
    log.append(site_store, walks([1], "/ /a"))
    learner = Learner(site_store, Settings())
    learner._log.arrivals = 1_000_000  # as after an import
    learner.refit(paced=True)
    version = snapshots.version(site_store)
    log.append(site_store, walks([2], "/ /b"))
    learner.refit(paced=True)
    assert snapshots.version(site_store) == version


@pytest.mark.slow
def test_an_erasure_leaves_the_network_too(site_store):
    log.append(site_store, shop_views(400))
    Learner(site_store, Settings()).refit()
    removed = erasure.erase(site_store, shop_views(1)[0].visitor)
    restarted = Learner(site_store, Settings())
    restarted.resume()
    restarted.refit(hurry=True)
    restarted.refit(paced=True)
    assert published(site_store).ranker.training.views == 1600 - removed < 1600


def test_only_the_newest_views_are_fitted_and_a_flood_takes_no_room(site_store, monkeypatch):
    monkeypatch.setattr("recommender.learner.refit.MAX_VIEWS", 10)
    log.append(site_store, [View(bytes([n]) * 16, n, n * 10**9, n * 10**9, f"/{n // 20}") for n in range(40)])
    flood = [View(n.to_bytes(16), n % 16, 10**11 + n, 10**11 + n, "/flood", crowd=IGNORED) for n in range(100, 300)]
    log.append(site_store, flood[:100])
    upkeep.seal(site_store, entries=1)
    log.append(site_store, flood[100:])
    Learner(site_store, Settings()).refit()
    assert list(published(site_store).pages.urls) == ["/1"]


def test_one_off_pages_stay_out_of_the_snapshot_and_join_no_others(site_store, monkeypatch):
    monkeypatch.setattr("recommender.learner.fitting.MAX_RARE_PAGES", 1)
    visits = [view for visitor in range(1, 40) for view in walks([visitor], f"/ /cart /orders/{visitor} /help")]
    log.append(site_store, [*visits, *walks([50], "/orders/50"), *walks([51, 52], "/ /rare")])
    Learner(site_store, Settings()).refit()
    snapshot = published(site_store)
    assert list(snapshot.pages.urls) == ["/", "/cart", "/help", "/rare"]
    assert [list(snapshot.traversals.rows.row(page).pages) for page in range(3)] == [[1, 3], [], []]
