"""Separate roles against a Redis Cluster."""

import itertools
from collections import Counter

import psutil
from redis.crc import key_slot

from proxy.tracking.identity import Identity
from recommender.store import heartbeats
from recommender.store.redis.connection import SHARDS, Store
from recommender.store.views import upkeep
from tests.rigs.cluster import PASSWORD, cluster
from tests.rigs.front import free_port
from tests.rigs.history import published
from tests.rigs.origin import page
from tests.rigs.product import ALL_ROLES, footpath, suggested, until, walk
from tests.rigs.traffic import Traffic

SITE = {"/": page("Home", "/a"), "/a": page("A", "/")}


def primary_of(key):
    return min(2, key_slot(key) // 5461)


def test_a_primary_and_the_active_learner_fail_under_traffic(start, origin, authority, tmp_path):
    site = origin(SITE)
    with cluster(tmp_path, authority) as (url, nodes):
        store = Store(url, timeout=2)
        proxy = start("serve", site.url, "--redis", url, "--roles", "proxy", reports_per_minute=10**6)
        learners = [start("serve", site.url, "--redis", url, "--roles", "learner") for _ in range(2)]
        until(lambda: suggested(proxy.client(), "/"))

        def active():
            beats = [beat for beat in heartbeats.alive(store.redis) if beat.role == "learner"]
            return len(beats) == 2 and [beat.pid for beat in beats if beat.levels["active"]]

        (leader,) = until(active)
        # The worst case: the primary that holds this visitor's reports also holds the lease and the snapshot.
        keys = store.site("127.0.0.1")
        cookie = next(
            cookie
            for cookie in map("{:032x}".format, itertools.count())
            if primary_of(keys.shard_key(Identity("remembered", cookie).visitor % SHARDS, "log").encode())
            == primary_of(keys.key("learner").encode())
        )
        with Traffic(proxy, cookies={"footpath": cookie}) as traffic:
            (stream,) = [key for server in store.redis.servers() for key in server.scan_iter("*:log")]
            nodes[primary_of(stream)].process.kill()
            psutil.Process(leader).suspend()
            until(lambda: "taking reports again" in proxy.output, 60)
            traffic.go_on()
        assert traffic.failures == []

        walk(proxy.client(7), "/after-the-failover")
        fresh = Store(url).site("127.0.0.1")
        until(lambda: "/after-the-failover" in published(fresh).pages.urls, 60)
        psutil.Process(leader).resume()
        upkeep.seal(fresh, entries=1)
        table = "visitor,time,url\nann,2020-01-01T00:00:00Z,/old\n"
        footpath("import", "-", "--redis", url, "--data", tmp_path, stdin=table).check_returncode()
        footpath("backup", tmp_path / "backup", "--redis", url).check_returncode()
        views = proxy.views(redis=url)
        assert Counter(view["view"] for view in views if view["url"] == "/elsewhere") == Counter(traffic.acknowledged)
        for running in (proxy, *learners):
            assert running.stop() == 0
            assert PASSWORD not in running.output
    footpath("restore", tmp_path / "backup", "--data", proxy.data).check_returncode()
    assert proxy.views() == views


def test_a_cluster_that_has_no_slots_yet_is_used_once_it_has_them(start, origin, managed):
    announced = "--cluster-announce-ip", "127.0.0.1"
    node = managed("--cluster-enabled", "yes", "--cluster-port", str(free_port()), *announced)
    running = start("serve", origin(SITE).url, "--redis", node.url, roles=ALL_ROLES)
    assert "<script data-footpath" in running.client().get("/").text
    assert "no slots" in running.output
    assert "no slots" in footpath("export", "--redis", node.url).stderr.splitlines()[0]
    walk(running.client(), "/early")
    for slots in [(0, 10), (11, 16383)]:
        node.admin.execute_command("CLUSTER", "ADDSLOTSRANGE", *slots)
        walk(running.client(), f"/from-{slots[0]}")
    until(lambda: suggested(running.client(), "/"), 60)
    until(lambda: {view["url"] for view in running.views(redis=node.url)} == {"/early", "/from-0", "/from-11"}, 60)
