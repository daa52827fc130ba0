"""Checking a site and a store before Footpath is put in front of them.

The checks use the proxy's and the crawler's own code, so that they say what those would do.
"""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    check: str
    level: Literal["ok", "warning", "problem"]  # a problem stops Footpath working
    message: str  # what was found and, unless it is ok, what to change
