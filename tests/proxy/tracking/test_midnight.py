import asyncio
import gzip
import io
import json
import time

import pytest
from mitmproxy import http

from proxy.routes.call import Call
from proxy.routes.events import Events
from proxy.routes.suggest import Suggest
from proxy.site.state import Arrival, ServedSite
from proxy.tracking.identity import DailyPseudonyms, Identity
from proxy.tracking.spool import Spool
from proxy.tracking.writer import ReportWriter
from recommender.settings import Settings
from recommender.site import Site
from recommender.store import salts
from recommender.store.redis.backup import write_backup
from recommender.store.redis.connection import Store
from recommender.store.redis.local_server import PrivateRedis
from recommender.trails import cut_visits
from tests.rigs import acl
from tests.rigs.front import free_port
from tests.rigs.product import BROWSER, report, until
from tests.rigs.views import read_views

DAY = 86_400


class Worker:
    """The routes of one proxy process."""

    def __init__(self, store, name, folder):
        settings, pseudonyms = Settings(holdout=0.5), DailyPseudonyms()
        self.served = ServedSite(Site(name, f"http://{name}"), store.site(name), settings)
        self.writer = ReportWriter(store, Spool(folder, 1))
        self._events, self._suggest = Events(pseudonyms, self.writer, settings), Suggest(pseudonyms, {})

    def post(self, *reports, person=1):
        assert asyncio.run(self._events(self._call(person, json.dumps(reports)))).status_code == 204

    def holds_out(self, person):
        return asyncio.run(self._suggest._is_held_out(self._call(person)))

    def _call(self, person, body=""):
        origin = self.served.site.origin
        request = http.Request.make("POST", origin, body, {"user-agent": BROWSER.format(100)})
        return Call(request, Arrival(self.served, origin, origin, f"192.0.2.{person}"), Identity("anonymous"), None)


@pytest.fixture
def at(clock):
    """`at(minutes)` sets the clock to so long after a midnight. Redis keeps the true time."""
    midnight = -time.time() % DAY - DAY
    return lambda minutes: clock((midnight + minutes * 60) / DAY)


@pytest.fixture
def worker(store, site_store, tmp_path):
    return lambda: Worker(store, site_store.name, tmp_path)


def pages_by_visitor(site):
    return read_views(site).group_by("visitor", maintain_order=True).agg("url")["url"].to_list()


def test_a_visit_over_midnight_is_one_visit_and_counts_each_view_once(at, worker, site_store):
    cart = report("/cart", age_ms=60_000)
    at(-0.1)
    worker().post(report("/?utm_campaign=winter", age_ms=120_000), cart)
    at(0.1)
    worker().post(cart | {"age_ms": 72_000, "active_ms": 8000}, report("/thanks"))
    views = cut_visits(read_views(site_store))
    assert views.select("visit", "url", "campaign", "active_ms").rows() == [
        (0, "/", "winter", None),
        (0, "/cart", "", 8000),
        (0, "/thanks", "", None),
    ]


@pytest.mark.parametrize("restarts", [False, True])
def test_a_visit_keeps_its_pseudonym_for_as_long_as_it_lasts_and_no_longer(at, worker, site_store, restarts):
    workers, minutes = [worker(), worker(), worker()], range(-58, 26 * 60, 29)
    for number, minute in enumerate(minutes):
        at(minute - 0.5)
        (worker() if restarts else workers[number % 3]).post(report(f"/{number}"))
        salts.forget_before(site_store, salts.today())
    for pause, one in enumerate(workers):
        at(minutes[-1] + 30 + pause)
        one.post(report("/later"))
    assert pages_by_visitor(site_store) == [[f"/{number}" for number in range(len(minutes))], ["/later"] * 3]


def test_only_a_new_view_prolongs_a_visit(at, worker, site_store):
    one, read = worker(), report("/read")
    at(-5)
    one.post(read)
    for minute in (10, 20):
        at(minute)
        one.post(read | {"age_ms": (minute + 5) * 60_000})
        one.holds_out(1)
    at(26)
    one.post(report("/next"))
    assert pages_by_visitor(site_store) == [["/read"], ["/next"]]


def test_others_begin_the_day_anew(at, worker, site_store):
    one = worker()
    for minute, person, page in [(-40, 1, "/a"), (-20, 2, "/b"), (-1, 3, "/c"), (1, 1, "/d"), (11, 2, "/e")]:
        at(minute)
        one.post(report(page), person=person)
    one.post(report("/f"), person=4)
    assert len(pages_by_visitor(site_store)) == 6


def test_a_visit_stays_in_its_group_of_the_holdout(at, worker, site_store):
    before, after, people = worker(), worker(), range(20)
    at(-1)
    for person in people:
        before.post(report(f"/{person}"), person=person)
    at(1)
    groups = [after.holds_out(person) for person in people]
    for person in people:
        after.post(report(f"/{person}"), person=person)
    assert read_views(site_store)["held_out"].to_list() == groups * 2


def test_a_worker_carries_its_visits_while_redis_is_away(at, worker, site_store):
    one = worker()
    for minute, is_there in [(-45, True), (-20, False), (5, False), (25, True)]:
        at(minute)
        one.served._reachable = is_there
        one.post(report("/"))
    at(50)
    worker().post(report("/"))
    assert pages_by_visitor(site_store) == [["/"] * 5]


def test_far_from_midnight_only_a_carried_visit_asks_redis(at, worker):
    one, asked = worker(), []
    for minute in (-10, 15, 40):
        at(minute)
        one.post(report("/"))
    ask = one.served.query
    one.served.query = lambda question, *arguments: asked.append(question.__name__) or ask(question, *arguments)
    one.post(report("/"), person=2)
    one.holds_out(2)
    assert asked == ["count"]


def test_the_days_tally_of_an_address_does_not_know_yesterdays_pseudonym(at, worker, site_store):
    one = worker()
    for minute in (-1, 1, 40):
        at(minute)
        one.post(report("/"))
    assert pages_by_visitor(site_store) == [["/", "/"], ["/"]]
    tallies = site_store.redis.keys(f"*{site_store.name}*:crowd:*")
    assert [site_store.redis.hget(key, "visitors") for key in tallies] == [b"1", b"1"]


def test_an_ended_visit_leaves_redis_and_its_files_though_another_goes_on(at, tmp_path):
    def forget():
        until(lambda: not store.redis.info("persistence")["aof_rewrite_in_progress"])
        salts.forget_before(site, salts.today())
        until(lambda: not store.redis.info("persistence")["aof_rewrite_in_progress"])

    def is_on_disk(text):
        return any(text in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())

    with PrivateRedis(tmp_path).attached() as url:
        store = Store(url)
        site, one = store.site("site.test"), Worker(store, "site.test", tmp_path)
        at(-1)
        forget()
        one.post(report("/"), person=1)
        (ended,), salt = store.redis.keys("*:carried-visit:*"), store.redis.get(site.key(f"salt:{salts.today()}"))
        one.post(report("/"), person=2)
        assert all(0 < store.redis.ttl(key) <= 1801 for key in store.redis.keys("*:carried-visit:*"))
        write_backup(store, backup := io.BytesIO())
        assert b"carried" not in gzip.decompress(backup.getvalue())
        at(1)
        forget()
        assert (is_on_disk(salt), is_on_disk(ended)) == (False, True)
        for minute in (20, 45):
            at(minute)
            one.post(report("/"), person=2)
        forget()
        assert (is_on_disk(ended), is_on_disk(b"carried-visit")) == (False, True)
        at(76)
        forget()
        assert not is_on_disk(b"carried")


@pytest.mark.slow
def test_visits_are_carried_on_a_cluster_under_the_manuals_acl(at, managed, tmp_path):
    server = managed(
        "--cluster-enabled", "yes", "--cluster-port", str(free_port()), "--cluster-announce-ip", "127.0.0.1"
    )
    server.admin.execute_command("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
    until(lambda: b"cluster_state:ok" in server.admin.execute_command("CLUSTER", "INFO"))
    store = Store(server.url_for(*acl.rules()))
    for minute in (-1, 20, 40, 80):
        at(minute)
        Worker(store, "site.test", tmp_path).post(report("/"))
    salts.forget_before(site := store.site("site.test"), salts.today())
    assert pages_by_visitor(site) == [["/"] * 3, ["/"]]
    assert not server.admin.keys("*carried*")
