"""Classifies a User-Agent: robot or browser, and the kind of device."""

import functools
import json
import re
from importlib.metadata import distribution
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

_TABLET = re.compile(r"iPad|Tablet|Android(?!.*Mobile)")
_PHONE = re.compile(r"Mobi|iPhone")
_MAX_LENGTH = 512

# Both `re` and Polars read these patterns, so they have no look-around.
# What robots that no list knows say of themselves. Only they give a contact address. Cubot makes phones.
_SELF_DECLARED = (
    r"https?://|\w@\w+\.[a-z]|[a-z]Bot\b|(?i:\bbot\b|bot/|crawler|spider|scraper|fetcher|validator|scanner|uptime"
    r"|[-\s]probe\b|health[-_ ]?check|link[-_ ]?check|monitor|synthetic|exporter)"
)
# Apps whose robots are listed under the same name that their built-in browsers add to a phone's usual agent.
_IN_APP = (
    r"^Mozilla/5\.0 \((?:iPhone|iPad|Linux; (?:U; )?Android)[^@]*"
    r"(?:FBA[NV]/|FB_IAB|MetaIAB|Instagram|Pinterest(?:/iOS|/Android| for)|Snapchat/|LinkedInApp|WhatsApp/|Viber/|Line/"
    r"|Twitter(?:Android| for)|MicroMessenger|Telegram-|musical_ly|GSA/|YandexSearch|baiduboxapp|NAVER\(inapp|Slack/)"
)
_TOOLS = "PowerShell/|WinHttp"  # which begin as browsers do
_BROWSER = (
    r"Mozilla/|Opera|(?i:browser|\bwap\b|MIDP|UCWEB|Lynx|^E?Links|w3m|Dillo|NetSurf|Midori|Konqueror|Mosaic|Emacs)"
    r"|WebKit|Gecko|Firefox|Chrome|Safari|Instagram|FBAN/|MAUI"
)
_BARE = r"(?i)^Mozilla/[0-9.]+(?: \((?:compatible;? ?)?\))?$"  # what every browser begins with, and no more


@functools.cache
def _listed() -> list[tuple[str, bool]]:
    """Return the pattern of each known robot, and whether it is only a tool that a person may be using."""
    # Importing the package would read its list in the locale's encoding, which fails in an ASCII one.
    listed = distribution("crawler-user-agents").locate_file("crawleruseragents/crawler-user-agents.json")
    return [
        (robot["pattern"], robot["tags"] == ["http-library"] or robot["pattern"] == "HeadlessChrome")
        for robot in json.loads(listed.read_bytes())
    ]


@functools.cache
def _robots() -> list[re.Pattern[str]]:
    return [re.compile(pattern) for pattern, is_tool in _listed() if not is_tool]


def is_robot(agent: str) -> bool:
    """Whether the sender of a report is a robot. HTTP libraries and headless browsers count as people here."""
    return _is_robot(agent[:_MAX_LENGTH])


@functools.lru_cache(8192)
def _is_robot(agent: str) -> bool:
    if re.search(_SELF_DECLARED, agent):
        return True
    return not re.search(_IN_APP, agent) and any(pattern.search(agent) for pattern in _robots())


def robots_among(agents: "pl.Series") -> "pl.Series":
    """Tell for each agent in a log whether it is a robot, an HTTP library or a headless browser."""
    matches = agents.str.head(_MAX_LENGTH).str.contains
    return matches(f"{_SELF_DECLARED}|{_TOOLS}") | (
        matches("|".join(f"(?:{pattern})" for pattern, _ in _listed())) & ~matches(_IN_APP)
    )


def browsers_among(agents: "pl.Series") -> "pl.Series":
    """Tell for each agent whether it names a browser, as a bare `node` or `Mozilla/5.0` does not."""
    return agents.str.head(_MAX_LENGTH).str.contains(_BROWSER) & ~agents.str.contains(_BARE)


def device_of(agent: str) -> str:
    agent = agent[:_MAX_LENGTH]
    return "tablet" if _TABLET.search(agent) else "phone" if _PHONE.search(agent) else "desktop"
