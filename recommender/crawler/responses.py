"""Reading a response: its body within limits of size and time, and what its headers say about caching."""

import time
import zlib
from email.utils import mktime_tz, parsedate_tz

import httpx


class NoAnswerError(Exception):
    """A temporary failure, such as a timeout or a 503, which says nothing about whether the page is public."""

    def __init__(self, message: str, *, of_site: bool = False) -> None:
        super().__init__(message)
        self.of_site = of_site  # other pages are likely to fail too

    def advice(self, address: str) -> str:
        """Return one line for the operator: what went wrong, and how to fix it."""
        if "CERTIFICATE_VERIFY_FAILED" in str(self):
            return f"{address} has an untrusted certificate ({self}). Name its authority's PEM file in origin_ca."
        return f"{address} cannot be read ({self}). Check the address, and that the site is up."


def read_body(response: httpx.Response, most: int, deadline: float) -> bytes:
    """Read the first `most` bytes of a body, decompressed. httpx's own decoder has no limit."""
    coding = response.headers.get("content-encoding", "").strip().lower()
    if coding in ("br", "zstd"):
        raise NoAnswerError(f"it ignores Accept-Encoding and answers in {coding}")
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32) if coding in ("gzip", "x-gzip", "deflate") else None
    body = bytearray()
    for chunk in response.iter_raw():
        if time.monotonic() > deadline:
            raise TimeoutError
        body += inflater.decompress(chunk, most - len(body)) if inflater else chunk
        if len(body) >= most or (inflater and inflater.unused_data):
            break
    return bytes(body[:most])


def conditions(etag: str, modified: str) -> dict[str, str]:
    """Return the headers of a conditional request, from the validators of the last response."""
    headers = {"if-none-match": etag, "if-modified-since": modified}
    return {name: value for name, value in headers.items() if value and value.isascii()}


def is_cacheable(headers: httpx.Headers, now: float) -> bool:
    """Whether a browser may reuse the response, by RFC 9111. One that sets or varies by a cookie counts as personal."""
    parts = (part.partition("=") for part in headers.get("cache-control", headers.get("pragma", "")).lower().split(","))
    control = {name.strip(): value.strip(' "') for name, _, value in parts}
    varies = {name.strip() for name in headers.get("vary", "").lower().split(",")}
    if "set-cookie" in headers or control.keys() & {"no-store", "no-cache", "private"} or varies & {"*", "cookie"}:
        return False
    if (age := control.get("max-age")) is not None:
        return age.isascii() and age.isdecimal() and bool(age.strip("0"))
    if "expires" in headers:
        return http_date(headers["expires"]) > (http_date(headers.get("date", "")) or now)
    return "public" in control or "last-modified" in headers


def http_date(text: str) -> float:
    """Parse an HTTP date to seconds since 1970, or 0 if it is invalid."""
    try:
        parts = parsedate_tz(text)
        return mktime_tz(parts) if parts else 0
    except (ValueError, OverflowError):
        return 0
