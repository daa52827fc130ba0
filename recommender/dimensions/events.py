"""The names of the events that a site sends with `footpath.track`."""

import functools

from recommender.dimensions.wording import without_ids

_LONGEST = 64


@functools.lru_cache(1024)
def event_name(text: str) -> str:
    """Return a name as it is stored."""
    return without_ids(text, _LONGEST)
