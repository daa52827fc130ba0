"""The crawler, as the learner and the command line run it."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Sequence

import redis

from recommender.crawler.crawl import Crawl
from recommender.crawler.fetcher import Fetcher, StoppedError
from recommender.crawler.guest import GuestCrawl, OtherSite
from recommender.crawler.scheduler import Scheduler
from recommender.errors import FootpathError
from recommender.settings import Settings
from recommender.site import Site
from recommender.store.catalog import Status, SupersededError
from recommender.store.redis.connection import SiteStore

IDLE_SECONDS = 0.5
REPORT_SECONDS = 0.5
MAX_OUTAGES = 5  # in a row, before a single pass gives up

log = logging.getLogger(__name__)


class Crawler:
    def __init__(self, site: Site, store: SiteStore, settings: Settings, others: Sequence[OtherSite] = ()) -> None:
        """A guest has pages of the `others` fetched, where a page that was read links to them."""
        self._others = others
        self._site = site
        self._store = store
        self._settings = settings

    def run(self, stop: threading.Event) -> None:
        """Keep the catalog up to date until `stop` is set."""
        # A request in flight cannot be interrupted, so it is left to end by itself. Its answer is not saved.
        worker = threading.Thread(target=self._keep_crawling, args=(stop,), name="crawler", daemon=True)
        worker.start()
        stop.wait()
        worker.join(0.5)

    def crawl_once(self, progress: Callable[[Status], object] = lambda _: None) -> Status:
        """Fetch every page within reach once, conditionally where it is known. A guest fetches only what is due."""
        try:
            with contextlib.closing(Fetcher(self._site, self._settings)) as fetcher:
                crawl = self._begin(fetcher, once=True)
                _work(crawl, lambda: crawl.outages < MAX_OUTAGES, progress)
                status = crawl.report(exact=True)
        except SupersededError:
            raise FootpathError(
                "Another Footpath is crawling this site with another login or address. Give both the same settings."
            ) from None
        if crawl.login.has_expired:
            raise FootpathError(f"The crawl has stopped: {status.problem}.")
        return status

    def _begin(self, fetcher: Fetcher, once: bool = False) -> Crawl:
        if self._site.is_guest:
            return GuestCrawl(self._site, self._store, self._settings, fetcher, self._others)
        return Scheduler(self._site, self._store, self._settings, fetcher, once)

    def _keep_crawling(self, stop: threading.Event) -> None:
        complaint = ""
        while not stop.is_set():
            try:
                with contextlib.closing(Fetcher(self._site, self._settings, stop)) as fetcher:
                    crawl = self._begin(fetcher)
                    while not stop.is_set():
                        if _work(crawl, lambda: not stop.is_set()):
                            crawl.report()
                        stop.wait(IDLE_SECONDS)
            except StoppedError:
                return
            except (redis.RedisError, SupersededError):
                stop.wait(2)  # the learner reports on Redis; a new Crawl reads what the store now holds
            except Exception as error:
                if repr(error) != complaint:
                    log.error("The crawler will start again: %s", error, exc_info=not isinstance(error, FootpathError))
                complaint = repr(error)
                stop.wait(30)


def _work(crawl: Crawl, go_on: Callable[[], bool], progress: Callable[[Status], object] = lambda _: None) -> bool:
    """Step until there is nothing to do. Return whether any step was taken."""
    worked, reported = False, time.monotonic()
    while go_on() and crawl.step():
        worked = True
        if time.monotonic() - reported >= REPORT_SECONDS:
            progress(crawl.report())
            reported = time.monotonic()
    return worked
