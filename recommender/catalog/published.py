"""The publication date that a page's markup gives."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

from bs4 import Tag

_META_NAMES = ("article:published_time", "og:article:published_time", "dcterms.issued", "dc.date.issued")
_IN_JSON_LD = re.compile(rb'"datePublished"\s*:\s*"([^"]{8,40})"')


def published(tags: Iterable[Tag], body: bytes) -> float:
    """In seconds since 1970, or 0. A page with several dates lists other pages, and has none of its own."""
    stated = []
    for tag in tags:
        if tag.name == "meta" and str(tag.get("property") or tag.get("name")).lower() in _META_NAMES:
            if seconds := _seconds(str(tag.get("content"))):
                return seconds
        elif tag.get("itemprop") == "datePublished" or tag.has_attr("pubdate") or "dt-published" in _classes(tag):
            stated.append(str(tag.get("datetime") or tag.get("content")))
    in_json = [found.decode("latin-1") for found in _IN_JSON_LD.findall(body)]
    dates = set(map(_seconds, in_json or stated)) - {0}
    return dates.pop() if len(dates) == 1 else 0


def _classes(tag: Tag) -> list[str]:
    return str(tag.get("class", "")).split()


def _seconds(text: str) -> float:
    try:
        moment = datetime.fromisoformat(text.strip())
        return max(0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
    except (ValueError, OverflowError):
        return 0
