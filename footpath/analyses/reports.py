"""Finds the report for the result of any analysis."""

import importlib
from typing import TYPE_CHECKING

from recommender.analysis.report import Report

if TYPE_CHECKING:
    from recommender.analysis.clusters import Clustering
    from recommender.analysis.hypotheses import Comparison
    from recommender.analysis.order import Memory
    from recommender.analysis.subgroups import Subgroups
    from recommender.evaluation import Evaluation

type AnalysisResult = Memory | Clustering | Comparison | Subgroups | Evaluation

# By name, so that reporting one analysis does not import the others.
_MODULES = {
    "Memory": "recommender.analysis.order",
    "Clustering": "recommender.analysis.clusters",
    "Comparison": "recommender.analysis.hypotheses",
    "Subgroups": "recommender.analysis.subgroups",
    "Evaluation": "footpath.analyses.accuracy",
}


def report_of(result: AnalysisResult) -> Report:
    """Describe the result of an analysis or an evaluation in words, tables and charts."""
    report: Report = importlib.import_module(_MODULES[type(result).__name__]).report(result)
    return report
