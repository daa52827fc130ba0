"""A crawl of a small site that a test steps by hand, under a clock that it moves."""

import time

from recommender.crawler.scheduler import Scheduler
from recommender.site import Site
from recommender.store import catalog
from recommender.store.views import log
from recommender.view import View
from tests.rigs.origin import page

PAGES = ["/a", "/b", "/c", "/d", "/e"]


def article(name, more="", **options):
    return page(name, body=f"<p>All about page {name}.</p>{more}", **options)


class Watched:
    def __init__(self, server, store, fetcher, settings, clock):
        self.server, self.routes, self._store, self._clock = server, server.routes, store, clock
        self.restart = lambda: setattr(self, "crawl", Scheduler(Site.at(server.url), store, settings, fetcher))
        self.restart()

    def after(self, hours):
        """The pages that are fetched."""
        self._clock[0] += hours * 3600
        self.server.asked.clear()
        assert any(not self.crawl.step() for _ in range(500)), "the crawl never rests"
        return [path for path in self.server.paths() if path not in ("/robots.txt", "/sitemap.xml")]

    def view(self, *pages, **fields):
        now = round(time.time() * 1e6)
        log.append(self._store, [View(bytes(16), 1, now, now, url, **fields) for url in pages])

    def having(self, field):
        return {url for url, found in catalog.load(self._store).items() if getattr(found, field)}
