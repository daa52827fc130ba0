"""The learner's process: wait to be the active one, then crawl, keep the log tidy and refit."""

import contextlib
import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import redis

from recommender.catalog.targets import Resolver
from recommender.crawler.guest import OtherSite
from recommender.crawler.runner import Crawler
from recommender.learner.refit import Learner
from recommender.settings import Settings
from recommender.site import Site
from recommender.store import heartbeats, salts
from recommender.store.heartbeats import Lease
from recommender.store.redis.connection import SiteStore, Store
from recommender.store.views import retention, upkeep

logger = logging.getLogger(__name__)

# A new site should not look empty for a whole pause.
_EAGER_SECONDS = 20
_LOOK_SECONDS = 1
_MAX_REST_SECONDS = 10  # after a long fit, before an erasure is seen to
_RENEW_SECONDS = 2
_JUMP_SECONDS = 600
_EXPIRE_SECONDS = 6 * 3600


def learn(sites: Sequence[Site], settings: Settings, redis_url: str, stop: threading.Event) -> None:
    # A connection that gives up soon, so that the lease is looked after whatever the fitting waits for.
    watch = Store(redis_url, timeout=_RENEW_SECONDS)
    lease, threads = Lease(watch.site(min(site.name for site in sites))), None
    offset, last_beat = time.time() - time.monotonic(), None
    while not stop.is_set():
        before, offset = offset, time.time() - time.monotonic()
        if threads is not None and abs(offset - before) > _JUMP_SECONDS:
            logger.warning("The clock has jumped by %+.1f hours.", (offset - before) / 3600)
            # The crawler's plans are by the clock, and retention must hear of the jump.
            threads.end()
            threads = None
        with contextlib.suppress(redis.RedisError):
            if not _holds(lease, sites, settings, watch):
                if threads is not None:
                    threads.end()
                threads = None
            elif threads is None:
                threads = LearnerThreads(sites, settings, Store(redis_url), lease)
            # Each write makes a private Redis wait for its disk, so heartbeats are rarer than turns of this loop.
            if (beat := (threads is None, time.monotonic() // heartbeats.EVERY_SECONDS)) != last_beat:
                counts, levels = (threads.counts, threads.levels) if threads else ({}, {})
                heartbeats.beat(watch.redis, "learner", counts, {"active": float(threads is not None), **levels})
                last_beat = beat
        if threads is not None and threads.has_failed():
            break  # the supervisor starts a new process
        stop.wait(_RENEW_SECONDS)
    if threads is not None:
        threads.end()
    with contextlib.suppress(redis.RedisError):
        lease.release()
        heartbeats.leave(watch.redis)


def _holds(lease: Lease, sites: Sequence[Site], settings: Settings, store: Store) -> bool:
    try:
        return lease.hold()
    except redis.OutOfMemoryError:
        logger.warning("Redis is full. Give it more memory, or lower retention_months.")
        # Making room is safe without the lease, and may be what lets a learner take it.
        for site in sites:
            retention.apply(store.site(site.name), settings.of_site(site.name).retention_months)
            upkeep.seal(store.site(site.name), entries=1)
        return False


class LearnerThreads:
    """The threads that run while this process holds the lease."""

    def __init__(self, sites: Sequence[Site], settings: Settings, store: Store, lease: Lease) -> None:
        self.counts: Counter[str] = Counter()
        self.levels: dict[str, float] = {}
        self._over = threading.Event()
        jobs: list[Callable[[], None]] = []
        for site in sites:
            own, its_settings = store.site(site.name), settings.of_site(site.name)
            # A learner that was frozen must not wake up and publish over its successor.
            learner = Learner(
                own, its_settings, may_publish=lambda: not self._over.is_set() and lease.hold(), is_prompt=site.is_guest
            )
            others = [
                OtherSite(one, store.site(one.name), Resolver(one, settings.of_site(one.name).url_rules()))
                for one in sites
                if one.is_guest and one != site
            ]
            jobs += [
                partial(Crawler(site, own, its_settings, others).run, self._over),
                partial(self._keep_fitting, learner, own, its_settings),
                partial(self._keep_updating, learner, its_settings.refresh_seconds),
            ]
        self._threads = [threading.Thread(target=job, daemon=True) for job in jobs]
        for thread in self._threads:
            thread.start()

    def has_failed(self) -> bool:
        return not all(thread.is_alive() for thread in self._threads)

    def end(self) -> None:
        self._over.set()
        deadline = time.monotonic() + 3
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))

    def _keep_updating(self, learner: Learner, pause: float) -> None:
        """Updates have a thread of their own, so that a new page need not wait for a long fit."""
        rest = pause = min(pause, _LOOK_SECONDS) if learner.is_prompt else pause
        while not self._over.wait(rest):
            began = time.thread_time()
            with contextlib.suppress(redis.RedisError):  # the fitting reports on Redis
                learner.update()
            rest = max(pause, time.thread_time() - began)

    def _keep_fitting(self, learner: Learner, site: SiteStore, settings: Settings) -> None:
        began, expired = time.monotonic(), -float("inf")
        while not self._over.is_set():
            round_began = time.monotonic()
            eager = round_began - began < _EAGER_SECONDS
            try:
                if round_began - expired > _EXPIRE_SECONDS:
                    retention.apply(site, settings.retention_months)
                    expired = round_began
                upkeep.seal(site)
                salts.forget_before(site, salts.today())
                learner.resume()
                learner.refit(hurry=eager or learner.is_triggered() or learner.has_pages_waiting(), paced=True)
            except redis.RedisError as error:
                self.counts["learner_failures"] += 1
                logger.warning("The learner cannot use Redis (%s). It will try again.", error)
            took = self.levels["fit_seconds"] = time.monotonic() - round_began
            pause = min(1, settings.refresh_seconds) if eager else settings.refresh_seconds
            self._pause(learner, pause, min(took, _MAX_REST_SECONDS))

    def _pause(self, learner: Learner, seconds: float, at_least: float) -> None:
        """Wait for the next fit. A ban, a withdrawal, an erasure or a guest's new page ends it after `at_least`."""
        due = time.monotonic() + seconds
        self._over.wait(at_least)
        while (left := due - time.monotonic()) > 0 and not self._over.wait(min(left, _LOOK_SECONDS)):
            if learner.is_triggered() or learner.has_pages_waiting():
                return
