"""Tracking and highlighting parameters, which never select another page."""

import re

TAG = re.compile(
    r"(?:utm|mtm|pk|mc|hsa|gad)_\w+|_g[al]|_+hs\w+|\w*cl[k]?id|[gw]braid|srsltid|mkt_tok|igshid"
    r"|ref|referr?er|source|src|si|cmp|campaign|aff|affiliate|highlight",
    re.I,
)
