"""The store of a serving Footpath. Pages are served whether or not Redis can be had."""

import contextlib
import logging
import threading
import time
from collections.abc import Iterator

import redis

from footpath.serve.logs import note
from footpath.storage import data_folder
from recommender.errors import FootpathError
from recommender.settings import Settings
from recommender.site import Site
from recommender.store import snapshots
from recommender.store.redis import repair
from recommender.store.redis.connection import ClusterNotReadyError, RedisAwayError, Store
from recommender.store.redis.durability import risks
from recommender.store.redis.local_server import PrivateRedis, server_program
from recommender.store.views import imports, log

logger = logging.getLogger(__name__)

_SECONDS_TO_LOAD = 3
_CHECK_SECONDS = 0.5
_LONGEST_PAUSE = 10


@contextlib.contextmanager
def served_store(sites: tuple[Site, ...], settings: Settings) -> Iterator[str]:
    """Give the store's URL. A private Redis is kept running meanwhile."""
    with contextlib.nullcontext(settings.redis) if settings.redis else _supervised_redis(settings) as url:
        prepare_store(url, sites, settings)
        yield url


@contextlib.contextmanager
def _supervised_redis(settings: Settings) -> Iterator[str]:
    private, tried, stop = PrivateRedis(data_folder(settings)), threading.Event(), threading.Event()
    if not any(private.folder.glob("appendonly*")):
        server_program()  # a first start without Redis should say how to install it
    thread = threading.Thread(target=_supervise, args=(private, tried, stop), daemon=True)
    thread.start()
    try:
        tried.wait(_SECONDS_TO_LOAD)
        yield private.url
    finally:
        stop.set()
        thread.join(None if tried.is_set() else _LONGEST_PAUSE)  # a Redis that hangs as it starts must not hold us


def _supervise(private: PrivateRedis, tried: threading.Event, stop: threading.Event) -> None:
    pause, last_error = 0, ""
    while not stop.wait(pause):
        try:
            with private.attached():
                tried.set()
                pause, last_error = 0, ""
                while not stop.wait(_CHECK_SECONDS):
                    private.revive()
                    repair.discard_old_copies(private.folder)
        except (FootpathError, OSError, redis.RedisError) as error:
            pause = min(2 * pause + 1, _LONGEST_PAUSE)
            if last_error != (last_error := str(error)):
                logger.error("%s", error)
            tried.set()


def prepare_store(url: str, sites: tuple[Site, ...], settings: Settings) -> None:
    """Add the sites to the store, later if Redis is away. A first start with no answer fails: the URL may be wrong."""
    store = Store(url, timeout=5)

    def prepare() -> None:
        store.check()
        _add_sites(store, sites)
        for risk in risks(store) if settings.redis else ():
            note(risk)
        store.close()

    def keep_trying() -> None:
        while True:
            time.sleep(2)
            with contextlib.suppress(FootpathError, redis.RedisError):
                return prepare()

    try:
        prepare()
    except (RedisAwayError, redis.RedisError) as error:
        answered = isinstance(error, ClusterNotReadyError | redis.exceptions.ClusterDownError)
        served_before = snapshots.local_copy(settings.data, sites[0].name).exists()
        if settings.redis and not (answered or served_before) and settings.roles != ("proxy",):
            raise FootpathError(str(error)) from None
        logger.warning("%s Pages are served meanwhile.", error if settings.redis else "The private Redis is not up.")
        threading.Thread(target=keep_trying, daemon=True).start()


def _add_sites(store: Store, sites: tuple[Site, ...]) -> None:
    if len(sites) == 1 and (former := imports.name_site(store, sites[0].name)):
        named = "no site" if former == imports.UNNAMED else former
        note(f"The imported views, which named {named}, now belong to {sites[0].name}.")
    served = {site.name for site in sites}
    filled = [name for name in store.site_names() if name not in served and not log.is_empty(store.site(name))]
    for site in sites:
        if log.is_empty(store.add_site(site.name)) and filled:
            note(
                f"{site.name} starts empty, beside {', '.join(filled)}. "
                "If that is the same site, give its address as --public-url."
            )
