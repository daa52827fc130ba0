"""Small catalogs and view tables for the recommender's tests."""

import itertools

from recommender.catalog import words
from recommender.catalog.page import About, Link, Page, Role
from recommender.settings import Settings
from recommender.store.follower import Follower
from recommender.store.views.reported import table_of
from recommender.view import View

_serial = itertools.count()


def page(url, content="", menu="", public=True, **fields):
    """`content` and `menu` are the targets of its links, separated by spaces. The menu comes first on the page."""
    links = [Link("id", target, "", "", False) for target in menu.split()]
    links += [Link("id", target, "", "", True) for target in content.split()]
    return Page(url=url, public=public, links=tuple(links), **{"title": f"Title of {url}", **fields})


def article(url, text, content="", menu="", role=Role.PLAIN, language="", translations=(), about=(), **fields):
    """A page with words. `about` has more fields of `About`."""
    about = About(words=words.bag(text), language=language, translations=translations, role=role, **dict(about))
    return page(url, content, menu, about=about, **fields)


def catalog_of(*pages, bare=""):
    """`bare` names more public pages, without links."""
    return {entry.url: entry for entry in (*map(page, bare.split()), *pages)}


def view(visitor, url, seconds=None, **fields):
    """Without `seconds`, each view is a moment later than the last one made."""
    serial = next(_serial)
    time = serial if seconds is None else round(seconds * 1_000_000)
    return View(serial.to_bytes(16), visitor, time, time, url, **fields)


def walks(visitors, trail, **fields):
    return [view(visitor, url, **fields) for visitor in visitors for url in trail.split()]


def table(views):
    return table_of(sorted(views, key=lambda entry: entry.time))


def published(site):
    return Follower(site, Settings()).newest()
