"""Asking a site for a page in a visitor's name, to learn what it shows them."""

import functools
import html
import re
import ssl
from typing import TYPE_CHECKING, NamedTuple, Self

from mitmproxy import http

from proxy.rewriting import charsets, codings
from proxy.site.state import Login, ServedSite

if TYPE_CHECKING:
    import httpx

MAX_BYTES = 2 << 20  # as the crawler reads
CONNECTIONS = 16  # to one site

_OUR_COOKIE = r"footpath(?:_staff|-[0-9a-f]{8})?"
# These open no page, and some change with every view.
_ANALYTICS_COOKIE = r"_ga|_gid|_gat|_fb[pc]|_clck|_clsk|_dd_s|_uet[sv]id|(?:_gat?_|_gcl_|__utm|_pk_|_hj|__hs|ph_phc_).*"
_NOT_SENT = re.compile(rf"{_OUR_COOKIE}|{_ANALYTICS_COOKIE}")
# These would log in the connection, which serves other visitors next.
_OF_CONNECTION = ("ntlm ", "negotiate ")
_WITHIN_WORDS = re.compile(
    r"<(?:/?(?:a|abbr|acronym|b|bdi|big|cite|code|del|dfn|em|font|i|ins|kbd|mark|q|s|samp|small|span|strong|su[bp]"
    r"|tt|u|var|wbr)\b[^<>]*+|!-- ?--)>",
    re.I,
)
_JSON_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nrt]")


class Browser(NamedTuple):
    """A site may tie a session to these, and end it or check the password again when they change."""

    address: str = ""
    headers: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, request: http.Request, address: str) -> Self:
        sent = {name: request.headers.get(name, "") for name in ("User-Agent", "Accept-Language")}
        sent["Accept-Encoding"] = codings.narrow(request.headers.get("accept-encoding", ""))  # as for their own pages
        return cls(address, tuple((name, value) for name, value in sent.items() if value))


def login_sent(request: http.Request) -> Login:
    return sites_own(tuple((name, "; ".join(request.headers.get_all(name))) for name in ("Cookie", "Authorization")))


def sites_own(login: Login) -> Login:
    """Return what may be sent of a login, and can make a difference."""
    found = dict(login)
    cookies = (cookie.strip() for cookie in found.get("Cookie", "").split(";"))
    found["Cookie"] = "; ".join(one for one in cookies if one and not _NOT_SENT.fullmatch(one.partition("=")[0]))
    return tuple((name, text) for name, text in found.items() if text and not text.lower().startswith(_OF_CONNECTION))


def headers_for(served: ServedSite, login: Login, browser: Browser) -> Login:
    """Return all that a check says of the visitor. Those with no login are alike, and so share their checks."""
    if not (login := sites_own(login)):
        return ()
    forwarded = [("X-Forwarded-For", browser.address)] if browser.address and not served.site.is_guest else []
    return (*login, *browser.headers, *forwarded)


class Client:
    """It uses httpx's bare transport, which keeps no cookie, follows no redirect and reads no proxy variable."""

    def __init__(self, served: ServedSite) -> None:
        self._served = served

    @functools.cached_property
    def _transport(self) -> "httpx.AsyncHTTPTransport":
        import httpx

        trust = ssl.create_default_context(cafile=self._served.settings.origin_ca or None)
        limits = httpx.Limits(max_connections=CONNECTIONS, max_keepalive_connections=CONNECTIONS)
        return httpx.AsyncHTTPTransport(verify=trust, trust_env=False, limits=limits)

    async def get(self, address: str, headers: Login) -> str | None:
        """Return a page's HTML, "" if the site answers with anything else, or None if it does not answer."""
        import httpx

        sent = {"User-Agent": "Footpath", "Accept": "text/html,*/*;q=0.8", "Sec-Purpose": "prefetch", **dict(headers)}
        encoded = {name.encode(): value.encode(errors="surrogateescape") for name, value in sent.items()}
        try:
            # The public address, since the server there may be the one that checks logins.
            request = httpx.Request("GET", self._served.site.origins[0] + address, headers=encoded)
            response = await self._transport.handle_async_request(request)
            try:
                body = await _read(response)  # even of a refusal, which keeps the connection
            finally:
                await response.aclose()
        except (httpx.HTTPError, httpx.InvalidURL, OSError):
            return None
        return _decoded(body, response.charset_encoding) if response.status_code == 200 else ""


async def _read(response: "httpx.Response") -> bytes:
    if not (coding := codings.CODINGS.get(response.headers.get("content-encoding", "identity").strip().lower())):
        return b""
    body, decode = bytearray(), coding().decode
    async for chunk in response.aiter_raw():
        try:
            for piece in decode(chunk):
                body += piece
                if len(body) >= MAX_BYTES:
                    return bytes(body[:MAX_BYTES])
        except Exception:  # each decompressor has its own
            return b""
    return bytes(body)


def _decoded(body: bytes, charset: str | None) -> str:
    try:
        return body.decode(charset or (charsets.charset_in(body[: charsets.WINDOW]) or b"utf-8").decode(), "replace")
    except (LookupError, ValueError):
        return body.decode(errors="replace")


def text_of(page: str) -> str:
    """Return each distinct run of characters in some HTML. A card's words may be from attributes or JSON-LD too."""
    runs = {*page.split(), *_WITHIN_WORDS.sub("", page).split()}
    return _JSON_ESCAPE.sub(lambda found: chr(int(found[1] or "20", 16)), html.unescape(" ".join(runs)))
