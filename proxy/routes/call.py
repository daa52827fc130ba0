"""One request to a route."""

import functools
from dataclasses import dataclass

from mitmproxy import http

from proxy.identity import Identity
from proxy.reports import Pages, host_of
from proxy.served import Arrival, ServedSite


@dataclass
class Call:
    request: http.Request
    arrival: Arrival
    identity: Identity

    @property
    def served(self) -> ServedSite:
        return self.arrival.served

    @property
    def agent(self) -> str:
        return str(self.request.headers.get("user-agent", ""))

    @property
    def pages(self) -> Pages:
        return _pages(self.served, self.arrival.asked_at)


@functools.lru_cache(64)
def _pages(served: ServedSite, asked_at: str) -> Pages:
    hosts = {host_of(origin) or "" for origin in (asked_at, *served.site.origins)}
    return Pages(hosts, served.settings.url_rules(), served.excluded)
