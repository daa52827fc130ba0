"""An address's tracking tags, and the dimensions that are free text and so masked: campaigns, searches and events."""

import functools
import re
from collections.abc import Container
from typing import NamedTuple
from urllib.parse import unquote_plus

from recommender.masking.text import masked_text
from recommender.urls import MASK, UrlRules, search_words

# Tracking and highlighting parameters, which never select another page.
TAG = re.compile(
    r"(?:utm|mtm|pk|mc|hsa|gad)_\w+|_g[al]|_+hs\w+|\w*cl[k]?id|[gw]braid|srsltid|mkt_tok|igshid"
    r"|ref|referr?er|source|src|si|cmp|campaign|aff|affiliate|highlight",
    re.I,
)
_LONGEST = 100
# Matomo's names too. Mail programs often leave `&amp;` in a link, and a hash route has a query of its own.
_CAMPAIGN_TAG = re.compile(r"(?:[?&]|&amp;)((?:utm|mtm|pk)_(campaign|source|medium))=([^&#?]*)", re.I)
_ADVERT = re.compile(r"(?:[?&]|&amp;)(gclid|gbraid|wbraid|msclkid)=[^&#]")
_LONGEST_EVENT = 64


class Campaign(NamedTuple):
    campaign: str = ""
    utm_source: str = ""
    utm_medium: str = ""


def campaign_of(url: str, rules: UrlRules) -> Campaign:
    """Read an address that has not been cleaned. A parameter that `drop_parameters` names is not read.

    An advert's click id gives the source and the medium where the address names none.
    """
    tags = {
        part.lower(): _cleaned(value, part.lower() == "campaign")
        for name, part, value in reversed(_CAMPAIGN_TAG.findall(url))
        if value and name.lower() not in rules.drop_parameters
    }
    if (advert := _ADVERT.search(url)) and advert[1] not in rules.drop_parameters:
        tags = {"source": "bing" if advert[1] == "msclkid" else "google", "medium": "cpc"} | tags
    return Campaign(tags.get("campaign", ""), tags.get("source", ""), tags.get("medium", ""))


@functools.lru_cache(1024)
def _cleaned(value: str, is_campaign: bool) -> str:
    # A plus that was not escaped is no space in an e-mail address, or before a phone number.
    if "@" in value or re.match(r"\+\d", value):
        value = value.replace("+", "%2B")
    return masked_text(unquote_plus(value), _LONGEST, is_campaign=is_campaign)


def search_of(url: str, keep_words: bool) -> str:
    """Return "" if an address that has not been cleaned is no search. Else return its words, or only a mask."""
    if not (words := search_words(url)):
        return ""
    return masked_text(words, _LONGEST).lower()[:_LONGEST] if keep_words else MASK


def only_looks_like_search(page: str, linked: Container[str]) -> bool:
    """Whether a page such as `/sql/query/joins` is one that the site links to, and so was not searched for."""
    path, _, query = page.partition("?")
    return (page in linked or path in linked) and bool(search_words(path)) and not search_words("?" + query)


@functools.lru_cache(1024)
def event_name(text: str) -> str:
    """Return the name that a site gave to `footpath.track`, as it is stored."""
    return masked_text(text, _LONGEST_EVENT)
