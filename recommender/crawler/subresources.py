"""Fetching the scripts and data of a page that is being rendered: read-only, from the site and `render_hosts`."""

import contextlib
import re
import ssl
import time
import zlib
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, NamedTuple

import httpx
from ada_url import URL
from cachetools import TTLCache

from recommender.crawler.responses import NoAnswerError, read_body

if TYPE_CHECKING:
    from playwright.sync_api import Request, Route

MAX_REQUESTS = 300  # of one page. A development server sends each module by itself.
MAX_BYTES = 20 << 20  # likewise
_SECONDS = 5
_MAX_REDIRECTS = 5
_NEEDED = ("script", "xhr", "fetch")
# The one kind of POST that only reads.
_GRAPHQL_QUERY = re.compile(rb'"query"\s*:\s*"(?:\s|\\[nrt])*+(?:query\b|fragment\b|\{)')
_HOP_BY_HOP = ("content-length", "content-encoding", "transfer-encoding", "connection", "host", "accept-encoding")


class _Reply(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes


class SubresourceFetcher:
    def __init__(
        self, origin: str, hosts: Collection[str], is_blocked: Callable[[str], bool], trust: ssl.SSLContext
    ) -> None:
        """`is_blocked` is asked about each address on the site. The `hosts` may have ports."""
        self._origin, self._hosts, self._is_blocked = origin, {host.lower() for host in hosts}, is_blocked
        self._transport = httpx.HTTPTransport(verify=trust, trust_env=False)
        self._scripts = TTLCache[str, _Reply](MAX_BYTES, 600, getsizeof=lambda reply: len(reply.body) + 1000)
        self.refused_hosts: set[str] = set()  # that a page needed

    def close(self) -> None:
        self._transport.close()

    def fetch(self, request: "Request", most: int) -> _Reply | None:
        """Return the response, or None if the request is not allowed. It follows redirects, to check them too."""
        if reply := self._scripts.get(request.url):
            return reply
        url, headers = URL(request.url), request.all_headers()
        for _ in range(_MAX_REDIRECTS + 1):
            if not self._may_request(url):
                return None
            own = headers if url.origin == URL(request.url).origin else {"user-agent": headers.get("user-agent", "")}
            reply = self._fetch(request.method, url.href, own, request.post_data_buffer, most)
            location = reply.headers.get("location")
            if not (300 <= reply.status < 400 and location and URL.can_parse(location, url.href)):
                if request.resource_type == "script" and reply.status == 200:
                    with contextlib.suppress(ValueError):  # too large to keep
                        self._scripts[request.url] = reply
                return reply
            url = URL(location, url.href)
        return None

    def _may_request(self, url: URL) -> bool:
        if url.origin == self._origin:
            return not self._is_blocked(url.pathname + url.search)
        listed = url.protocol in ("http:", "https:") and not self._hosts.isdisjoint({url.host, url.hostname})
        if not listed and len(self.refused_hosts) < 20:
            self.refused_hosts.add(url.host)
        return listed

    def _fetch(self, method: str, url: str, headers: dict[str, str], body: bytes | None, most: int) -> _Reply:
        sent = {name: value for name, value in headers.items() if name not in _HOP_BY_HOP and name[0] != ":"}
        extensions = {"timeout": httpx.Timeout(_SECONDS).as_dict()}
        request = httpx.Request(
            method, url, headers=sent | {"accept-encoding": "gzip"}, content=body, extensions=extensions
        )
        with contextlib.closing(self._transport.handle_request(request)) as response:
            kept = {name: value for name, value in response.headers.items() if name not in _HOP_BY_HOP}
            return _Reply(response.status_code, kept, read_body(response, most, time.monotonic() + _SECONDS))


class PageRequests:
    """The requests of one page."""

    def __init__(self, subresources: SubresourceFetcher, html: bytes, content_type: str) -> None:
        self.sent_to = ""  # the address to which its scripts tried to take the browser
        self.failure = ""
        self._subresources = subresources
        self._page: _Reply | None = _Reply(200, {"content-type": content_type}, html)
        self._requests = self._bytes = 0

    def answer(self, route: "Route") -> None:
        from playwright.sync_api import Error

        with contextlib.suppress(Error):  # the page has been closed meanwhile
            if (reply := self._reply_to(route.request)) is None:
                route.abort()
            else:
                route.fulfill(status=reply.status, headers=reply.headers, body=reply.body)

    def _reply_to(self, request: "Request") -> _Reply | None:
        if request.is_navigation_request():
            if request.frame.parent_frame is None:
                page, self._page = self._page, None
                self.sent_to = "" if page else request.url
                return page or _Reply(204, {}, b"")
            return None
        if request.resource_type == "stylesheet":  # an app may wait for it, and we have no use for it
            return _Reply(200, {"content-type": "text/css"}, b"")
        self._requests += 1
        if request.resource_type not in _NEEDED or not _only_reads(request):
            return None
        if self._requests > MAX_REQUESTS or self._bytes >= MAX_BYTES:
            return None
        try:
            reply = self._subresources.fetch(request, MAX_BYTES - self._bytes)
        except (httpx.HTTPError, httpx.InvalidURL, NoAnswerError, OSError, UnicodeError, zlib.error) as error:
            self.failure = f"{URL(request.url).origin} fails its scripts: {error or type(error).__name__}"
            return None
        if reply is not None:
            self._bytes += len(reply.body)
            if reply.status >= 500 or reply.status == 429:
                self.failure = f"{URL(request.url).origin} answers its scripts with {reply.status}"
        return reply


def _only_reads(request: "Request") -> bool:
    body = request.post_data_buffer or b""
    is_query = request.method == "POST" and bool(_GRAPHQL_QUERY.search(body)) and b"mutation" not in body
    return is_query or request.method in ("GET", "HEAD")
