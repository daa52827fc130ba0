"""One request to a route."""

import functools
from dataclasses import dataclass

from mitmproxy import http

from proxy.answers import RefusedError
from proxy.site.login_check import LoginCheck
from proxy.site.state import Arrival, ServedSite
from proxy.tracking.identity import Identity
from proxy.tracking.reports import SitePages, host_of
from recommender.suggester import Suggester

_MAX_SEEN = 200


@dataclass
class Call:
    request: http.Request
    arrival: Arrival
    identity: Identity
    gate: LoginCheck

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

    async def suggester(self) -> Suggester | None:
        """The site's suggester, or None when no page may be named to this caller."""
        suggester = self.served.suggester
        if suggester is None or self.served.settings.panel == "off":
            return None
        return suggester if await self.gate.admits(self.arrival, suggester.snapshot.gate, self.request) else None


@functools.lru_cache(64)
def _pages(served: ServedSite, *addresses: str) -> SitePages:
    hosts = {host_of(origin) or "" for origin in (*addresses, *served.site.origins)}
    return SitePages(hosts, served.settings.url_rules(), served.excluded)
