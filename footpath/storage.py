"""Opening the store that the settings name, and choosing a site in it."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import redis

from recommender.errors import FootpathError
from recommender.settings import Settings
from recommender.site import known_as, web_address
from recommender.store.redis.connection import SiteStore, Store
from recommender.store.redis.local_server import PrivateRedis


def data_folder(settings: Settings) -> Path:
    folder = Path(settings.data)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise FootpathError(
            f"Cannot use {folder} as the data folder ({error.strerror}). Give another --data."
        ) from None
    return folder


@contextlib.contextmanager
def open_store(settings: Settings) -> Iterator[Store]:
    with contextlib.ExitStack() as stack:
        store = Store(settings.redis or stack.enter_context(PrivateRedis(data_folder(settings)).attached()))
        stack.callback(store.close)
        store.check()
        try:
            yield store
        except redis.RedisError as error:
            raise FootpathError(f"Redis failed ({error}). Check that it runs and has room, then try again.") from None


def site_name(given: str) -> str:
    """The site that `--site` names, as a URL or a bare host."""
    return web_address(given if "//" in given else f"http://{given}").hostname


def chosen_site(store: Store, given: str | None) -> SiteStore:
    names = store.site_names()
    if not names:
        raise FootpathError("The store is empty. Run `footpath serve` or `footpath import` first, or check --data.")
    if given is None and len(names) > 1:
        raise FootpathError(f"The store holds several sites ({', '.join(names)}). Choose one with --site.")
    name = names[0] if given is None else known_as(site_name(given), names)
    if name not in names:
        raise FootpathError(f"The store has no site {name}. It holds: {', '.join(names)}.")
    return store.site(name)
