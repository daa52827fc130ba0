"""The language that a browser asks for."""

import functools
import re

_MAX_LENGTH = 200
_RANGE = re.compile(r"\s*([a-z]{2,3})(?:[-_][a-z\d]{1,8})*\s*(?:;\s*q\s*=\s*([01](?:\.\d*)?)\s*)?", re.I | re.A)


def preferred_language(accepted: str) -> str | None:
    """Return the first choice of an `Accept-Language` header, without its region: `en` for `en-GB,de;q=0.5`."""
    return _preferred(accepted[:_MAX_LENGTH])


@functools.lru_cache(1024)
def _preferred(accepted: str) -> str | None:
    ranges = filter(None, map(_RANGE.fullmatch, accepted.split(",")))
    weighted = [(found[1].lower(), float(found[2] or 1)) for found in ranges]
    language, weight = max(weighted, key=lambda pair: pair[1], default=(None, 0))
    return language if weight else None
