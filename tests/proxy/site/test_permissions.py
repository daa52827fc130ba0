"""The routes of a real crawl's snapshot, in this process, before a real site that gives each colleague other pages."""

import asyncio
import gzip
import json
import random
import re
import threading
import time
from datetime import UTC, datetime, timedelta

import pytest
from mitmproxy import http
from mitmproxy.test import tflow
from msgspec.structs import replace

from proxy.addons.endpoints import Endpoints, _routes
from proxy.addons.refusals import Refusals
from proxy.site import asking, permissions
from proxy.site.permissions import Permissions
from proxy.site.reading import Reading
from proxy.site.state import Arrival, ServedSite
from proxy.tracking.identity import Identity
from proxy.tracking.rates import RateLimit
from recommender.crawler.runner import Crawler
from recommender.learner.fitting import fit
from recommender.sections import SECTION_IDS
from recommender.settings import Settings
from recommender.site import Site
from recommender.store import catalog, snapshots
from tests.rigs.history import table, walks
from tests.rigs.origin import Answer, Origin, page

pytestmark = pytest.mark.slow

SECRET = "5" * 32
DAY = datetime.now(UTC).date() + timedelta(10)
FOLDERS = [f"/part{letter}x/" for letter in "abc"]
LEAVES = [f"{folder}leaf{folder[5]}{letter}x" for folder in FOLDERS for letter in "abcdef"]
URLS = FOLDERS + LEAVES
BOB = (("Cookie", "user=bob"),)


def mark(url):
    """What is in a page's address, title and words, and in no other page's title or words."""
    return url.strip("/").rpartition("/")[2]


def title(url):
    return "Overview" if url.endswith("ax") and url in LEAVES else f"About {mark(url)}"


def written(url, opening=True):
    own, links = mark(url), [(leaf, "more") for leaf in LEAVES if leaf.startswith(url) and leaf != url]
    body = f"<p>The {own}one report says that {own}two must follow {own}three before the spring is over.</p>" * opening
    body += f"<p>{' '.join(f'{own}word{number}' for number in range(60))}</p>"
    if url.endswith("bx") and url in LEAVES:
        body += f"<p>Join us on {DAY:%d/%m/%Y} at 19:00.</p>"
    head = f'<meta property="og:image" content="/{own}.jpg">'
    return page(title(url), *links, body=body, head=head)


REFUSALS = {
    "403": lambda url: Answer(written(url), 403),
    "404": lambda _: Answer(page("Not found"), 404),
    "redirect": lambda _: Answer(status=302, headers={"Location": "/"}),
    "200 with its title": lambda url: page(title(url), body="<p>Permission denied.</p>"),
    "a shorter page": lambda url: written(url, opening=False),
}


class Office:
    def __init__(self, store, data):
        self.refused = {}
        self.site = Origin({"/": page("Home", *((url, "part") for url in FOLDERS))})
        self.site.routes |= {url: lambda asked, url=url: self.answer(url, asked) for url in URLS}
        self.settings = Settings(
            data=data,
            crawl_headers={"Cookie": "user=hana"},
            crawl_per_second=5000,
            locale="en-GB",
            sections=tuple(sorted(SECTION_IDS)),
            suggestions=4,
            mark_links=True,
            prefetch="public",
            pin=(LEAVES[-1],),
        )
        Crawler(Site.at(self.site.url), store, self.settings).crawl_once()
        pages = {url: replace(one, appeared=time.time()) for url, one in catalog.load(store).items()}
        chance, reader = random.Random(1), Identity("remembered", SECRET).visitor
        views = walks([reader], " ".join(LEAVES[2::5]), remembered=True, active_ms=60_000)
        for visitor in range(1, 60):
            trail = ["/", folder := chance.choice(FOLDERS), *(url for url in LEAVES[2::3] if url.startswith(folder))]
            views += walks([visitor], " ".join([*trail, chance.choice(LEAVES)]), remembered=True, active_ms=60_000)
        snapshots.publish(store, replace(fit(table(views), pages, self.settings), gate=catalog.gate(store)).to_bytes())
        self.served, stopped = ServedSite(Site.at(self.site.url), store, self.settings), threading.Event()
        stopped.set()
        self.served.follow(stopped)

    def answer(self, url, asked):
        cookie = asked.headers.get("Cookie", "")
        if "user=" not in cookie:
            return Answer(status=401)
        return self.refused[url](url) if url in self.refused and "hana" not in cookie else written(url)

    def begin(self):
        self.reading = Reading(
            [self.served], Permissions([self.served], RateLimit(permissions.CHECKS_PER_MINUTE).allows)
        )
        self.refused, self.endpoints = {}, Endpoints([self.served], None, self.reading, None)
        self.site.asked.clear()

    async def get(self, route, user="bob", address="192.0.2.1", **headers):
        headers = {"Cookie": f"user={user}; footpath={SECRET}", "User-Agent": "Firefox"} | headers
        flow = tflow.tflow(req=http.Request.make("GET", f"{self.site.url}/_footpath/{route}", headers=headers))
        Arrival(self.served, self.site.url, self.site.url, address).attach(flow)
        await self.endpoints.request(flow)
        assert flow.response.status_code < 500
        return flow.response

    async def listed(self, url, section="next", **options):
        sections = json.loads((await self.get(f"suggest?url={url}", **options)).text)["sections"]
        return [item["url"] for found in sections if found["id"] == section for item in found["items"]]


@pytest.fixture(scope="module")
def built(store, tmp_path_factory):
    made = Office(store.site("permissions.example"), str(tmp_path_factory.mktemp("office")))
    yield made
    made.site.close()


@pytest.fixture
def run():
    with asyncio.Runner() as runner:
        yield runner.run


@pytest.fixture
def office(built):
    routes = dict(built.site.routes)
    built.begin()
    yield built
    built.site.routes = routes


async def everything(office, user, chance, events=()):
    """All that the routes say to someone, on some pages and at mistyped addresses."""
    names = [
        name for name, (method, _) in _routes(office.served, office.reading, None, None).items() if method == "GET"
    ]
    questions = [f"{name}?url=/" for name in names] + [f"event.ics?id={event}" for event in events]
    for url in ["/", *chance.sample(URLS, 5)]:
        seen = "".join(f"&seen={one}" for one in chance.sample(URLS, 2))
        questions += [f"{name}?url={url}" for name in ("suggest", "map", "prefetch")]
        questions += [f"suggest?url={url}&status=200{seen}", f"map?url=/&node={url}"]
        questions += [f"suggest?url={address}&status=404" for address in (url, url.rstrip("/") + "z")]
    answers = [await office.get(question, user) for question in questions]
    return "\n".join(f"{answer.headers} {answer.text}" for answer in answers)


@pytest.mark.parametrize("seed", range(10))
def test_no_answer_has_a_refused_pages_address_title_or_words(office, run, seed):
    chance = random.Random(seed)
    events = [event["id"] for event in json.loads(run(office.get("calendar", "hana")).text)["events"]]
    assert len(events) == len(FOLDERS)
    office.refused = {url: chance.choice([*REFUSALS.values()]) for url in chance.sample(URLS, chance.randint(3, 14))}
    told = run(everything(office, "bob", chance, events))
    assert any(url in told for url in LEAVES)
    for url, refusal in office.refused.items():
        if refusal is REFUSALS["a shorter page"]:  # while he is on it, the panel may know its title
            assert not re.search(rf'{url}"|{mark(url)}\w', told)
        elif url in LEAVES:
            assert mark(url) not in told
        else:  # a folder's name is also in the addresses below it
            assert not re.search(rf'{url}"|About {mark(url)}|{mark(url)}\w', told)


def test_someone_with_every_right_gets_every_kind_of_answer(office, run):
    told = run(everything(office, "hana", random.Random(0)))
    for sign in [*(f'"id":"{name}"' for name in SECTION_IDS), '"marks":["', "similar address", "Recommended by"]:
        assert sign in told
    assert re.search(r"(read|after) (About|Overview)", told)
    assert ".jpg" not in told


@pytest.mark.parametrize("refusal", REFUSALS)
def test_the_next_best_takes_a_refused_pages_place(office, run, refusal):
    best = run(office.listed("/", user="hana"))
    office.refused = dict.fromkeys(best, REFUSALS[refusal])
    others = run(office.listed("/"))
    assert len(others) == len(best) == 4
    assert not set(others) & set(best)
    assert run(office.listed("/", user="hana")) == best


@pytest.mark.parametrize("status", ["", "200", "403"])
@pytest.mark.parametrize("refusal", ["403", "200 with its title"])
def test_a_refused_page_looks_like_one_that_does_not_exist_and_costs_one_request(office, run, refusal, status):
    office.refused = {LEAVES[2]: REFUSALS[refusal]}
    refused, absent = (run(office.get(f"suggest?url={url}&status={status}")).text for url in (LEAVES[2], "/logout"))
    assert refused == absent
    assert office.site.paths() == ([] if status == "403" else [LEAVES[2]])


def test_a_page_that_is_refused_as_not_found_suggests_as_if_it_were_not_known(office, run):
    office.refused = dict.fromkeys(LEAVES, REFUSALS["404"])
    refused, absent = (run(office.get(f"suggest?url={url}&status=404")).text for url in (LEAVES[2], LEAVES[2] + "q"))
    assert refused == absent


def test_only_what_is_shown_is_fetched_once_and_as_the_visitors_browser_would(office, run):
    async def together():
        browser = {"Accept-Language": "en-GB", "Accept-Encoding": "gzip, deflate, br"}
        cookies = (f"_ga_X1={n}; user=bob; footpath={SECRET}; footpath_staff=1; _gateway=1" for n in range(5))
        return await asyncio.gather(*(office.get("suggest?url=/", Cookie=cookie, **browser) for cookie in cookies))

    office.site.routes["/"] = Answer(office.site.routes["/"], headers={"Set-Cookie": "user=hana"})
    answer = json.loads(run(together())[0].text)
    run(together())
    items = [item for section in answer["sections"] for item in section["items"]]
    named = {url for url in URLS for item in items if item["url"] == url or title(url) in item["reason"]}
    assert sorted(office.site.paths()) == sorted({"/", *named, *answer["marks"]})
    expected = {
        "Cookie": "user=bob; _gateway=1",
        "User-Agent": "Firefox",
        "Accept-Language": "en-GB",
        "Accept-Encoding": "gzip, deflate, br",
        "X-Forwarded-For": "192.0.2.1",
        "Sec-Purpose": "prefetch",
    }
    assert all({name: asked.headers[name] for name in expected} == expected for asked in office.site.asked)


def test_a_right_that_is_taken_away_holds_within_a_minute(office, run, monkeypatch):
    first = run(office.listed("/"))[0]
    office.refused = {first: REFUSALS["403"]}
    assert first in run(office.listed("/"))
    true = time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: true() + 55)
    assert first not in run(office.listed("/"))


def test_new_cookies_buy_only_so_many_requests(office, run, monkeypatch):
    monkeypatch.setattr("proxy.site.permissions.CHECKS_PER_MINUTE", 30)
    office.begin()
    lists = [run(office.listed("/", user=f"bob{number}")) for number in range(10)]
    assert (len(office.site.asked), lists[-1]) == (30, [])
    assert run(office.listed("/", address="192.0.2.2"))


def test_one_answer_makes_only_so_many_checks_and_names_nothing_unchecked(office, run, monkeypatch):
    monkeypatch.setattr(permissions, "MAX_CHECKS", 2)
    told = run(office.get("suggest?url=/")).text
    assert {url for url in URLS if f'"{url}"' in told} == set(office.site.paths()[1:])
    assert len(office.site.asked) == 3


def test_a_stalled_site_gets_few_requests_at_once_and_delays_no_answer_for_long(office, run, monkeypatch):
    monkeypatch.setattr(permissions, "_ANSWER_SECONDS", 0.5)
    release = threading.Event()
    office.site.routes |= dict.fromkeys(URLS, lambda _: release.wait(20) and "")
    try:
        assert run(office.listed("/")) == []
        assert len(office.site.asked) <= 1 + 3
    finally:
        release.set()


def test_texts_must_be_on_the_page_and_only_crawled_pages_are_fetched(office, run):
    allows, url = Permissions([office.served], lambda _: True).allows, LEAVES[2]
    assert run(allows(office.served, BOB, url, f"{mark(url)}TWO must follow", "the spri…"))
    assert not run(allows(office.served, BOB, url, "must follow redundancies"))
    assert not run(allows(office.served, (), url))
    assert not any(run(allows(office.served, BOB, address)) for address in ("/logout", "//elsewhere.test/", "/@x"))
    assert office.site.paths() == [url, url]


@pytest.mark.parametrize(
    ("body", "headers", "is_allowed"),
    [
        (gzip.compress(written(LEAVES[2]).encode()), {"Content-Encoding": "gzip"}, True),
        (written(LEAVES[2]).encode("utf-16"), {"Content-Type": "text/html; charset=utf-16"}, True),
        (written(LEAVES[2]), {"Content-Type": "text/html; charset=hex"}, True),
        (written(LEAVES[2]), {"Content-Encoding": "gzip"}, False),
        (gzip.compress(b" " * asking.MAX_BYTES + written(LEAVES[2]).encode()), {"Content-Encoding": "gzip"}, False),
    ],
    ids=["gzip", "wide", "no such charset", "damaged", "too long"],
)
def test_bodies(office, run, body, headers, is_allowed):
    office.site.routes[LEAVES[2]] = Answer(body, headers=headers)
    assert run(Permissions([office.served], lambda _: True).allows(office.served, BOB, LEAVES[2])) == is_allowed


def test_while_redis_is_away_a_description_tells_a_page_from_a_refusal(office, run, monkeypatch):
    monkeypatch.setattr(office.served, "_reachable", False)
    office.refused = {LEAVES[-1]: REFUSALS["200 with its title"]}
    assert LEAVES[-1] in run(office.listed(LEAVES[2], user="hana"))
    assert LEAVES[-1] not in (others := run(office.listed(LEAVES[2])))
    assert others


def test_a_login_of_forward_mode_replaces_the_requests_own(office):
    request = http.Request.make("GET", office.site.url, headers={"Cookie": "a=1", "Authorization": "Negotiate abc"})
    arrival, login_in = Arrival(office.served, "", "", ""), Permissions([office.served], bool).login_in
    assert login_in(request, arrival) == (("Cookie", "a=1"),)
    assert login_in(request, arrival._replace(login=())) == ()
    assert login_in(request, arrival._replace(login=(("Cookie", "footpath=off; user=bob"),))) == BOB


@pytest.mark.parametrize(("status", "checks"), [(403, []), (302, []), (410, [LEAVES[0]])])
def test_one_visitors_refusal_does_not_trouble_the_crawler(office, status, checks):
    flow = tflow.tflow(req=http.Request.make("GET", office.site.url + LEAVES[0]), resp=http.Response.make(status))
    Arrival(office.served, "", "", "").attach(flow)
    Refusals().responseheaders(flow)
    office.served._flush_notes()
    assert catalog.take_checks(office.served.store, 9) == checks
