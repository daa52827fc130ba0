"""Redis and the children fail under traffic. No page fails, and no acknowledged report is lost or doubled."""

import contextlib
from collections import Counter

import psutil
import pytest

from recommender.store import snapshots
from recommender.store.redis.connection import Store
from recommender.store.redis.local_server import PrivateRedis
from tests.rigs.origin import page
from tests.rigs.product import report, suggested, until
from tests.rigs.traffic import Traffic
from tests.rigs.views import read_views

SITE = {"/": page("Home", "/a"), "/a": page("A", "/")}
UNLIMITED = {"reports_per_minute": 10**6}


@contextlib.contextmanager
def frozen(process):
    process.suspend()
    try:
        yield
    finally:
        process.resume()


@pytest.fixture
def own_redis(tmp_path):
    (tmp_path / "outside").mkdir()
    private = PrivateRedis(tmp_path / "outside")
    with private.attached() as url:
        store = Store(url)
        store.revive = private.revive
        store.process = lambda: psutil.Process(store.redis.info()["process_id"])
        yield store


def stored(store):
    return Counter(view.hex() for view in read_views(store.site("127.0.0.1"))["view"])


def test_redis_frozen_full_and_killed(start, origin, own_redis):
    running = start("serve", origin(SITE).url, "--redis", own_redis.url, **UNLIMITED)
    until(lambda: suggested(running.client(), "/"))
    with Traffic(running) as traffic:
        with frozen(own_redis.process()):
            traffic.go_on()
        until(lambda: "taking reports again" in running.output)
        own_redis.redis.config_set("maxmemory", 1)
        traffic.go_on()
        own_redis.process().kill()
        traffic.go_on()
        own_redis.revive()
        traffic.go_on()
    assert traffic.failures == []
    until(lambda: stored(own_redis) == Counter(traffic.acknowledged))


def test_children_frozen_and_killed(start, origin, own_redis):
    running = start("serve", origin(SITE).url, "--redis", own_redis.url, "--workers", "2", **UNLIMITED)
    with Traffic(running, suggestions=False) as traffic:
        learner = psutil.Process(running.child("learner"))
        with frozen(learner):
            traffic.go_on()
        learner.kill()
        with frozen(psutil.Process(running.child("proxy"))):
            # A new connection goes to the worker that is still awake.
            assert running.client().get("/").status_code == 200
        traffic.go_on()
        assert traffic.failures == []
        psutil.Process(running.child("proxy")).kill()
        traffic.go_on()
    assert len(traffic.failures) <= 1, "only what was in flight may fail"
    assert stored(own_redis) >= Counter(traffic.acknowledged)


def test_the_spool_is_bounded_and_survives_a_kill_with_the_last_snapshot(start, origin, own_redis):
    running = start("serve", origin(SITE).url, "--redis", own_redis.url, spool_megabytes=0.05, **UNLIMITED)
    client = running.client()
    until(lambda: suggested(client, "/"))
    until(lambda: any(b"/a" in path.read_bytes() for path in running.data.glob("snapshots/127.0.0.1")))

    own_redis.process().kill()
    acknowledged = []
    for _ in range(100):
        batch = [report("/a") for _ in range(50)]
        if (answer := client.post("/_footpath/events", json=batch)).status_code != 204:
            break
        acknowledged += [sent["view"] for sent in batch]
    assert acknowledged
    assert (answer.status_code, answer.headers["retry-after"]) == (503, "5")
    assert (running.data / "spool" / "reports.sqlite").stat().st_size <= 0.05 * 2**20

    psutil.Process(running.child("proxy")).kill()
    assert until(lambda: suggested(running.client(), "/")) == ["/a"]
    own_redis.revive()
    until(lambda: stored(own_redis) == Counter(acknowledged))


def test_a_broken_snapshot_leaves_the_previous_one(start, origin, own_redis):
    running = start("serve", origin(SITE).url, "--redis", own_redis.url)
    until(lambda: suggested(running.client(), "/"))
    with frozen(psutil.Process(running.child("learner"))):
        snapshots.publish(own_redis.site("127.0.0.1"), b"broken")
        until(lambda: "The previous one stays" in running.output)
        assert suggested(running.client(), "/") == ["/a"]


def test_a_proxy_starts_while_redis_is_away(start, origin, own_redis):
    own_redis.process().kill()
    running = start("serve", origin(SITE).url, "--redis", own_redis.url, "--roles", "proxy")
    assert "<script data-footpath" in running.client().get("/").text
    running.client().post("/_footpath/events", json=[sent := report("/")]).raise_for_status()
    own_redis.revive()
    until(lambda: own_redis.site_names() and stored(own_redis) == {sent["view"]: 1})


def test_pages_are_served_while_the_private_redis_cannot_start(start, origin, tmp_path):
    (data := tmp_path / "data").mkdir()
    with PrivateRedis(data).attached() as url:
        Store(url).check()
    (last,) = [*data.glob("redis/**/*.aof")]
    whole = last.read_bytes()
    last.write_bytes(bytes(10) + whole)
    running = start("serve", origin(SITE).url, roles="proxy")
    assert "<script data-footpath" in running.client().get("/").text
    running.client().post("/_footpath/events", json=[sent := report("/")]).raise_for_status()
    assert "damaged before its end" in running.output

    (mended := tmp_path / "mended").write_bytes(whole + bytes(4096))
    mended.replace(last)
    until(lambda: "torn tail" in running.output)
    until(lambda: [view["view"] for view in running.views()] == [sent["view"]])
