"""Checks a visitor's credentials with the origin, on a site that is crawled with a login."""

import functools
import hashlib
import ssl
import time
from collections.abc import Iterable

from ada_url import URL
from mitmproxy import http

from proxy.site.state import Arrival, ServedSite
from recommender.site import without_www

_CREDENTIALS = ("Cookie", "Authorization")
_CACHE_SECONDS = 30


class LoginCheck:
    def __init__(self, sites: Iterable[ServedSite]) -> None:
        self._hosts = {without_www(served.site.name): served for served in sites}
        self._began = time.monotonic()
        self._accepted: set[bytes] = set()

    async def admits(self, arrival: Arrival, gate: str | None, request: http.Request) -> bool:
        """Whether the request's login opens `gate`, the test page of the snapshot that the answer will come from."""
        if gate is None or gate == "":
            return gate == ""
        served = arrival.served
        # A remote page may ask at another site's host, and that site's login must not be shown to this one.
        if arrival.remote and self._hosts.get(without_www(URL(arrival.request_origin).hostname), served) is not served:
            return False
        credentials = {
            name: "; ".join(values).encode(errors="surrogateescape")
            for name in _CREDENTIALS
            if (values := request.headers.get_all(name))
        }
        if time.monotonic() - self._began > _CACHE_SECONDS:
            self._began, self._accepted = time.monotonic(), set()
        key = hashlib.sha256(repr((served.site.name, gate, credentials)).encode()).digest()
        if credentials and key not in self._accepted and await _can_open(served, gate, credentials):
            self._accepted.add(key)
        return key in self._accepted


async def _can_open(served: ServedSite, page: str, credentials: dict[str, bytes]) -> bool:
    import httpx

    headers = {name.encode(): value for name, value in credentials.items()}
    try:
        async with (
            httpx.AsyncClient(verify=_ssl_context(served.settings.origin_ca), trust_env=False, timeout=5) as client,
            client.stream("GET", served.site.origins[0] + page, headers=headers) as response,
        ):
            return response.status_code == 200
    except httpx.HTTPError:
        return False


@functools.cache
def _ssl_context(origin_ca: str) -> ssl.SSLContext:
    return ssl.create_default_context(cafile=origin_ca or None)
