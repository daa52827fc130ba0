"""Classifying a request as a page navigation or as a script's fetch, whose response must not be rewritten."""

import re
from typing import NamedTuple

from mitmproxy.http import Headers

_SCRIPTED = frozenset({b"hx-request", b"x-requested-with", b"x-turbo-request-id", b"turbo-frame", b"x-pjax"})
# What every browser accepts when it navigates. Turbo names the first two types as well, but not */*.
_NAVIGATION_ACCEPT = re.compile(r"text/html, ?application/xhtml\+xml,.*\*/\*")
_BY_MODE = ("Sec-Fetch-Mode",)
_BY_ACCEPT = ("Sec-Fetch-Mode", "Accept")


class Purpose(NamedTuple):
    is_page: bool
    vary_on: tuple[str, ...]  # for Vary
    is_browser: bool = True


def purpose_of(headers: Headers) -> Purpose:
    mode = headers.get("sec-fetch-mode")
    if mode == "navigate" or (mode == "no-cors" and headers.get("sec-purpose", "").startswith("prefetch")):
        return Purpose(True, _BY_MODE)
    # A service worker looks its stored pages up by Vary, so Accept is named only where it is needed.
    if mode not in (None, "same-origin"):
        return Purpose(False, _BY_MODE)
    # A navigation that a service worker passes on may be `same-origin`. Over plain HTTP, no request has a mode.
    if any(name.lower() in _SCRIPTED for name, _ in headers.fields):
        return Purpose(False, _BY_ACCEPT)
    if _NAVIGATION_ACCEPT.match(headers.get("accept", "")):
        return Purpose(True, _BY_ACCEPT)
    if destination := headers.get("sec-fetch-dest"):
        return Purpose(destination == "document", _BY_ACCEPT)
    # Other clients, such as curl or a robot, get the page as visitors do.
    is_browser = headers.get("user-agent", "").startswith("Mozilla/")
    is_script = mode or (is_browser and ("accept-language" in headers or "referer" in headers))
    return Purpose(not is_script, _BY_ACCEPT, is_browser)
