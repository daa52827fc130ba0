"""Reads Matomo's log of visits, which has a visit to a row and its actions side by side."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from recommender.files.tables import plain

_COLUMN = re.compile(r"actionDetails_(?P<number>\d+)_(?P<name>url|type|timestamp)")
# Without punctuation: as its API names the columns, or as its pages do, which is `url (actionDetails 0)`.
_SPELLINGS = re.compile(r"actiondetails(\d+)(url|type|timestamp)|(url|type|timestamp)actiondetails(\d+)")
_OF_THE_VISIT = "idVisit visitorId deviceType browserName operatingSystemName languageCode countryCode".split()
# Matomo takes a campaign's tags out of the URL. Only a plug-in keeps its source and medium.
_OF_THE_ENTRY = "referrerUrl referrerType referrerName campaignName campaignSource campaignMedium".split()
_ZONE_STEP = 15 * 60


def columns_among(names: Iterable[str]) -> dict[str, str]:
    """Return the columns that `actions` reads, with its names for them. There are none in another table."""
    spelt = {name: plain(name) for name in names}
    own = {
        name: f"actionDetails_{found[1] or found[4]}_{found[2] or found[3]}"
        for name, letters in spelt.items()
        if (found := _SPELLINGS.fullmatch(letters))
    }
    others = {name.lower(): name for name in (*_OF_THE_VISIT, *_OF_THE_ENTRY, "firstActionTimestamp")}
    return own and own | {name: others[letters] for name, letters in spelt.items() if letters in others}


def actions(visit: dict[str, Any]) -> list[dict[str, Any]]:
    """Return a record for each of a visit's actions."""
    numbered: dict[int, dict[str, Any]] = defaultdict(dict)
    for name, value in visit.items():
        if value and (found := _COLUMN.fullmatch(name)):
            numbered[int(found["number"][:9])][found["name"]] = value
    listed = visit.get("actionDetails")
    details = listed if isinstance(listed, list) else [numbered[number] for number in sorted(numbered)]
    details = [action for action in details if isinstance(action, dict)]
    times = [_seconds(action.get("timestamp")) for action in details]
    # An action's timestamp is shifted into the site's time zone. The visit's is not.
    began, first = _seconds(visit.get("firstActionTimestamp")), min(filter(None, times), default=None)
    shift = round((began - first) / _ZONE_STEP) * _ZONE_STEP if began and first else 0
    shared = {name: visit.get(name) for name in _OF_THE_VISIT}
    records = [
        shared | {"type": str(one.get("type", "action")).lower(), "url": one.get("url")}
        | {"actionTime": time and time + shift} | dict.fromkeys(_OF_THE_ENTRY)
        for one, time in zip(details, times, strict=True)
    ]  # fmt: skip
    if entry := next((record for record in records if record["type"] == "action"), None):
        entry |= {name: visit.get(name) for name in _OF_THE_ENTRY}
    return records


def _seconds(value: object) -> int | None:
    return int(found[1]) if (found := re.fullmatch(r"([0-9]{9,10})(?:000)?(?:\.0*)?", str(value))) else None
