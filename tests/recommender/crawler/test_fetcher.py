import contextlib
import gzip
import itertools
import threading
import time

import pytest

from recommender.catalog.reader import MAX_PAGE_BYTES
from recommender.crawler.fetcher import Fetcher, NoAnswerError, StoppedError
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
    with fetching(origin({"/": Answer(status=429, headers={"Retry-After": 300})}), stop=Clock()) as fetcher:
        fetcher.get("/first")
        fetcher.crawl_delay = Robots("User-agent: *\nCrawl-delay: 100").delay
        with pytest.raises(NoAnswerError):
            fetcher.get("/")
        with pytest.raises(StoppedError):
            fetcher.get("/")
    assert waits == [0, 100, 300]


def test_a_login_that_cannot_be_sent_is_refused_without_showing_it(origin):
    with pytest.raises(FootpathError, match="crawl_headers") as raised:
        fetching(origin(), Settings(crawl_headers={"Cookie": "a=secret\nb=1"}))
    assert "secret" not in str(raised.value)
