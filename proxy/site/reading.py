"""What only a browser's proxy can give: a person's own reading on all its sites, and suggestions across them."""

import asyncio
import contextlib
import socket
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import batched, islice
from typing import NamedTuple

from proxy.addresses import is_on_the_internet
from proxy.site.asking import Browser
from proxy.site.permissions import Permissions
from proxy.site.state import Login, ServedSite
from recommender.library.collection import MAX_LEADS, Collection, Place
from recommender.library.follower import Library, Source
from recommender.library.history import Histories
from recommender.sections.choices import Choice
from recommender.sections.visit import Visit
from recommender.store import catalog

MAX_SENTENCES = 4
_MAX_RELATED = 50
_CHECKED_PER_SHOWN = 2  # behind a login, each check is a request to the site

type Logins = Callable[[ServedSite], Login]


class Card(NamedTuple):
    place: Place
    origin: str
    address: str
    title: str
    lines: tuple[str, ...]  # its description, or the sentences that it gained
    changed: float = 0  # when it gained them


class Reading:
    def __init__(self, sites: Sequence[ServedSite], permissions: Permissions) -> None:
        self.sites = {served.site.name: served for served in sites}
        self.permissions = permissions
        self._library = Library(Source(served.site, served.store, served.settings.url_rules()) for served in sites)
        self._histories = Histories()
        self._is_on_the_internet: dict[str, bool] = {}

    async def shelf(self, logins: Logins, browser: Browser) -> "Shelf":
        collection = await asyncio.to_thread(self._library.current)
        return Shelf(collection, self.sites, self.permissions, logins, browser)

    async def history(self, shelf: "Shelf", visitors: Mapping[ServedSite, int]) -> dict[Place, float]:
        """Return the catalogued pages that a person has read, the latest first, each with when."""
        views = [
            (time, shelf.collection.resolved(Place(served.site.name, url)))
            for served, visitor in visitors.items()
            for url, time in (await asyncio.to_thread(self._histories.of, served.store, visitor)).items()
        ]
        found: dict[Place, float] = {}
        for time, place in sorted(views, reverse=True):
            if place in shelf.collection.entries:
                found.setdefault(place, time)
        return found

    async def may_name(self, shelf: "Shelf", here: str) -> set[str]:
        """Return the sites that a page of one may name. Its scripts can read the panel, so only those open to it."""
        for name in self.sites.keys() - self._is_on_the_internet.keys():
            with contextlib.suppress(OSError):
                found = await asyncio.get_running_loop().getaddrinfo(name.strip("[]"), None, type=socket.SOCK_STREAM)
                self._is_on_the_internet[name] = all(is_on_the_internet(str(address[0])) for *_, address in found)
        known, is_inside = self._is_on_the_internet, self._is_on_the_internet.get(here) is False
        return {name for name in self.sites if is_inside or known.get(name)} - shelf.collection.restricted

    async def follow_leads(self, shelf: "Shelf", source: Place) -> bool:
        """Ask for the few pages of other sites that may be on this page's subject. Return whether any is awaited."""
        leads = [place for place in shelf.collection.leads(source) if not shelf.collection.is_fetched(place)]
        for site, url in leads:
            await self.sites[site].query(catalog.request_check, url)
        unpublished = (
            place
            for place in islice(shelf.collection.related(source), MAX_LEADS)
            if not ((suggester := self.sites[place.site].suggester) and suggester.is_public(place.url))
        )
        return bool(leads) or any(unpublished)


class Shelf(NamedTuple):
    """The collection as one person may see it."""

    collection: Collection
    sites: Mapping[str, ServedSite]
    permissions: Permissions
    logins: Logins
    browser: Browser

    async def related(
        self, source: Place, sites: Iterable[str], visitors: Mapping[ServedSite, int] = {}
    ) -> list[Place]:
        """Return the pages on other sites that are on a page's subject, of those that their own site would suggest.

        On a shared proxy, only those that are fetched for this page, or are `known_to` the `visitors`.
        """
        found: list[Place] = []
        related = list(islice(self.collection.related(source), _MAX_RELATED))
        for served in map(self.sites.__getitem__, {place.site for place in related}.intersection(sites)):
            if (suggester := served.suggester) is None or served.settings.panel == "off":
                continue
            known, own = None, set()
            if served.is_shared:
                known = await served.known_to(suggester, visitors.get(served))
                own = {*self.collection.leads(source), *self.collection.linked(source)}
            visit, numbers = Visit(suggester.context, [served.site.home]), suggester.context.numbers
            eligible = visit.eligible()
            places = {
                page: place
                for place in related
                if place.site == served.site.name and (page := numbers.get(place.url)) is not None
                if eligible[page] and (known is None or page in known or place in own)
            }
            found += [places[choice.page] for choice in visit.fresh(Choice(page, "") for page in places)]
        return sorted(found, key=related.index)

    def card(self, place: Place, since: float | None = None) -> Card:
        """With `since`, it has the sentences that the page has gained after that time."""
        entry, served = self.collection.entries[place], self.sites[place.site]
        title, description = entry.title or place.url, ""
        if served.suggester and (page := served.suggester.context.numbers.get(place.url)) is not None:
            pages = served.suggester.context.pages
            title, description = pages.titles.get(page, title), pages.descriptions.get(page, "")
        lines = [description] if since is None else [edit.sentence for edit in entry.edits if edit.time > since]
        shown, changed = tuple(filter(None, lines))[:MAX_SENTENCES], 0 if since is None else entry.changed
        return Card(place, served.site.origin, entry.address, title, shown, changed)

    def changed(self, history: Mapping[Place, float]) -> Iterator[Card]:
        """Yield the pages that have changed since they were read, the latest change first."""
        entries = self.collection.entries
        changed = (place for place, time in history.items() if entries[place].changed > time)
        return (self.card(place, history[place]) for place in sorted(changed, key=lambda one: -entries[one].changed))

    async def allowed(self, cards: Iterable[Card], count: int, searched: str = "") -> list[Card]:
        """Return the first cards whose every word, and any that was `searched` for, their site shows this person."""
        found: list[Card] = []
        for batch in batched(islice(cards, count * _CHECKED_PER_SHOWN), count):
            verdicts = await asyncio.gather(*(self.allows(card, searched) for card in batch))
            found += [card for card, is_allowed in zip(batch, verdicts, strict=True) if is_allowed]
            if len(found) >= count:
                break
        return found[:count]

    async def allows(self, card: Card, searched: str = "") -> bool:
        served = self.sites[card.place.site]
        if card.place.site not in self.collection.restricted:
            return True
        texts = card.title, *card.lines, searched
        # The catalog may be newer than the snapshot, by which the check goes.
        is_checked = bool(served.suggester and served.suggester.is_behind_login)
        return is_checked and await self.permissions.allows(
            served, self.logins(served), card.address, *texts, browser=self.browser, changed=card.changed
        )
