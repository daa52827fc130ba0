"""The names of the events that a site sends with `footpath.track`."""

import functools

from recommender.masking.text import masked_text

_LONGEST = 64


@functools.lru_cache(1024)
def event_name(text: str) -> str:
    """Return a name as it is stored."""
    return masked_text(text, _LONGEST)
