"""Finds the order of the trails' Markov chain, or how many past steps matter, after Singer et al. (2014).

`grams` counts the transitions once, `criteria` scores each order, `structure` describes the chain,
`analysis` joins them and `reporting` puts the result into words and charts.
"""

from recommender.analysis.order.analysis import Memory, analyze_order
from recommender.analysis.order.reporting import report

__all__ = ["Memory", "analyze_order", "report"]
