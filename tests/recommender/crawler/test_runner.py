import gzip
import itertools
import threading
import time

import pytest
import redis

from recommender.crawler import reach
from recommender.store import catalog
from recommender.store.redis.connection import SiteStore
from tests.rigs.origin import Answer, page
from tests.rigs.product import until

LOGIN_FORM = '<form><input name="who"><input type="password"></form>'


def moved(to, status=302):
    return Answer(status=status, headers={"Location": to})


def sitemap(*urls, kind="url"):
    entries = "".join(f"<{kind}><loc>\n{url}\n</loc></{kind}>" for url in urls)
    return f'<?xml version="1.0"?><set xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</set>'


def leaves(*paths):
    return {path: page(f"Page {path}") for path in paths}


def settled(site_store):
    return until(lambda: (now := catalog.status(site_store)) and now.public and not now.waiting)


def test_each_answer_is_judged(origin, crawl, site_store):
    refused = {
        "/meta": (page("M", "/hidden", head='<meta name="ROBOTS" content="NoIndex">'), "marked noindex"),
        "/header": (Answer(page("H"), headers={"X-Robots-Tag": "none"}), "marked noindex"),
        "/basic": (Answer(page("B"), 401), "needs a login"),
        "/form": (page("Salaries", body=LOGIN_FORM), "needs a login"),
        "/bounced": (moved("/users/sign_in"), "needs a login"),
        "/bounced-oddly": (moved("/form"), "needs a login"),
        "/comes-back": (moved("/a?next=%2Fcomes-back"), "needs a login"),
        "/data": (Answer("{}", headers={"Content-Type": "application/json"}), "not a web page"),
        "/loop": (moved("/loop"), "redirects to itself"),
        "/gone": (None, "answers 404"),
    }
    routes = {path: answer for path, (answer, _) in refused.items()}
    server = origin({"/": page("Home", "/a", *refused), **routes, **leaves("/a", "/hidden", "/unlisted")})
    assert crawl(server) == {"/", "/a"}
    pages = catalog.load(site_store)
    assert {url: pages[url].refusal for url in refused} == {url: reason for url, (_, reason) in refused.items()}
    assert not any(pages[url].title or pages[url].same_as for url in refused)
    assert catalog.gate(site_store) == ""


def test_a_name_that_may_be_a_file_is_judged_by_its_answer(origin, crawl):
    pages = leaves("/topics/node.js", "/docs/package.json")
    script = Answer("go()", headers={"Content-Type": "text/javascript"})
    server = origin({"/": page("Home", *pages, "/app.js", "/static/app.js"), "/app.js": script, **pages})
    assert crawl(server) == {"/", *pages}
    assert "/static/app.js" not in server.paths()


def test_it_is_an_honest_stranger_that_stays_on_the_site(origin, crawl, monkeypatch):
    other = origin(leaves("/a"))
    monkeypatch.setenv("HTTP_PROXY", other.url)
    home = Answer(page("Home", "/a", "/away", other.url + "/a"), headers={"Set-Cookie": "session=1"})
    robots = f"Sitemap: {other.url}/sitemap.xml"
    server = origin({"/": home, "/away": moved(other.url + "/a"), "/robots.txt": robots, **leaves("/a")})
    assert crawl(server) == {"/", "/a"}
    assert other.asked == []
    assert all("FootpathBot" in asked.headers["User-Agent"] and not asked.headers["Cookie"] for asked in server.asked)


def test_what_must_not_be_fetched_is_not_however_it_is_reached(origin, crawl):
    blocked = ["/logout", "/post/5/delete", "/?add-to-cart=5", "/staff/a", "/admin/a", "/paper.pdf"]
    by_label = [("/bye", "Déconnexion"), ("/x/7", "Delete"), "/vote?_wpnonce=a1"]
    indirect = [*blocked, "/bye"]
    hops = {f"/hop{number}": moved(path) for number, path in enumerate(indirect)}
    article = "/blog/how-to-delete-a-branch"
    rails = '<a href="/like" data-method="post">Nice</a><a href="/posts/5" data-method="delete">x</a>'
    server = origin(
        {
            "/": page("Home", *blocked, *by_label, *hops, article, "/posts/5", body=rails),
            "/robots.txt": "User-agent: *\nDisallow: /staff/",
            "/sitemap.xml": lambda _: sitemap(*(server.url + path for path in indirect)),
            **hops,
            **leaves(article, "/posts/5"),
        }
    )
    assert crawl(server, exclude=("/admin",)) == {"/", article, "/posts/5"}
    assert set(server.paths()) == {"/robots.txt", "/sitemap.xml", "/", article, "/posts/5", *hops}


def test_a_logout_that_is_labelled_only_on_a_later_page_stops_being_public(origin, crawl):
    server = origin({"/": page("Home", "/bye", "/a"), "/a": page("A", ("/bye", "Log out")), **leaves("/bye")})
    assert crawl(server) == {"/", "/a"}


@pytest.mark.slow
@pytest.mark.parametrize("back", [("{}", "cancel"), ("{}", "Remove"), ("{}?_wpnonce=a1", "Back")])
@pytest.mark.parametrize("known_by", ["sitemap", "sitemap and a far listing", "redirect"])
def test_a_link_that_seems_to_act_does_not_condemn_a_listed_page(origin, crawl, site_store, back, known_by):
    books, listings = [f"/book/{n}/" for n in "abc"], [f"/list/{n}" for n in range(25)]
    routes = {book: page(book, f"{book}review") for book in books}
    routes |= {f"{book}review": page("Review", (back[0].format(book), back[1]), ("/bye", "Log out")) for book in books}
    routes |= {one: page(one, following) for one, following in itertools.pairwise(["/", *listings])}
    linked = {"sitemap": [], "redirect": [book[:-1] for book in books]}.get(known_by, books)
    routes[listings[-1]] = page("Last", *linked)
    server = origin(routes | {book[:-1]: moved(book, 301) for book in books})
    if "sitemap" in known_by:
        server.routes["/sitemap.xml"] = sitemap(*(server.url + book for book in books))
    assert crawl(server) == set(routes)
    assert catalog.status(site_store).refusals["acts when followed"] == 1
    assert "/bye" not in server.paths()


def test_a_later_ordinary_link_redeems_a_page_that_seemed_to_act(site, site_store):
    site.routes |= {"/a": page("A", ("/book", "Buy now"), "/bye"), "/c": page("C", "/deep")}
    site.routes |= {"/deep": page("Deep", ("/bye", "Log out")), **leaves("/book", "/bye")}
    assert "/book" not in site.after(0)
    site.routes["/b"] = page("B", "/book")
    catalog.request_check(site_store, "/b")
    site.after(0)
    assert site.having("public") & {"/book", "/bye"} == {"/book"}


def test_a_public_page_is_fetched_whatever_its_address_looks_like(origin, crawl):
    pages = leaves(
        "/lightroom-presets/AB123456",
        "/docs/tokenizers/PreTrainedTokenizerFast",
        "/token/0xdac17f958d2ee523a2206206994597c13d831ec7",
        "/verify/CERT204817",
        "/docs/auth/X509v3Cert",
        "/api/login/OAuth2PKCE",
        "/invitations/WED2024A1",
        "/activator/AB12x3456",
        "/archives/list/tea-dev@lists.example.org/",
        "/share/Ab3dE9fG2hJ4kL",
    )
    one_time = ["/confirm/Ab3dE9fG2hJ4kL", "/users/password-reset/a7Kd9x", "/go/eyJhbGciOiJIUzI1NiJ9.e30.c2ln"]
    listed = "/invitations/550e8400-e29b-41d4-a716-446655440000"
    hop = {"/hop": moved(one_time[0])}
    server = origin({"/": page("Home", *pages, *one_time, *hop), **pages, **hop, **leaves(listed, *one_time)})
    server.routes["/sitemap.xml"] = sitemap(server.url + listed)
    assert crawl(server) == {"/", listed, *pages}
    assert set(one_time).isdisjoint(server.paths())


def test_sitemaps_with_indexes_gzip_and_text(origin, crawl):
    server = origin(leaves("/", "/a", "/b", "/c", "/d"))
    server.routes |= {
        "/robots.txt": f"\ufeffSitemap: {server.url}/maps",
        "/maps": "\n"
        + sitemap(*(server.url + name for name in ("/1.xml.gz", "/2.txt", "/maps", "/3")), kind="sitemap"),
        "/1.xml.gz": gzip.compress(sitemap(server.url + "/a", "http://other.invalid/d").encode()),
        "/2.txt": f"{server.url}/b\r\n",
        "/3": b"\x1f\x8bbroken",
        "/sitemap.xml": sitemap(server.url + "/c"),
    }
    assert crawl(server) == {"/", "/a", "/b", "/c"}
    server.routes["/1.xml.gz"] = Answer(status=500)
    assert "/a" in crawl(server)
    del server.routes["/1.xml.gz"]
    assert crawl(server) == {"/", "/b", "/c"}


def test_redirects_and_canonicals_name_the_same_page(origin, crawl, site_store):
    server = origin(
        {
            "/": page("Home", "/old", "/print", "/stub", "/private"),
            "/old": moved("/new", 301),
            "/private": moved("/"),
            "/print": page("Print", head='<link rel="canonical" href="/new">'),
            "/stub": page("Moved", head='<meta http-equiv="refresh" content="0; url=/new">'),
            **leaves("/new"),
        }
    )
    assert crawl(server) == {"/", "/new", "/print"}
    same = {url: found.same_as for url, found in catalog.load(site_store).items() if found.same_as}
    assert same == {"/old": "/new", "/print": "/new", "/stub": "/new"}


def test_the_cleaned_page_is_fetched_unless_only_its_index_answers(origin, crawl, site_store):
    links = ["../a/index.html", "/b/index.htm", "/c/", "/d?utm_source=x"]
    server = origin(
        {
            "/docs/": page("Home", *links),
            "/c/": moved("/c/index.html"),
            **leaves("/a/", "/b/index.htm", "/c/index.html", "/d"),
        }
    )
    for _ in range(2):
        assert crawl(server, home="/docs/index.html") == {"/docs/", "/a/", "/b/", "/c/", "/d"}
        assert [found.href for found in catalog.load(site_store).values() if found.href] == ["/b/index.htm"]
        assert "/d" in server.paths()


def test_it_goes_through_the_public_address(origin, crawl):
    back = origin()
    front = origin({"/": page("Home", back.url + "/a"), **leaves("/a")})
    assert crawl(back, public_url=front.url) == {"/", "/a"}
    assert back.asked == []


def test_https_needs_a_trusted_authority(origin, crawl, authority, monkeypatch):
    server = origin(leaves("/"), authority)
    assert crawl(server) == set()
    assert crawl(server, origin_ca=authority.path) == {"/"}
    monkeypatch.setenv("SSL_CERT_FILE", authority.path)
    crawl(server)
    assert "/" in server.paths()


def test_pages_follow_their_last_link_out_and_back(origin, crawl):
    server = origin({"/": page("Home", "/a"), "/a": page("A", "/b"), "/b": page("B", "/a")})
    assert crawl(server) == {"/", "/a", "/b"}
    server.routes["/"] = page("Home")
    assert crawl(server) == {"/"}
    server.routes["/"] = page("Home", "/b")
    assert crawl(server) == {"/", "/a", "/b"}
    server.routes["/robots.txt"] = "User-agent: FootpathBot\nDisallow: /b"
    assert crawl(server) == {"/"}


@pytest.mark.parametrize("path", ["/a", "/robots.txt"])
@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_passing_failure_removes_nothing(origin, crawl, path, status):
    server = origin({"/": page("Home", "/a"), "/a": page("A", "/b"), **leaves("/b")})
    crawl(server)
    server.routes[path] = Answer(status=status)
    assert crawl(server) == {"/", "/a", "/b"}
    assert path == "/a" or server.paths() == ["/robots.txt"]


def test_the_version_moves_only_with_what_models_use(origin, crawl, site_store):
    clock = itertools.count()
    server = origin(
        {
            "/": lambda _: page("Home", "/a", body=f"<p>{next(clock)}</p>"),
            "/a": lambda asked: Answer(status=304) if asked.headers["If-None-Match"] else tagged,
        }
    )
    tagged = Answer(page("A"), headers={"ETag": '"1"'})
    crawl(server)
    version = catalog.version(site_store)
    assert crawl(server) == {"/", "/a"}
    assert catalog.version(site_store) == version
    assert [asked.headers["If-None-Match"] for asked in server.asked if asked.path == "/a"] == ['"1"']
    server.routes["/a"] = page("Renamed")
    crawl(server)
    assert catalog.version(site_store) > version


def test_endless_sites_are_bounded(origin, crawl):
    def month(asked):
        return page("Month", f"/calendar?m={int(asked.path.partition('=')[2]) + 1}")

    loops = {"/x" * depth + "/": page("Loop", "x/") for depth in range(1, 30)}
    server = origin({"/": page("Home", "/calendar?m=1", "/x/"), "/calendar": month, **loops})
    assert len(crawl(server)) == 1 + (reach.MAX_SERIES + 1) + reach.MAX_REPEATS
    assert crawl(server, crawl_max_pages=3) == {"/", "/calendar?m=1", "/x/"}


def test_a_restart_resumes_and_revisits_when_due(origin, crawl, running, public):
    server = origin({"/": page("Home", "/a", "/b"), "/b": Answer(status=500), **leaves("/a")})
    crawl(server)
    server.routes |= {"/b": page("B"), "/a": None}
    server.asked.clear()
    stop = running(server)
    until(lambda: public() == {"/", "/a", "/b"})
    stop()
    assert {"/", "/a"}.isdisjoint(server.paths())
    running(server, recrawl_hours=0.0001)
    until(lambda: public() == {"/", "/b"})


def test_a_check_can_remove_a_page_but_adds_only_named_ones(origin, running, public, site_store):
    routes = leaves("/b", "/draft", "/app/1", "/app/logout", "/seed")
    server = origin({"/": page("Home", "/a"), "/a": page("A", "/b"), **routes})
    running(server, public_paths=("/app/*", "/seed"))
    until(lambda: public() == {"/", "/a", "/b", "/seed"})
    server.routes["/a"] = Answer(status=403)
    for url in ("/draft", "/app/logout", "/app/../draft", "/app/none", "/app/1", "/a"):
        catalog.request_check(site_store, url)
    until(lambda: public() == {"/", "/seed", "/app/1"})
    assert {"/draft", "/app/logout"}.isdisjoint(server.paths())
    assert "/app/none" not in catalog.load(site_store)


@pytest.mark.slow
def test_it_outlasts_a_site_and_a_redis_that_are_down(origin, running, public, site_store):
    class Flaky:
        down = True

        def __getattr__(self, name):
            if self.down:
                self.down = False
                raise redis.ConnectionError
            return getattr(site_store.redis, name)

    server = origin({"/robots.txt": Answer(status=503), "/": page("Home", "/a"), **leaves("/a")})
    running(server, SiteStore(Flaky(), site_store.name))
    until(lambda: (now := catalog.status(site_store)) and "503" in now.problem)
    assert set(server.paths()) == {"/robots.txt"}
    del server.routes["/robots.txt"]
    until(lambda: public() == {"/", "/a"})


@pytest.mark.slow
def test_it_rests_when_done_and_fills_an_emptied_store(origin, running, public, site_store):
    server = origin({"/": page("Home", "/a"), **leaves("/a")})
    running(server)
    settled(site_store)
    time.sleep(0.7)
    assert sorted(server.paths()) == ["/", "/a", "/robots.txt", "/sitemap.xml"]
    site_store.redis.delete(*site_store.redis.keys(site_store.key("*")))
    until(lambda: public() == {"/", "/a"})


def test_pages_are_saved_as_they_come_and_a_hung_request_does_not_delay_stopping(origin, running, public):
    release = threading.Event()
    server = origin({"/": page("Home", "/slow"), "/slow": lambda _: release.wait(30) and page("Slow")})
    stop = running(server)
    until(lambda: "/slow" in server.paths())
    stop()
    release.set()
    assert public() == {"/"}


FEEDS = {
    "rss": """<rss version="2.0"><channel><link>ROOT/channel</link><item><link>ROOT/a?utm_source=rss</link></item>
        <item><guid>ROOT/b</guid></item><item><guid isPermaLink="false">ROOT/id</guid></item>
        <item><link>http://other.invalid/c</link><guid>ROOT/id</guid></item><item><link>ROOT/logout</link></item>""",
    "rdf": """<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/">
        <item><link>ROOT/a</link></item><item><link> <![CDATA[ROOT/b]]> </link></item></r:RDF>""",
    "atom": """<!DOCTYPE feed [<!ENTITY secret SYSTEM "ROOT/entity">]><feed xmlns="http://www.w3.org/2005/Atom">
        <link href="/channel"/><entry><link rel="edit" href="/id"/><link href="a"/><title>&secret;</title></entry>
        <entry xml:base="/b"><link rel="alternate" href=""/><source><link href="/id"/></source></entry></feed>""",
}


@pytest.mark.parametrize(("kind", "named_by"), [("rss", "robots"), ("rdf", "address"), ("atom", "home")])
def test_a_feed_serves_as_a_sitemap(origin, crawl, kind, named_by):
    server = origin(leaves("/", "/a", "/b", "/c", "/channel", "/id"))
    feed = FEEDS[kind].replace("ROOT", server.url)
    announced = "".join(f'<link type="application/atom+xml" href="{href}">' for href in ("/shut", "/feed"))
    server.routes |= {
        "robots": {"/robots.txt": f"Sitemap: {server.url}/feed", "/feed": feed},
        "address": {"/sitemap.xml": feed},
        "home": {"/robots.txt": "User-agent: *\nDisallow: /shut", "/": page("Home", head=announced), "/feed": feed},
    }[named_by]
    assert crawl(server) == {"/", "/a", "/b"}
    assert not {"/logout", "/entity", "/shut"} & set(server.paths())


def test_the_home_pages_feed_outlasts_a_restart_and_only_what_it_gains_is_new(site):
    def feed(*urls):
        return "<rss><channel>" + "".join(f"<item><link>{url}</link></item>" for url in urls)

    site.routes["/sitemap.xml"] = sitemap(site.server.url + "/a")
    site.after(0)
    home = Answer(page("Home", head='<link type="application/rss+xml" href="/feed">'), headers={"ETag": '"1"'})
    site.routes["/"] = lambda asked: Answer(status=304) if asked.headers["If-None-Match"] else home
    site.routes |= {"/feed": feed("/old"), "/old": page("Old post"), "/new": page("New post")}
    site.after(4)
    assert site.having("public") == {"/", "/a", "/old"}
    site.routes["/feed"] = feed("/new", "/old")
    site.restart()
    site.after(4)
    assert (site.having("public"), site.having("appeared")) == ({"/", "/a", "/old", "/new"}, {"/new"})
    site.routes["/feed"] = Answer(status=500)
    site.restart()
    assert sum(site.after(0.02).count("/feed") for _ in range(20)) <= 5
    assert "/new" in site.having("public")
