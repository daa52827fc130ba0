"""The crawler's requests: to one origin, paced, and bounded in time and bytes.

It uses httpx's bare transport, which has no cookie jar, follows no redirect and reads no proxy variable.
"""

import contextlib
import ipaddress
import re
import socket
import ssl
import threading
import time
import zlib
from dataclasses import dataclass
from importlib.metadata import version
from urllib.parse import unquote

import httpx
from ada_url import URL
from msgspec.structs import replace

from recommender.catalog import actions, reader
from recommender.catalog.page import Refusal
from recommender.catalog.targets import Resolver
from recommender.crawler.rendering import Renderer
from recommender.crawler.responses import NoAnswerError, http_date, read_body
from recommender.crawler.subresources import SubresourceFetcher
from recommender.errors import FootpathError
from recommender.settings import Settings
from recommender.site import Site
from recommender.urls import PathPatterns, is_file

USER_AGENT = f"{reader.ROBOT_NAME}/{version('footpath')} (catalogs this site for its suggestions)"
ROBOTS = "/robots.txt"
MAX_REDIRECTS = 5
MAX_PAUSE_SECONDS = 600
REDIRECTS = (301, 302, 303, 307, 308)
_LINK = re.compile(r"""<([^<>]*+)>(?:"[^"]*+"|[^,"<])*?;\s*+rel\s*+=\s*+("[^"]*+"|[^\s;,]*+)""", re.I)


class StoppedError(Exception):
    """The crawl was told to stop."""


@dataclass
class Answer:
    """An HTTP response."""

    url: str
    status: int
    headers: httpx.Headers
    charset: str | None
    body: bytes = b""

    @property
    def is_html(self) -> bool:
        kind = self.headers.get("content-type", "").partition(";")[0].strip().lower()
        download = self.headers.get("content-disposition", "").lower().startswith("attachment")
        return kind in ("text/html", "application/xhtml+xml") and not download

    @property
    def location(self) -> str | None:
        return self.headers.get("location") if self.status in REDIRECTS else None


class Fetcher:
    def __init__(
        self,
        site: Site,
        settings: Settings,
        stop: threading.Event | None = None,
        seconds: float = 20,
        tls_name: str = "",
        past_front: bool = False,
    ) -> None:
        """With `past_front` it asks the origin itself, as the server at the public address would."""
        self.crawl_delay = 0.0
        self.requests = 0
        self.site = site
        self.renders = settings.crawl_render
        self.exclude = PathPatterns([*settings.exclude, "/_footpath"])
        self.resolver = Resolver(site, settings.url_rules())
        self._interval = 1 / settings.crawl_per_second
        self._login = _login(settings)
        self._stop = stop or threading.Event()
        self._seconds = seconds
        self._tls_name = tls_name  # what the certificate must name, if not the host
        self._settings = settings
        self._server = site.origin if past_front else self.resolver.origin
        scheme, _, host = self.resolver.origin.partition("://")
        self._as_front = {"Host": host, "X-Forwarded-Host": host, "X-Forwarded-Proto": scheme} if past_front else {}
        self._last = self._not_before = float("-inf")
        self._failures = 0
        self._transport = httpx.HTTPTransport(verify=_tls_context(settings, self._server), trust_env=False)
        self._renderer: Renderer | None = None
        self.refused_hosts: set[str] = set()  # that rendered pages asked for, and `render_hosts` does not list

    def close(self) -> None:
        self._transport.close()
        if self._renderer:
            self._renderer.close()

    def rendered(self, answer: Answer, page: str = "") -> Answer:
        """With `crawl_render`, return a page after its scripts have run. If they navigate away, it is a redirect."""
        # Past the front server, the page's own requests would go to an address that may not lead anywhere yet.
        if not self.renders or self._as_front or answer.status != 200 or not re.search(rb"(?i)<script", answer.body):
            return answer
        if self._renderer is None:
            trust = ssl.create_default_context()
            if self._settings.origin_ca:
                trust.load_verify_locations(self._settings.origin_ca)
            fetcher = SubresourceFetcher(self.resolver.origin, self._settings.render_hosts, self._is_blocked, trust)
            self.refused_hosts = fetcher.refused_hosts
            self._renderer = Renderer(fetcher, f"Mozilla/5.0 (compatible) {USER_AGENT}")
        route = "".join(page.partition("#")[1:])
        url, html = self._renderer.render(answer.url + route, answer.body, answer.headers["content-type"])
        asked, reached = (self.resolver.resolve(one) for one in (answer.url + route, url))
        # An app may add its state to the query, or open its first route, and still be this page.
        if not html or not (asked and reached and _path_of(asked.page, route) == _path_of(reached.page, route)):
            return Answer(answer.url, 302, httpx.Headers({"location": url}), None)
        return Answer(answer.url, 200, answer.headers, "utf-8", html.encode(errors="replace")[: reader.MAX_PAGE_BYTES])

    def _is_blocked(self, address: str) -> bool:
        acts = actions.url_acts(address) and not is_file(address)
        return acts or address in self.exclude or self.is_outside(address)

    def is_outside(self, address: str) -> bool:
        """Whether a guest must not ask for an address. Some servers read `..%2F` as a way up."""
        if not self.site.is_guest or address == ROBOTS:
            return False
        path = address.partition("#")[0]
        return not self.site.covers(path) or ".." in re.split(r"[/\\;]", unquote(path.partition("?")[0]))

    def get(
        self, address: str, headers: dict[str, str] | None = None, *, login: bool = True, file_bytes: int = 0
    ) -> Answer:
        """Make one paced request. Only HTML is downloaded, unless `file_bytes` asks for that much of any type."""
        if self.is_outside(address):
            raise NoAnswerError(f"it is {Refusal.OUTSIDE}")
        turn = max(self._last + max(self._interval, self.crawl_delay), self._not_before)
        if self._stop.wait(max(0, turn - time.monotonic())):
            raise StoppedError
        self._last = time.monotonic()
        self.requests += 1
        try:
            answer = self._request(address, {**(self._login if login else {}), **(headers or {})}, file_bytes)
            self._raise_if_temporary(answer)
        except NoAnswerError as error:
            if error.of_site:
                self._failures = min(self._failures + 1, 6)
                self._not_before = max(self._not_before, time.monotonic() + 2**self._failures / 8)
            raise
        self._failures = 0
        if self._stop.is_set():
            raise StoppedError
        return answer

    def follow(
        self, address: str, file_bytes: int = 0, *, anywhere: bool = False, headers: dict[str, str] | None = None
    ) -> Answer:
        """Follow redirects that do not act, while they stay on the site and outside `exclude`.

        With `anywhere` they may leave both, as RFC 9309 asks for robots.txt. Other hosts get no login.
        A guest leaves its folders only for another robots.txt.
        """
        answer = self.get(address, headers, file_bytes=file_bytes)
        for _ in range(MAX_REDIRECTS):
            if not answer.location or not (target := self.resolver.resolve(answer.location, answer.url)):
                break
            url = URL(answer.location, answer.url)
            if (
                self.site.is_guest
                and url.pathname + url.search != ROBOTS
                and (not target.page or self.is_outside(target.address))
            ):
                break
            if anywhere and url.origin != self.resolver.origin and url.protocol in ("http:", "https:"):
                answer = self._get_elsewhere(url, file_bytes)
            elif target.page and not target.acts and (anywhere or target.page not in self.exclude):
                answer = self.get(target.address, headers, file_bytes=file_bytes)
            else:
                break
        return answer

    def _get_elsewhere(self, url: URL, file_bytes: int) -> Answer:
        # A site on the internet must not be able to send the crawler into the network behind it.
        inner = [address for address in _addresses(url.origin) if not address.is_global]
        if inner and (any(one.is_link_local for one in inner) or any(a.is_global for a in _addresses(self._server))):
            raise NoAnswerError(f"it redirects to a private address, {url.origin}")
        settings = replace(self._settings, crawl_headers={}, origin_ca=self._settings.origin_ca if inner else "")
        with contextlib.closing(Fetcher(Site.at(url.origin), settings, self._stop, self._seconds)) as fetcher:
            return fetcher.get(url.pathname + url.search, file_bytes=file_bytes)

    def read(self, answer: Answer) -> reader.Reading:
        """Read an HTML answer, with the charset, language, robots directives and canonical link of its headers."""
        language = answer.headers.get("content-language", "")
        locale, is_guest = self._settings.locale, self.site.is_guest
        reading = reader.read(answer.body, answer.url, self.resolver, answer.charset, language, locale, whole=is_guest)
        reading.directives |= reader.directives(answer.headers.get_list("x-robots-tag"))
        for target, rel in _LINK.findall(answer.headers.get("link", "")):
            if "canonical" in rel.lower().strip('"').split():
                reading.canonical = reading.canonical or self.resolver.resolve(target, answer.url)
        return reading

    def _raise_if_temporary(self, answer: Answer) -> None:
        if answer.status >= 500 or answer.status in (408, 425, 429):
            self._not_before = time.monotonic() + min(_seconds_to_wait(answer.headers), MAX_PAUSE_SECONDS)
            raise NoAnswerError(f"it answers {answer.status}", of_site=answer.status in (429, 502, 503, 504))

    def _request(self, address: str, headers: dict[str, str], file_bytes: int) -> Answer:
        url = self.resolver.origin + address
        accept = "*/*" if file_bytes else "text/html,application/xhtml+xml;q=0.9,*/*;q=0.1"
        sent = httpx.Headers({"user-agent": USER_AGENT, "accept": accept, "accept-encoding": "gzip"})
        sent.update(self._as_front | headers)
        # httpx's timeout is for each read, so a server that sends slowly could hold it for ever.
        deadline = time.monotonic() + self._seconds
        watchdog = threading.Timer(self._seconds, self._transport.close)
        watchdog.daemon = True
        watchdog.start()
        try:
            timeout = httpx.Timeout(self._seconds).as_dict()
            request = httpx.Request(
                "GET",
                self._server + address,
                headers=sent,
                extensions={"timeout": timeout, "sni_hostname": self._tls_name},
            )
            with contextlib.closing(self._transport.handle_request(request)) as response:
                answer = Answer(url, response.status_code, response.headers, response.charset_encoding)
                if answer.status == 200 and (file_bytes or answer.is_html):
                    answer.body = read_body(response, file_bytes or reader.MAX_PAGE_BYTES, deadline)
                elif answer.status == 304:
                    response.read()  # there is no body, and this keeps the connection
                return answer
        except (httpx.HTTPError, httpx.InvalidURL, OSError, zlib.error) as error:
            reason = "it took too long" if time.monotonic() >= deadline else str(error) or type(error).__name__
            down = isinstance(error, httpx.ConnectError | httpx.TimeoutException)
            raise NoAnswerError(reason, of_site=down) from None
        finally:
            watchdog.cancel()


def _path_of(page: str, route: str) -> str:
    return page if route else re.split("[?#]", page)[0]


def _seconds_to_wait(headers: httpx.Headers) -> float:
    """Read Retry-After, a number or a date. A date is by the site's own clock."""
    if (wait := headers.get("retry-after", ""))[:9].isdecimal():
        return int(wait[:9])
    until = http_date(wait)
    return until and until - (http_date(headers.get("date", "")) or time.time())


def _addresses(origin: str) -> list[ipaddress.IPv4Address | ipaddress.IPv6Address]:
    try:
        found = socket.getaddrinfo(URL(origin).hostname.strip("[]"), None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise NoAnswerError(f"{origin} is not found: {error}") from None
    return [ipaddress.ip_address(address[0]) for *_, address in found]


def _tls_context(settings: Settings, origin: str) -> ssl.SSLContext:
    if not origin.startswith("https:"):
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # never used, and loading the system's store takes a while
    try:
        return ssl.create_default_context(cafile=settings.origin_ca or None)
    except OSError as error:
        raise FootpathError(f"Cannot read origin_ca, {settings.origin_ca} ({error}). Name a PEM file.") from None


def _login(settings: Settings) -> dict[str, str]:
    login = {name.strip(): value.strip() for name, value in settings.crawl_headers.items()}
    for name, value in login.items():
        # httpx would quote the value, a secret, in its error message.
        if not (name + value).isascii() or not (name + value).isprintable() or not name.replace("-", "").isalnum():
            raise FootpathError(f"crawl_headers has a header, {name!r}, that cannot be sent. Use one line of ASCII.")
    return login
