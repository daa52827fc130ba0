"""The families of browser and operating system that a User-Agent names. Versions and rare names are left out."""

import functools
import re
from typing import NamedTuple

import ua_parser

_MAX_LENGTH = 512
# Each of our families, with the names that ua-parser has for it. The first match counts.
_BROWSERS = {
    "In-app": r"Facebook|Instagram|LinkedIn|Pinterest|Snapchat|TikTok|Twitter|LINE|WeChat|Google$|.*WebView",
    "Chrome": r"Chrom|HeadlessChrome",
    "Safari": r"(?:Mobile )?Safari|iOS$",
    "Firefox": r"Firefox|Iceweasel",
    "Edge": r"Edge",
    "Opera": r"Opera",
    "Samsung Internet": r"Samsung Internet",
    "Internet Explorer": r"IE\b",
    "Yandex": r"Yandex",
    "DuckDuckGo": r"DuckDuckGo",
    "Android Browser": r"Android",
}
_SYSTEMS = {
    "Windows": r"Windows(?! Phone| Mobile)",
    "macOS": r"Mac ?OS|macOS",
    "iOS": r"iOS|iPadOS",
    "Android": r"Android",
    "ChromeOS": r"Chrome ?OS",
    "Linux": r".*Linux|.*[Uu]buntu|Debian|Fedora|Red Hat|CentOS|(?:open)?SUSE|Gentoo|Mandriva|Mageia|Slackware",
}
# Umami's and Matomo's.
_NICKNAMES = {
    "crios": "Chrome",
    "fxios": "Firefox",
    "samsung": "Samsung Internet",
    "samsung browser": "Samsung Internet",
}
_NICKNAMES |= {"microsoft edge": "Edge", "internet explorer": "IE", "mac": "macOS", "macintosh": "macOS"}


class Software(NamedTuple):
    browser: str | None = None
    os: str | None = None


def software_of(agent: str) -> Software:
    return _software_of(agent[:_MAX_LENGTH]) if agent.strip("- ") else Software()


@functools.lru_cache(8192)  # a new agent takes half a millisecond
def _software_of(agent: str) -> Software:
    browser, system = ua_parser.parse_user_agent(agent), ua_parser.parse_os(agent)
    return Software(
        _family(browser.family if browser else "", _BROWSERS), _family(system.family if system else "", _SYSTEMS)
    )


def software_named(name: str) -> Software:
    """Return the families of a browser or system that another tool has already named, such as `Firefox 128`."""
    name = _NICKNAMES.get(name.lower(), name)
    return Software(_family(name, _BROWSERS), _family(name, _SYSTEMS))


def _family(name: str, families: dict[str, str]) -> str:
    return next((family for family, names in families.items() if re.match(names, name, re.I)), "Other")
