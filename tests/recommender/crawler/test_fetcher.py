import contextlib
import gzip
import itertools
import threading
import time
from ipaddress import ip_address
from types import SimpleNamespace

import httpx
import pytest

from recommender.catalog.reader import MAX_PAGE_BYTES
from recommender.crawler.fetcher import Fetcher, StoppedError, _seconds_to_wait
from recommender.crawler.responses import NoAnswerError
from recommender.crawler.robots import Robots
from recommender.errors import FootpathError
from recommender.settings import Settings
from recommender.site import Site
from tests.rigs.origin import Answer


def fetching(server, settings=None, **options):
    site = Site.at(server.url)
    return contextlib.closing(Fetcher(site, settings or Settings(crawl_per_second=5000), **options))


def test_bodies_are_bounded(origin):
    server = origin(
        {
            "/endless": Answer(itertools.repeat(b"a" * 65536)),
            "/bomb": Answer(gzip.compress(b"a" * 10 * MAX_PAGE_BYTES), headers={"Content-Encoding": "gzip"}),
            "/film": Answer(itertools.repeat(b"a"), headers={"Content-Type": "video/mp4"}),
        }
    )
    with fetching(server) as fetcher:
        assert fetcher.get("/endless").body == fetcher.get("/bomb").body == b"a" * MAX_PAGE_BYTES
        assert fetcher.get("/film").body == b""


def test_a_dripping_answer_is_cut_off(origin):
    drip = (time.sleep(0.02) or b"a" for _ in itertools.count())
    with fetching(origin({"/drip": Answer(drip), "/": "fine"}), seconds=0.5) as fetcher:
        with pytest.raises(NoAnswerError, match="too long"):
            fetcher.get("/drip")
        assert fetcher.get("/").body == b"fine"


def test_it_waits_as_long_as_the_site_asks(origin):
    class Clock(threading.Event):
        def wait(self, seconds):
            waits.append(round(seconds, -2))
            return len(waits) == 3

    waits = []
    routes = {
        "/": Answer(status=429, headers={"Retry-After": 300}),
        "/robots.txt": Answer("User-agent: *\nCrawl-delay: 100"),
    }
    with fetching(origin(routes), stop=Clock()) as fetcher:
        Robots(fetcher).fetch()
        with pytest.raises(NoAnswerError):
            fetcher.get("/")
        with pytest.raises(StoppedError):
            fetcher.get("/")
    assert waits == [0, 100, 300]


def test_a_login_that_cannot_be_sent_is_refused_without_showing_it(origin):
    with pytest.raises(FootpathError, match="crawl_headers") as raised:
        fetching(origin(), Settings(crawl_headers={"Cookie": "a=secret\nb=1"}))
    assert "secret" not in str(raised.value)


def test_retry_after_may_be_a_date_by_the_sites_clock():
    date = "Sun, 06 Nov 1994 08:49:37 GMT"
    for given, seconds in [("Sun, 06 Nov 1994 08:51:37 GMT", 120), ("Sunday, 06-Nov-94 08:50:37 GMT", 60), ("soon", 0)]:
        assert _seconds_to_wait(httpx.Headers({"Retry-After": given, "Date": date})) == seconds


@pytest.mark.parametrize(
    ("link", "canonical"),
    [
        ('</b>; rel="canonical"', "/b"),
        (["</s.css>; rel=preload; as=style", '</b,c>; title="a, b; rel=x"; REL=Canonical'], "/b,c"),
        ('</b>; title="rel=canonical", </c>; rel="alternate canonical"', "/c"),
        ("</b>; rel=shortlink", None),
    ],
)
def test_a_canonical_may_stand_in_the_link_header(origin, link, canonical):
    with fetching(origin({"/a": Answer("<title>A</title>", headers={"Link": link})})) as fetcher:
        found = fetcher.read(fetcher.get("/a")).canonical
    assert (found and found.address) == canonical


def test_robots_txt_is_followed_to_another_host_which_gets_no_login(origin):
    other = origin({"/rules": "User-agent: *\nDisallow: /secret"})
    site = origin({"/robots.txt": Answer(status=301, headers={"Location": f"http://localhost:{other.port}/rules"})})
    with fetching(site, Settings(crawl_headers={"Cookie": "login=1"})) as fetcher:
        (robots := Robots(fetcher)).fetch()
    assert (robots.allows("/secret"), robots.allows("/open")) == (False, True)
    assert "Cookie" not in other.asked[0].headers


def test_a_site_on_the_internet_cannot_redirect_robots_txt_inwards(origin, monkeypatch):
    inner = origin()
    site = origin({"/robots.txt": Answer(status=301, headers={"Location": inner.url})})
    seeming = {site.url: [SimpleNamespace(is_global=True)], inner.url: [ip_address("127.0.0.1")]}
    monkeypatch.setattr("recommender.crawler.fetcher._addresses", seeming.get)
    with fetching(site) as fetcher, pytest.raises(NoAnswerError, match="private address"):
        Robots(fetcher).fetch()
    assert not inner.asked
