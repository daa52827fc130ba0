"""The campaign that an address names in its `utm_*` parameters."""

import functools
import re
from typing import NamedTuple
from urllib.parse import unquote_plus

from recommender.masking.text import masked_text
from recommender.urls import UrlRules

_LONGEST = 100
# Matomo's names too. Mail programs often leave `&amp;` in a link, and a hash route has a query of its own.
_TAG = re.compile(r"(?:[?&]|&amp;)((?:utm|mtm|pk)_(campaign|source|medium))=([^&#?]*)", re.I)
_ADVERT = re.compile(r"(?:[?&]|&amp;)(gclid|gbraid|wbraid|msclkid)=[^&#]")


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
        for name, part, value in reversed(_TAG.findall(url))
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
