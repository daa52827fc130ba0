"""Slots that migrate key by key. Each test has slots of its own, and moves them step by step."""

import contextlib
import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest
import redis
from redis.crc import key_slot

from footpath.dashboard.data.vitals import read_vitals
from recommender.catalog.page import Page
from recommender.store import catalog
from recommender.store.redis import backup
from recommender.store.redis.connection import Store
from recommender.store.views import blocks, log, upkeep
from recommender.store.views.shard import Shard
from tests.rigs.cluster import Migration, Node, cluster
from tests.rigs.front import free_port
from tests.rigs.history import view
from tests.rigs.product import until

pytestmark = pytest.mark.slow
_serial = itertools.count()


@pytest.fixture(scope="module")
def running(tmp_path_factory, authority):
    with cluster(tmp_path_factory.mktemp("cluster"), authority) as found:
        yield found


@pytest.fixture
def nodes(running):
    return running[1]


@pytest.fixture
def store(running):
    with contextlib.closing(Store(running[0])) as opened:
        yield opened


@pytest.fixture
def site(store):
    """One whose own keys and first shard are on the first node."""
    sites = (store.site(f"site-{number}.test") for number in _serial)
    found = next(one for one in sites if all(key_slot(key.encode()) < 5461 for key in (one.key(""), stream(one))))
    return store.add_site(found.name)


@pytest.fixture
def new_node(nodes, tmp_path, authority):
    with contextlib.closing(Node(tmp_path / "new", free_port(), free_port(), authority)) as node:
        node.join(nodes)
        yield node


def stream(site):
    return site.shard_key(0, "log")


def urls(site):
    return Shard(0).renewed(site).reports["url"].to_list()


def during(migration, call):
    """The result of a call, with the migration finished only once it has outlasted redis-py's own tries."""

    def refusals():
        errors = (node.redis.info("errorstats") for node in (migration.source, migration.target))
        return sum(row["count"] for found in errors for row in found.values())

    before = refusals()
    with ThreadPoolExecutor() as pool:
        job = pool.submit(call)
        until(lambda: job.done() or refusals() - before > redis.RedisCluster.RedisClusterRequestTTL)
        migration.finish()
        return job.result()


@pytest.mark.parametrize("is_moved", [False, True])
def test_the_log_is_read_though_some_of_its_keys_do_not_exist(site, nodes, is_moved):
    log.append(site, [view(0, "/a")])
    migration = Migration(stream(site), *nodes[:2])
    if is_moved:
        migration.move(stream(site))
    assert during(migration, lambda: urls(site)) == ["/a"]


def test_each_report_is_stored_once(site, nodes):
    log.append(site, [view(0, "/a")])
    during(Migration(stream(site), *nodes[:2]), lambda: log.append(site, [view(shard, "/b") for shard in range(16)]))
    assert urls(site) == ["/a", "/b"]
    assert [log.length(site, shard) for shard in range(1, 16)] == [1] * 15


def test_a_script_that_empties_a_key_does_not_stop_half_way(site, nodes):
    for url in ("/a", "/b"):
        upkeep.seal(site, entries=1)
        log.append(site, [view(0, url)])
    blocks.interrupt(site, 0)
    site.redis.incr(site.shard_key(0, "removals"))
    stream_read = Shard(0).renewed(site)
    (old,) = stream_read.blocks
    replacing = blocks.Change({old: blocks.load(site, old)}, [old], (stream_read.first, stream_read.last))
    during(Migration(stream(site), *nodes[:2]), lambda: blocks.change(site, 0, lambda _: replacing))
    assert (blocks.of_shard(site, 0), urls(site)) == ([old], [])


def test_a_scan_misses_nothing_of_a_key_that_moves(site, nodes):
    pages = [Page(url=f"/page-{number}/{'x' * 64}", public=True) for number in range(2000)]
    catalog.CatalogWriter(site).save(pages)
    scan = site.redis.hscan_iter(key := site.key("catalog:pages"), count=100)
    found = dict(itertools.islice(scan, 1000))
    Migration(key, *nodes[:2]).finish()
    assert len(found | dict(scan)) == len(pages)


def test_a_migration_that_never_ends_is_an_error_of_its_own(running, site, nodes):
    migration = Migration(stream(site), *nodes[:2])
    with contextlib.closing(Store(running[0], timeout=1)) as hasty, pytest.raises(redis.exceptions.TryAgainError):
        urls(hasty.site(site.name))
    migration.finish()


def test_a_node_comes_and_goes(store, site, nodes, new_node, tmp_path):
    site.redis.set(key := site.key("retention"), 7)
    migration = Migration(key, nodes[0], new_node)
    migration.move(key)
    assert site.redis.get(key) == b"7"
    with (tmp_path / "backup").open("wb") as file:
        during(migration, lambda: backup.write_backup(store, file))
    assert ("SET", key.encode(), b"7") in backup._commands(tmp_path / "backup")

    assert len(store.redis.servers()) == 4
    until(lambda: nodes[0].ask("CLUSTER", "SLOTS") == new_node.ask("CLUSTER", "SLOTS"))
    Migration(key, new_node, nodes[0]).finish()
    until(lambda: all(str(new_node.port) not in str(node.ask("CLUSTER", "SLOTS")) for node in nodes))
    new_node.close()
    assert read_vitals(store.redis, []).redis_up
