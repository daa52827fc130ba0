import contextlib
import random
import threading
import time
import zlib
from email.utils import formatdate

import pytest

from recommender.catalog import words
from recommender.catalog.targets import Resolver
from recommender.crawler import changes, guest
from recommender.crawler.fetcher import Fetcher
from recommender.crawler.guest import GuestCrawl, OtherSite
from recommender.crawler.preflight import crawl_problem
from recommender.learner.process import learn
from recommender.learner.refit import Learner
from recommender.settings import Settings
from recommender.site import Site, as_guest
from recommender.store import catalog, sharing
from recommender.store.follower import Follower
from recommender.store.redis.connection import Store
from recommender.store.redis.local_server import PrivateRedis
from recommender.store.views import erasure, log
from recommender.view import View
from tests.rigs.dokuwiki import DokuWiki
from tests.rigs.origin import Answer, page
from tests.rigs.product import until
from tests.rigs.watched import Watched, article

SOON = 1 / 3600  # a second, in hours


def manual(parts=6, size=40):
    """/docs/ lists its parts, and each part its pages. A page's menu leads up, and out of the folder."""
    routes = {
        "/docs/": page("Docs", *(f"/docs/part{part}/" for part in range(parts)), "/blog/"),
        "/blog/": page("Blog"),
    }
    for part in range(parts):
        folder = f"/docs/part{part}/"
        names = [f"{folder}page{number}" for number in range(size)]
        routes[folder] = page(f"Part {part}", *names)
        menu = f'<nav><a href="/">Home</a><a href="/docs/">Docs</a><a href="{folder}">Up</a></nav>'
        for number, name in enumerate(names):
            text = f"<p>The subject{part} has topic{number // 2}x{part} and detail{number}x{part} to explain here.</p>"
            routes[name] = page(f"Page {part} {number}", body=text).replace("<main>", menu + "<main>")
    return routes


class Guest(Watched):
    def __init__(self, server, store, site, fetcher, settings, clock):
        self.site, self.store, self.others = site, store, []
        super().__init__(server, store, fetcher, settings, clock)

    def restart(self):
        self.crawl = GuestCrawl(self.site, self.store, self._settings, self.fetcher, self.others)

    def read(self, *pages, **fields):
        """The pages that are fetched because these are opened."""
        self._clock[0] += 1
        self.view(*pages, **fields)
        return self.after(SOON)

    def page(self, url):
        return catalog.find(self.store, [url])[0]

    def suggestible(self):
        Learner(self.store, Settings()).refit(hurry=True)
        pages = Follower(self.store, Settings()).newest().pages
        return {pages.urls[number] for number in pages.titles}


@pytest.fixture
def visit(origin, store, site_store, monkeypatch):
    """`visit(routes, *starts)` begins a guest's crawl, under a clock that `after` moves."""
    clock, real = [0], time.time
    monkeypatch.setattr(time, "time", lambda: real() + clock[0])
    with contextlib.ExitStack() as stack:

        def begin(routes, *starts, server=None, name="", **settings):
            server = server or origin(routes)
            (site,) = as_guest(Site.at(server.url + start) for start in starts or ["/"])
            settings = Settings(crawl_per_second=5000, **settings)
            fetcher = stack.enter_context(contextlib.closing(Fetcher(site, settings)))
            return Guest(server, store.site(name + site_store.name), site, fetcher, settings, clock)

        yield begin


def test_an_unused_site_costs_a_handful_of_requests(visit):
    site = visit(manual(), "/docs/")
    assert site.after(0) == ["/docs/", *(f"/docs/part{part}/" for part in range(guest.START))]
    assert site.server.paths()[0] == "/robots.txt"
    for _ in range(30):
        site.after(24)
        assert site.server.paths() == []
    site.restart()
    site.after(0)
    assert site.server.paths() == ["/robots.txt"]


def test_the_open_page_comes_first_and_then_a_route_and_its_neighbours(visit):
    site = visit(manual(parts=20), "/docs/")
    site.after(0)
    fetched = site.read("/docs/part15/page20")
    assert fetched[:2] == ["/docs/part15/page20", "/docs/part15/"]
    assert set(fetched[2:4]) == {"/docs/part15/page19", "/docs/part15/page21"}
    assert len(fetched) == 1 + guest.FIRST_VIEW
    assert set(fetched) - {"/docs/part15/"} <= site.suggestible()
    assert len(site.read("/docs/part15/page20")) == 1 + guest.LATER_VIEW


def test_a_restart_fetches_nothing_again_for_views_that_were_seen_to(visit):
    site = visit(manual(), "/docs/")
    site.after(0)
    site.read("/docs/part3/page20")
    site.restart()
    assert site.after(SOON) == []
    assert len(site.read("/docs/part3/page20")) == 1 + guest.LATER_VIEW


def test_a_pages_recorded_neighbours_are_those_that_it_had_fetched_and_go_with_its_views(visit):
    site = visit(manual(), "/docs/")
    at_start = site.after(0)
    site.read("/docs/part3/page39")
    site.read("/docs/part3/page2")
    near = sharing.neighbours(site.store, ["/docs/part3/page2"]).difference(at_start)
    assert {"/docs/part3/page1", "/docs/part3/page3"} <= near <= site.suggestible()
    assert not [url for url in near if int(url.rpartition("page")[2]) > 20]
    erasure.erase(site.store, 0)
    site.after(SOON)
    assert sharing.neighbours(site.store, ["/docs/part3/page39"]) == set(at_start)


def test_waiting_is_what_is_in_line(visit):
    site = visit(manual(), "/docs/")
    assert site.crawl.report().waiting == 1
    site.after(0)
    assert site.crawl.report().waiting == 0
    site.view("/docs/part1/page20")
    site._clock[0] += 1
    site.crawl.step()
    assert catalog.status(site.store).waiting == 1
    counts = []
    while site.crawl.step():
        counts.append(site.crawl.report().waiting)
    assert counts == list(reversed(range(guest.FIRST_VIEW))) + [0] * (len(counts) - guest.FIRST_VIEW)


@pytest.mark.parametrize("robots", ["Sitemap: /sitemap.xml", Answer(status=302, headers={"Location": "/blog/"})])
def test_nothing_outside_the_listed_folders_is_requested(visit, robots):
    out = Answer(status=302, headers={"Location": "/blog/"})
    head = '<link rel="alternate" type="application/rss+xml" href="/feed"><link rel="canonical" href="/blog/">'
    links = "/docs/out", "/blog/", "/docs-old/a", "/docs/..%2Fblog/", "/api/b"
    routes = {"/robots.txt": robots, "/docs/": page("Docs", *links, head=head), "/docs/out": out}
    site = visit(routes | {"/api/": page("API", "/api/a"), "/api/a": page("A"), "/api/b": page("B")}, "/docs", "/api/")
    site.routes["/docs"] = Answer(status=301, headers={"Location": "/docs/"})
    site.after(0)
    asked = site.server.paths()
    catalog.request_check(site.store, "/blog/")
    site.read("/blog/", "/docs/..%2Fblog/", "/docs/", "/docs/out")
    expected = {"/robots.txt", "/docs", "/docs/", "/docs/out", "/api/", "/api/a", "/api/b"}
    assert {*asked, *site.server.paths()} == expected
    assert site.crawl.report().refusals["outside the listed folders"] == 3


def test_start_up_stays_within_the_folder_too(origin):
    server = origin({"/docs/": page("Docs", "/blog/")})
    (site,) = as_guest([Site.at(server.url + "/docs/")])
    assert "no other page in the listed folders" in crawl_problem(site, Settings())
    assert server.paths() == ["/robots.txt", "/docs/"]


def test_a_report_fetches_no_address_that_acts_or_may_be_secret(visit):
    links = ("/bye", "Log out"), ("/x/7", "Delete")
    site = visit({"/": page("Home", *links), "/robots.txt": "User-agent: *\nDisallow: /staff"}, exclude=("/admin",))
    tokens = "/confirm/Ab3dE9fG2hJ4kL", "/share/Ab3dE9fG2hJ4kL", "/share/_masked_", "/a?token=1"
    assert site.read("/bye", "/x/7", "/logout", "/staff/a", "/admin/a", "/a.pdf", "//elsewhere/", *tokens) == ["/"]
    assert site.read("/gone", status=404) == []
    assert site.crawl.report().waiting == 0


@pytest.mark.slow
def test_reports_are_rationed(visit):
    site = visit(manual(parts=20), "/docs/")
    site.after(0)
    assert sum(site.read("/docs/part0/page0").count("/docs/part0/page0") for _ in range(20)) < 8
    pages = random.Random(1).sample(sorted(site.routes), 600)
    assert sum(len(site.read(*pages[at : at + 60])) for at in range(0, 600, 60)) < 60 + 200 + 30


@pytest.mark.parametrize("others", [0, 1, 8])
def test_a_page_that_only_a_visit_led_to_is_read_but_not_suggested(visit, others):
    known = {f"/p{number}": article(f"p{number}") for number in range(others)}
    risky = "/doc/Ab3dE9fG2hJ4kL"
    secrets = {"/plan": page("Plan", "/", "/annex", risky, body="<p>Merger.</p>"), "/annex": page("Annex", "/plan")}
    site = visit({"/": page("Home", *known), **known, **secrets})
    site.after(0)
    assert risky not in site.read("/plan")
    assert zlib.crc32(b"merger") in words.unpacked([site.page("/plan").about.words])[1]
    for _ in range(2):
        assert site.suggestible().isdisjoint(secrets)
        assert catalog.reached(site.store) == set()
        site.restart()
        site.after(0)

    site.routes["/"] = page("Home", *known, "/plan")
    site.after(0.1)
    site.read("/plan")
    assert site.suggestible() >= secrets.keys()
    site.routes["/"] = page("Home", *known)
    site.read("/")
    assert site.suggestible().isdisjoint(secrets)


def test_an_update_keeps_such_a_page_hidden_too(visit):
    site = visit(manual() | {"/docs/plan": page("Plan", "/docs/", body="<p>The subject1 is sold.</p>")}, "/docs/")
    site.read("/docs/part1/page5", "/docs/part2/page5")
    learner = Learner(site.store, Settings())
    learner.refit(hurry=True)
    catalog.request_check(site.store, "/docs/plan")
    catalog.request_check(site.store, "/docs/part3/page1")
    site.after(SOON)
    assert learner._updater.update()
    follower = Follower(site.store, Settings())
    follower.catch_up()
    pages = follower.suggester.snapshot.pages
    assert follower.suggester.is_public("/docs/plan")
    assert [pages.public[pages.urls.number(url)] for url in ("/docs/plan", "/docs/part3/page1")] == [False, True]


def test_it_leaves_the_catalog_with_the_views_that_led_to_it(visit):
    site = visit({"/": page("Home"), "/plan": page("Plan", "/annex"), "/annex": page("Annex")})
    site.read("/plan")
    erasure.erase(site.store, 0)
    site.after(SOON)
    assert list(catalog.load(site.store)) == ["/"]


def test_a_noindex_page_is_kept_only_for_its_readers(visit):
    hidden = {url: article(url, head='<meta name="robots" content="noindex">') for url in ("/a", "/b")}
    site = visit({"/": page("Home", *hidden), **hidden})
    site.after(0)
    site.read("/a")
    assert (site.having("public"), site.suggestible()) == ({"/", "/a"}, {"/"})


def test_revisits_go_to_what_was_read_and_fade(visit):
    def cached(asked):
        return Answer(status=304) if asked.headers["If-None-Match"] else Answer(article("a"), headers={"ETag": '"1"'})

    site = visit({"/": page("Home", "/a", "/b"), "/a": cached, "/b": article("b")})
    site.read("/a")
    days = [[url for _ in range(24) for url in site.after(1)] for _ in range(12)]
    assert {url for day in days for url in day} == {"/a"}
    assert len(days[0]) in (4, 5)
    assert 0 < sum(map(len, days[6:])) < sum(map(len, days[1:6])) < 4
    site.read("/a")
    assert all(asked.headers["If-None-Match"] for asked in site.server.asked if asked.path == "/a")


def test_a_site_that_is_away_is_tried_ever_more_seldom(visit):
    site = visit({"/": page("Home", "/a"), "/a": Answer(status=500)})
    site.read("/a")
    assert site.crawl.report().waiting == 0
    assert sum(len(site.after(0.1)) for _ in range(100)) < 20
    site.routes["/a"] = article("a")
    assert site.read("/a") == ["/a"]


def test_a_link_to_another_listed_site_has_that_page_fetched(visit):
    docs = visit(manual(parts=20), "/docs/", name="docs.")
    cited = [docs.server.url + path for path in ("/blog/", "/docs/logout", "/docs/part12/page3#usage")]
    wiki = visit({"/": page("Wiki", "/runbook"), "/runbook": page("Runbook", *cited)})
    wiki.others.append(OtherSite(docs.site, docs.store, Resolver(docs.site, Settings().url_rules())))
    wiki.restart()
    wiki.after(0), docs.after(0)
    assert docs.after(SOON) == []
    wiki.read("/runbook")
    assert docs.after(SOON) == ["/docs/part12/page3", "/docs/part12/"]
    assert "/docs/part12/page3" in docs.suggestible()
    wiki.read("/runbook")
    assert docs.after(1) == []


def test_edits_are_the_added_sentences_that_the_page_still_has(visit):
    def serve(text, footer="Made by us."):
        for url in "/a", "/b", "/c":
            own = text if url == "/a" else ""
            site.routes[url] = lambda _, url=url, own=own: article(
                url, f"<p>{own}</p><p>{footer}</p><p>Lucky word {''.join(draw.choices('abcdefgh', k=9))}.</p>"
            )

    site, draw = visit({"/": page("Home", "/a", "/b", "/c")}), random.Random(1)
    serve("Boil water.")
    site.read("/a")
    serve("Boil water. Add <b>Earl Grey</b>. Wait.", footer="Made by others.")
    site.after(2)
    first = site.page("/a").changed
    assert [(edit.time, edit.sentence) for edit in site.page("/a").edits] == [
        (first, "Add Earl Grey."),
        (first, "Wait."),
    ]
    serve("Boil water. Add <b>Earl Grey</b>. Drink it.", footer="Made by others.")
    site.restart()
    site.after(4)
    expected = [(site.page("/a").changed, "Drink it."), (first, "Add Earl Grey.")]
    site.read("/a")
    assert [(edit.time, edit.sentence) for edit in site.page("/a").edits] == expected
    assert site.having("edits") == {"/a"}

    serve(" ".join(f"Step {'x' * number} {'is long ' * 60}indeed." for number in range(1, 50)), "Made by others.")
    site.after(4)
    assert [len(edit.sentence) <= changes.MAX_EDIT_LENGTH for edit in site.page("/a").edits] == [
        True
    ] * changes.MAX_EDITS


@pytest.mark.parametrize(("modified", "is_seen"), [(None, True), (-100, True), (5, False)])
def test_a_change_is_dated_after_a_view_only_if_the_site_says_so(visit, modified, is_seen):
    site = visit({"/": page("Home", "/a"), "/a": article("a")})
    site.after(0)
    site.after(1)
    before = time.time()
    site.view("/a")
    headers = {} if modified is None else {"Last-Modified": formatdate(before + modified, usegmt=True)}
    site.routes["/a"] = Answer(article("a", "<p>Now with more.</p>"), headers=headers)
    viewed = next(log.latest(site.store, {})).time / 1e6
    site.after(10 * SOON)
    (edit,) = site.page("/a").edits
    assert edit.time == site.page("/a").changed
    assert (edit.time < viewed) == is_seen


def test_every_word_of_a_long_page_is_in_its_bag(visit):
    filler = " ".join(f"word{number} word{number}." for number in range(4000))
    body = f'<p>{filler}</p><aside>Errors</aside><pre>json.JSONDecodeError</pre><p><a href="/b">raw_decode()</a></p>'
    site = visit({"/": page("Serialising", body=body)})
    site.after(0)
    bag = words.unpacked([site.page("/").about.words])[1]
    assert all(zlib.crc32(word.encode()) in bag for word in words.words("JSONDecodeError raw_decode Errors word3999"))


@pytest.mark.slow
def test_a_real_wiki_behind_a_login(visit, tmp_path):
    runbook = "====== Runbook ======\nRestart the queue. Then tell the team."
    pages = {
        "start": "====== Start ======\nSee [[runbook]], [[holidays]] and [[hr:pay]].",
        "runbook": runbook,
        "holidays": "====== Holidays ======\nAsk a month ahead.",
        "hr:pay": "====== Pay ======\nIt is secret.",
        "orphan": "====== Party ======\nIt is a surprise.",
    }
    acl = ("*", "@ALL", 0), ("*", "@user", 2), ("hr:*", "@user", 0)
    # As by default, it marks a page noindex for days after each edit.
    with DokuWiki(tmp_path, pages, {"bot": []}, acl, indexdelay=5 * 86_400) as wiki:
        wiki.asked, wiki.routes, wiki.paths, wiki.url = [], {}, list, wiki.origin
        site = visit(None, server=wiki, crawl_headers={"Cookie": wiki.cookie("bot")})
        for name in "runbook", "hr:pay", "orphan", "start":
            site.read(wiki.path(name))
        assert catalog.gate(site.store)
        assert site.suggestible() == {"/doku.php", wiki.path("runbook"), wiki.path("holidays")}
        assert site.having("changed") == set()

        viewed = time.time()
        wiki.edit("runbook", runbook.replace("Then", "Check the logs for JSONDecodeError. Then"))
        site.after(2)
        (edit,) = site.page(wiki.path("runbook")).edits
        assert (edit.sentence, edit.time > viewed) == ("Check the logs for JSONDecodeError.", True)
        assert site.having("changed") == {wiki.path("runbook")}

        wiki.set_acl([*acl, ("holidays", "@user", 0)])
        site.read(wiki.path("holidays"))
        assert wiki.path("holidays") not in site.suggestible() | site.having("changed")
        assert not site.crawl.report().problem

        before = catalog.load(site.store)
        wiki.set_users({})
        site.read(wiki.path("runbook"))
        assert "has expired" in site.crawl.report().problem
        assert catalog.load(site.store) == before


@pytest.fixture
def redis_url(tmp_path):
    with PrivateRedis(tmp_path).attached() as url:
        yield url


@pytest.mark.slow
def test_suggestions_follow_a_first_view_without_the_learners_pause(origin, redis_url, tmp_path, monkeypatch):
    monkeypatch.setattr("recommender.learner.process._EAGER_SECONDS", 0)
    (site,) = as_guest([Site.at(origin(manual()).url + "/docs/")])
    settings, stop = Settings(refresh_seconds=600, crawl_per_second=100, data=tmp_path), threading.Event()
    own = Store(redis_url).site(site.name)
    follower, learner = (
        Follower(own, settings),
        threading.Thread(target=learn, args=([site], settings, redis_url, stop)),
    )

    def suggested(url):
        follower.catch_up()
        return [item.url for item in follower.suggester.plain(url)] if follower.suggester else []

    learner.start()
    try:
        for part in 1, 4:
            now = round(time.time() * 1e6)
            log.append(own, [View(bytes([part]) * 16, 1, now, now, url := f"/docs/part{part}/page20")])
            until(lambda url=url, part=part: f"/docs/part{part}/page21" in suggested(url))
    finally:
        stop.set()
        learner.join()
