"""The campaign that an address names in its `utm_*` parameters."""

import functools
import re
from typing import NamedTuple
from urllib.parse import unquote_plus

from recommender.dimensions.wording import without_ids
from recommender.urls import UrlRules

_LONGEST = 100
# Matomo's names too. Mail programs often leave `&amp;` in a link, and a hash route has a query of its own.
_TAG = re.compile(r"(?:[?&]|&amp;)((?:utm|mtm|pk)_(campaign|source|medium))=([^&#?]*)", re.I)
_ADVERT = re.compile(r"[?&](gclid|gbraid|wbraid|msclkid)=[^&#]")


class Campaign(NamedTuple):
    campaign: str = ""
    utm_source: str = ""
    utm_medium: str = ""


def campaign_of(url: str, rules: UrlRules) -> Campaign:
    """Read an address that has not been cleaned. A parameter that `drop_parameters` names is not read."""
    tags = {
        part.lower(): _cleaned(value)
        for name, part, value in reversed(_TAG.findall(url))
        if value and name.lower() not in rules.drop_parameters
    }
    if not tags and (advert := _ADVERT.search(url)) and advert[1] not in rules.drop_parameters:
        return Campaign("", "bing" if advert[1] == "msclkid" else "google", "cpc")
    return Campaign(tags.get("campaign", ""), tags.get("source", ""), tags.get("medium", ""))


@functools.lru_cache(1024)
def _cleaned(value: str) -> str:
    # A plus in an address that was not escaped is no space, and what comes before it is a name.
    if "@" in value:
        value = value.replace("+", "%2B")
    return without_ids(unquote_plus(value), _LONGEST)
