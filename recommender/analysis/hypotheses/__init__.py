"""Compares hypotheses about how visitors choose the next page.

A hypothesis maps histories to beliefs (`hypothesis.py`). It is scored in three ways: by the likelihood of the real
steps and by Bayesian evidence (`scoring.py`), and by the loss that a sequence model of the real trails gives to
walks drawn from it. `analysis.analyze_hypotheses` does all three.
"""

from recommender.analysis.hypotheses.analysis import Comparison, analyze_hypotheses
from recommender.analysis.hypotheses.hypothesis import Function, Groups, Hypothesis, Matrix, Mixed
from recommender.analysis.hypotheses.ready_made import SiteFacts
from recommender.analysis.hypotheses.reporting import report

__all__ = [
    "Comparison",
    "Function",
    "Groups",
    "Hypothesis",
    "Matrix",
    "Mixed",
    "SiteFacts",
    "analyze_hypotheses",
    "report",
]
