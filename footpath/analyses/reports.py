"""Finds the report for the result of any analysis."""

import importlib
from typing import TYPE_CHECKING

from recommender.analysis.naming import AS_GIVEN, Naming
from recommender.analysis.report import Report

if TYPE_CHECKING:
    from recommender.analysis.clusters import Clustering
    from recommender.analysis.hypotheses import Comparison
    from recommender.analysis.order import Memory
    from recommender.analysis.subgroups import Subgroups
    from recommender.evaluation import Evaluation

type AnalysisResult = Memory | Clustering | Comparison | Subgroups | Evaluation


def report_of(result: AnalysisResult, naming: Naming = AS_GIVEN) -> Report:
    """Describe the result of an analysis or an evaluation in words, tables and charts.

    With the `naming` of a `StoredSite`, it speaks of visits and calls pages by their titles.
    """
    # By name, so that reporting one analysis does not import the others. Each package has its own `report`.
    home = type(result).__module__
    module = "footpath.analyses.accuracy" if home == "recommender.evaluation" else home.rpartition(".")[0]
    report: Report = importlib.import_module(module).report(result, naming)
    return report
