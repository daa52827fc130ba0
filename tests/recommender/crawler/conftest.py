import contextlib
import threading
import time

import pytest

from recommender.crawler.fetcher import Fetcher
from recommender.crawler.runner import Crawler
from recommender.settings import Settings
from recommender.site import Site
from recommender.store import catalog
from tests.rigs.origin import page
from tests.rigs.watched import PAGES, Watched, article


def _crawler(server, store, home="/", public_url="", **settings):
    return Crawler(Site.at(server.url + home, public_url), store, Settings(**{"crawl_per_second": 5000, **settings}))


@pytest.fixture
def public(site_store):
    return lambda: {url for url, page in catalog.load(site_store).items() if page.public}


@pytest.fixture
def crawl(site_store, public):
    """One pass. Returns the public pages."""

    def once(server, **settings):
        server.asked.clear()
        _crawler(server, site_store, **settings).crawl_once()
        return public()

    return once


@pytest.fixture
def site(origin, site_store, monkeypatch):
    clock, real = [0], time.time
    monkeypatch.setattr(time, "time", lambda: real() + clock[0])
    server = origin({"/": page("Home", *PAGES), **{url: article(url) for url in PAGES}})
    settings = Settings(crawl_per_second=5000)
    with contextlib.closing(Fetcher(Site.at(server.url), settings)) as fetcher:
        yield Watched(server, site_store, fetcher, settings, clock)


@pytest.fixture
def running(site_store):
    """Starts a crawler in the background, and returns what stops it."""
    stoppers = []

    def start(server, store=site_store, **settings):
        stop = threading.Event()
        thread = threading.Thread(target=_crawler(server, store, **settings).run, args=(stop,), daemon=True)
        thread.start()

        def finish():
            stop.set()
            thread.join(10)
            assert not thread.is_alive()

        stoppers.append(finish)
        return finish

    yield start
    for finish in stoppers:
        finish()
