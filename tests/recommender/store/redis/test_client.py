"""What a managed Redis does that a private one does not."""

import psutil
import pytest
import redis

from footpath.dashboard.data.vitals import read_vitals
from footpath.doctor.store import check_store
from recommender.settings import Settings
from recommender.store import salts
from recommender.store.redis import client
from recommender.store.redis.connection import Store
from recommender.store.views import log
from recommender.store.views.shard import Shard
from tests.rigs.front import free_port
from tests.rigs.history import view
from tests.rigs.managed import Relay
from tests.rigs.product import until


@pytest.fixture
def pair(managed):
    primary = managed()
    replica = managed("--replicaof", "127.0.0.1", str(primary.port))
    until(lambda: primary.admin.set("probe", 1) and primary.admin.wait(1, 100))
    return primary, replica


@pytest.mark.slow
def test_a_reader_that_met_a_cluster_with_some_slots_learns_of_the_others(managed):
    node = managed("--cluster-enabled", "yes", "--cluster-port", str(free_port()), "--cluster-announce-ip", "127.0.0.1")
    node.admin.execute_command("CLUSTER", "ADDSLOTSRANGE", 0, 10)
    reader = Store(node.url).redis
    with pytest.raises(redis.exceptions.ClusterDownError):
        reader.get("a")
    node.admin.execute_command("CLUSTER", "ADDSLOTSRANGE", 11, 16383)
    until(lambda: "cluster_state:ok" in str(node.admin.execute_command("CLUSTER", "INFO")))
    assert reader.get("a") is None


def test_a_failover_behind_one_address_is_followed(pair):
    old, new = pair
    with Relay(old) as relay:
        reports, plain = (Store(relay.url).site("site.test") for _ in range(2))
        log.append(reports, [view(0, "/before")])
        plain.redis.set("key", 1)
        new.admin.replicaof("NO", "ONE")
        old.admin.replicaof("127.0.0.1", new.port)
        relay.target = new
        log.append(reports, [view(0, "/after")])
        assert plain.redis.incr("key") == 2
    assert Shard(0).renewed(Store(new.url).site("site.test")).reports["url"].to_list() == ["/before", "/after"]


def test_a_report_is_stored_once_where_wait_is_forbidden_or_a_replica_is_frozen(pair, monkeypatch):
    primary, replica = pair
    site = Store(primary.url_for("~* +@all -wait")).site("site.test")
    log.append(site, [view(0, "/a")])
    assert log.length(site, 0) == 1

    monkeypatch.setattr(client, "_REPLICA_WAIT_MS", 20)
    monkeypatch.setattr(client, "_REPLICA_PROBE_MS", 5000)
    monkeypatch.setattr(client, "_SECONDS_BETWEEN_COUNTS", 1000)
    site, unconfirmed = Store(primary.url_for("~* +@all -@dangerous")).site("site.test"), [view(1, "/b")]
    site.redis.write_safely([])  # counts the replicas, without INFO
    psutil.Process(replica.process.pid).suspend()
    for _ in range(3):
        with pytest.raises(redis.TimeoutError):
            log.append(site, unconfirmed)
    assert log.length(site, 1) == 1


def test_info_may_lack_any_section(managed):
    server = managed("--appendonly", "yes")
    salts.forget_before(Store(server.url).site("site.test"), salts.today() - 1)

    def ask_for_nothing(sent):
        return b"*2\r\n$4\r\nINFO\r\n$4\r\nnone\r\n" if b"\r\nINFO\r\n" in sent else sent

    with Relay(server, ask_for_nothing) as relay:
        site = Store(relay.url).site("site.test")
        log.append(site, [view(0, "/a")])
        salts.forget_before(site, salts.today())
        assert "cmdstat_bgrewriteaof" in server.admin.info("commandstats")
        vitals = read_vitals(site.redis, [site.name])
        assert (vitals.redis_up, vitals.memory) == (True, None)
        assert ["check yourself" in one.message for one in check_store(Settings(redis=relay.url))] == [True]
