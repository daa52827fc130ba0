"""Whether a page's own headers let a browser keep a copy and show it later, as a prefetch does."""

from email.utils import mktime_tz, parsedate_tz

import httpx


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
