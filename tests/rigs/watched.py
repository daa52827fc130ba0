"""A crawl of a small site that a test steps by hand, under a clock that it moves."""

import os
import time
from datetime import UTC, datetime

from msgspec.structs import replace

from recommender.crawler.scheduler import Scheduler
from recommender.site import Site
from recommender.store import catalog
from recommender.store.views import log
from recommender.view import View
from tests.rigs.origin import page

PAGES = ["/a", "/b", "/c", "/d", "/e"]


def article(name, more="", **options):
    return page(name, body=f"<p>All about page {name}.</p>{more}", **options)


def stamp(hours_ago=0):
    return datetime.fromtimestamp(time.time() - hours_ago * 3600 - 1, UTC).isoformat()


class Watched:
    def __init__(self, server, store, fetcher, settings, clock):
        self.server, self.routes, self._store, self._clock = server, server.routes, store, clock
        self.fetcher, self._settings = fetcher, settings
        self.restart()

    def restart(self, **settings):
        self._settings = replace(self._settings, **settings)
        self.crawl = Scheduler(Site.at(self.server.url), self._store, self._settings, self.fetcher)

    def after(self, hours):
        """The pages that are fetched."""
        self._clock[0] += hours * 3600
        self.server.asked.clear()
        assert any(not self.crawl.step() for _ in range(500)), "the crawl never rests"
        return [path for path in self.server.paths() if path not in ("/robots.txt", "/sitemap.xml")]

    def view(self, *pages, visitors=1, **fields):
        now = round(time.time() * 1e6)
        views = (View(os.urandom(16), one, now, now, url, **fields) for url in pages for one in range(visitors))
        log.append(self._store, views)

    def sitemap(self, lastmods, kind="url"):
        """A sitemap or an index of them, from paths with their lastmod or ""."""
        entries = (
            f"<{kind}><loc>{self.server.url}{at}</loc><lastmod>{lastmods[at]}</lastmod></{kind}>" for at in lastmods
        )
        root = "urlset" if kind == "url" else "sitemapindex"
        return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{"".join(entries)}</{root}>'

    def having(self, field):
        return {url for url, found in catalog.load(self._store).items() if getattr(found, field)}
