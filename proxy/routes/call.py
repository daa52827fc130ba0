"""One request to a route."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from mitmproxy import http

from proxy.answers import RefusedError
from proxy.site.asking import Browser
from proxy.site.permissions import Permissions
from proxy.site.state import Arrival, Login, ServedSite
from proxy.tracking.identity import Identity
from proxy.tracking.reports import SitePages, host_of
from recommender.suggester import Suggester

_MAX_SEEN = 200


@dataclass
class Call:
    request: http.Request
    arrival: Arrival
    identity: Identity
    permissions: Permissions

    @property
    def served(self) -> ServedSite:
        return self.arrival.served

    @property
    def agent(self) -> str:
        return str(self.request.headers.get("user-agent", ""))

    @property
    def is_staff(self) -> bool:
        staff = self.served.staff
        return staff.has_address(self.arrival.address) or staff.has_cookie(self.request.headers.get("cookie", ""))

    @functools.cached_property
    def login(self) -> Login:
        return self.permissions.login_in(self.request, self.arrival)

    @functools.cached_property
    def browser(self) -> Browser:
        return Browser.of(self.request, self.arrival.address)

    @property
    def pages(self) -> SitePages:
        return _pages(self.served, self.arrival.request_origin, self.arrival.origin)

    @functools.cached_property
    def _query(self) -> tuple[tuple[str, str], ...]:
        return tuple(self.request.query.fields)

    def parameter(self, wanted: str) -> str:
        return next((value for name, value in self._query if name == wanted), "")

    def trail(self) -> tuple[list[str], str | None]:
        """The tab's earlier pages, and the page in `url`, which is None if it is excluded."""
        pages = self.pages
        if not pages.is_own(url := self.parameter("url")):
            raise RefusedError(400, "Give url=, a page of this site.")
        seen = [value for name, value in self._query if name == "seen"]
        name_of, page = self.served.name_of, pages.page(url)
        return list(map(name_of, filter(None, map(pages.page, seen[-_MAX_SEEN:])))), page and name_of(page)

    def suggester(self) -> Suggester | None:
        """The site's suggester, if it makes suggestions.

        Behind a login, and on a shared proxy, it names no page except within `checked`.
        """
        suggester = self.served.suggester
        if suggester is None or self.served.settings.panel == "off":
            return None
        return suggester.limited()[0] if suggester.is_behind_login or self.served.is_shared else suggester

    async def checked[T](self, suggester: Suggester, make: Callable[[Suggester], T], trail: Sequence[str] = ()) -> T:
        """Return what `make` makes of the pages that this caller can open. It may be called several times."""
        served = self.served
        if not (suggester.is_behind_login or served.is_shared):
            return make(suggester)
        within = await served.known_to(suggester, self.identity.visitor, trail) if served.is_shared else None
        return await self.permissions.answer(served, self.login, self.browser, suggester, make, within)

    async def can_open(self, address: str, *texts: str) -> bool:
        return await self.permissions.allows(self.served, self.login, address, *texts, browser=self.browser)


@functools.lru_cache(64)
def _pages(served: ServedSite, *addresses: str) -> SitePages:
    hosts = {host_of(origin) or "" for origin in (*addresses, *served.site.origins)}
    return SitePages(hosts, served.settings.url_rules(), served.excluded)
