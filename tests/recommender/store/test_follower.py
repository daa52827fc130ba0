import pytest

from proxy.site.feed import SnapshotFeed
from recommender.learner.fitting import fit
from recommender.settings import Settings
from recommender.store import catalog, curation, snapshots
from recommender.store.follower import Follower
from tests.rigs.history import catalog_of, page, table


def publish(site, links):
    snapshots.publish(site, fit(table([]), catalog_of(page("/", links), bare=links), Settings()).to_bytes())


def offered(follower):
    return [item.url for item in follower.catch_up().plain("/")]


@pytest.mark.slow
def test_it_follows_snapshots_and_bans_and_outlasts_a_bad_snapshot(site_store):
    follower = Follower(site_store, Settings())
    assert follower.catch_up() is None
    publish(site_store, "/a /b")
    assert offered(follower) == ["/a", "/b"]
    assert follower.catch_up() is follower.catch_up()

    snapshots.publish(site_store, b"not a snapshot")
    curation.add(site_store, "ban", "/a")
    assert offered(follower) == ["/b"]
    publish(site_store, "/a /c")
    assert offered(follower) == ["/c"]


@pytest.mark.slow
def test_a_worker_that_starts_without_redis_hides_what_was_withdrawn_or_banned(site_store, tmp_path):
    publish(site_store, "/a /b /c")
    (feed := SnapshotFeed(site_store, settings := Settings(data=str(tmp_path)))).refresh()
    written = snapshots.local_copy(settings.data, site_store.name).stat().st_mtime_ns
    writer = catalog.CatalogWriter(site_store)
    writer.save([page("/a", public=False)], were_public=["/a"])
    feed.refresh()
    writer.forget(["/a"])
    curation.add(site_store, "ban", "/b")
    feed.refresh()
    (starting := SnapshotFeed(site_store, settings)).do_without_redis()
    assert [item.url for item in starting.suggester.plain("/")] == ["/c"]
    assert snapshots.local_copy(settings.data, site_store.name).stat().st_mtime_ns == written
