"""ETags and conditional requests, such that a browser is never told to keep a copy that has no working tracker.

A rewritten page has a weak ETag of ours. Its last letter says how the origin is asked whether the page has changed:
`s` and `w` by its own strong or weak ETag, `d` by the date, and `n` not at all.
"""

import re
from dataclasses import dataclass
from zlib import crc32

from mitmproxy.http import Headers

_ETAG = re.compile(r'(W/)?"([^"]*)"')
_OURS = re.compile(r'W/"([^"]*)-fp([swdn])"')


def mark(headers: Headers, nonce: str | None) -> None:
    """Give a rewritten page our ETag. `nonce` is the tracker's: "" if it needs none, None if it is blocked."""
    if found := _ETAG.fullmatch(headers.get("etag", "")):
        text, kind = found[2], "w" if found[1] else "s"
    elif modified := headers.get("last-modified"):
        text, kind = _digest(modified), "d"
    else:
        return
    if nonce != "":  # these bytes suit only this policy, and a 304 could bring another
        text, kind = f"{text}-{_digest(nonce or '')}", "n"
    headers["ETag"] = f'W/"{text}-fp{kind}"'


@dataclass
class CachedCopy:
    """What a conditional request says of the copy that its sender has."""

    tags: str
    since: str
    tag: str | None = None  # ours, if the origin is being asked about that copy
    withheld: bool = False  # whether the origin was asked with no conditions

    def translate(self, headers: Headers, *, wants_page: bool, runs_scripts: bool) -> None:
        """Translate the request's conditions for the origin, or remove them if a 304 could confirm a wrong copy."""
        ours = _OURS.search(self.tags)
        if not ours and not (wants_page and runs_scripts):
            return
        for name in ("if-none-match", "if-modified-since"):
            headers.pop(name, None)
        if not ours:
            self.withheld = True
        elif wants_page and ours[2] in "sw":
            self.tag = ours[0]
            headers["If-None-Match"] = f'{"W/" if ours[2] == "w" else ""}"{ours[1]}"'
        elif wants_page and ours[2] == "d" and ours[1] == _digest(self.since):
            self.tag = ours[0]
        if self.tag and self.since:
            headers["If-Modified-Since"] = self.since

    def confirm(self, headers: Headers, nonce: str | None) -> None:
        """Give the origin's 304 our ETag. If it brings a policy that the copy does not meet, expire the copy."""
        assert self.tag
        headers["ETag"] = self.tag
        if nonce != "":
            headers["Cache-Control"] = "no-store"

    def is_current(self, headers: Headers) -> bool:
        """Whether the origin would have answered 304 to the withheld conditions (RFC 9110, section 13.2.2)."""
        if not self.withheld:
            return False
        if self.tags == "*":
            return True
        if self.tags:
            found = _ETAG.fullmatch(headers.get("etag", ""))
            return found is not None and found[2] in [text for _, text in _ETAG.findall(self.tags)]
        return bool(headers.get("last-modified") == self.since)


def cached_copy(headers: Headers) -> CachedCopy | None:
    tags, since = headers.get("if-none-match", ""), headers.get("if-modified-since", "")
    return CachedCopy(tags, since) if tags or since else None


def _digest(text: str) -> str:
    return f"{crc32(text.encode(errors='surrogateescape')):08x}"
