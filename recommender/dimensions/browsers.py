"""The browser, operating system and language that a request's headers name. Versions and rare names are left out."""

import functools
import re
from typing import NamedTuple

import ua_parser

_LONGEST_AGENT = 512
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
_LONGEST_LANGUAGES = 200
_RANGE = re.compile(r"\s*([a-z]{2,3})(?:[-_][a-z\d]{1,8})*\s*(?:;\s*q\s*=\s*([01](?:\.\d*)?)\s*)?", re.I | re.A)


class Software(NamedTuple):
    browser: str | None = None
    os: str | None = None


def software_of(agent: str) -> Software:
    return _software_of(agent[:_LONGEST_AGENT]) if agent.strip("- ") else Software()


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


def preferred_language(accepted: str) -> str | None:
    """Return the first choice of an `Accept-Language` header, without its region: `en` for `en-GB,de;q=0.5`."""
    return _preferred(accepted[:_LONGEST_LANGUAGES])


@functools.lru_cache(1024)
def _preferred(accepted: str) -> str | None:
    ranges = filter(None, map(_RANGE.fullmatch, accepted.split(",")))
    weighted = [(found[1].lower(), float(found[2] or 1)) for found in ranges]
    language, weight = max(weighted, key=lambda pair: pair[1], default=(None, 0))
    return language if weight else None
