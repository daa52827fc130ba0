"""Finds the kinds of visit that move through the site unlike the rest.

`features.py` turns a table into categories. `search.py` tests their conjunctions (SubTrails), `recurrence.py` drops
those that rest on one burst, and `conditioned.py` asks a sequence model that knows the features (DeepSubTrails).
`analysis.analyze_subgroups` does it all.
"""

from recommender.analysis.subgroups.analysis import Subgroups, analyze_subgroups
from recommender.analysis.subgroups.reporting import report

__all__ = ["Subgroups", "analyze_subgroups", "report"]
