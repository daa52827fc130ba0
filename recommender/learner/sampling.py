"""Choosing what an update reads of the catalog: the pages that it changes, and enough of the site around them."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from recommender.catalog.page import Page, Role
from recommender.content.model import PageKind
from recommender.content.vectors import search_words
from recommender.ranking.signals.text import Text
from recommender.snapshot import Snapshot

LATEST = 24  # of the pages that changed before, since they may share words that the last fit did not know
SPREAD = 12  # pages from all over the site, which show what it repeats
NEIGHBOURS, FEWEST_NEIGHBOURS, ALL_NEIGHBOURS = 24, 8, 600  # that are searched for one page, and for all
LINKS = 100  # that are followed from one page

type Find = Callable[[list[str]], list[Page]]


def gather(
    snapshot: Snapshot, urls: Iterable[str], latest: Sequence[str], find: Find
) -> tuple[set[str], dict[str, Page]]:
    """Return the URLs that an update of some pages must write, and a small catalog that has them unless they went."""
    pages, content = snapshot.pages, snapshot.content
    sample: dict[str, Page] = {}
    asked: set[str] = set()

    def load(wanted: Iterable[str]) -> list[Page]:
        asked.update(new := set(wanted) - asked - {""})
        found = find(sorted(new))
        sample.update((page.url, page) for page in found)
        return found

    changed = set(urls)
    load([*changed, *latest, "/", pages.urls[content.home] if content.home >= 0 else ""])
    numbers = [number for number in map(pages.urls.number, changed) if number is not None]
    new = {url for url in changed if pages.urls.number(url) not in pages.titles}
    # Their aliases may stand for another page now, hubs could not name them before, and they may link to orphans.
    others = [pages.urls[alias] for alias in np.flatnonzero(np.isin(pages.merged, numbers)).tolist()]
    hubs = (page for page in sample.values() if page.about.role is Role.LISTING or _is_home(snapshot, page.url))
    others += [page.url for page in hubs if not new.isdisjoint(link.url for link in page.links)]
    targets = {link.url for url in changed & sample.keys() for link in sample[url].links}
    others += [url for url in targets if (page := pages.urls.number(url)) is not None and content.unlinked[page]]
    load(others)
    changed.update(sample.keys() & others)

    count = int(np.clip(ALL_NEIGHBOURS // len(changed), FEWEST_NEIGHBOURS, NEIGHBOURS))
    around = [url for page in list(sample.values()) if page.url in changed for url in _around(snapshot, page, count)]
    load([*around, *map(pages.urls.__getitem__, _spread(snapshot))])
    while load([page.same_as for page in sample.values()]):
        pass
    return changed, sample


def _is_home(snapshot: Snapshot, url: str) -> bool:
    return snapshot.pages.urls.number(url) == snapshot.content.home


def _around(snapshot: Snapshot, page: Page, count: int) -> Iterator[str]:
    """The pages that may be related to one, or that decide what it is."""
    pages, content = snapshot.pages, snapshot.content
    links = sorted((link for link in page.links if link.url.startswith("/")), key=lambda link: not link.in_main)
    yield from (link.url for link in links[:LINKS])
    yield from page.about.translations
    at = bisect_left(pages.urls, page.url, hi=len(pages.urls) - snapshot.spare_places)
    found = [pages.respelled(page.url), *range(max(at - 2, 0), min(at + 3, len(pages.urls)))]
    if (number := pages.urls.number(page.url)) is not None:
        found += content.rows.row(number).pages.tolist()
    if page.about.role is not Role.LISTING and not _is_home(snapshot, page.url):
        words = search_words(page.about.words, content.vocabulary)
        found += snapshot.ranker.signal(Text).search(words, count).tolist()
    yield from (pages.urls[number] for number in found if number is not None)


def _spread(snapshot: Snapshot) -> list[int]:
    """Some pages from all over the site, and one in each of its languages."""
    content = snapshot.content
    known = np.flatnonzero(content.kinds != PageKind.UNKNOWN)
    by_language = np.full(len(content.spoken), -1)
    by_language[content.languages[known]] = known
    return [*known[:: len(known) // SPREAD + 1].tolist(), *by_language[by_language >= 0].tolist()]
