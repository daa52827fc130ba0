"""Footpath's Python API, which docs/python.md describes. Each name is imported when it is first used.

The packages below this one are the operator's side: the commands, the supervisor and the dashboard.
"""

import ast
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from footpath.analyses.reports import report_of as report_of
    from footpath.analyses.sources import StoredSite as StoredSite
    from footpath.analyses.sources import read_site as read_site
    from recommender.analysis import topics as topics
    from recommender.analysis.clusters import Clustering as Clustering
    from recommender.analysis.clusters import analyze_clusters as analyze_clusters
    from recommender.analysis.hypotheses import Comparison as Comparison
    from recommender.analysis.hypotheses import Function as Function
    from recommender.analysis.hypotheses import Groups as Groups
    from recommender.analysis.hypotheses import Hypothesis as Hypothesis
    from recommender.analysis.hypotheses import Matrix as Matrix
    from recommender.analysis.hypotheses import Mixed as Mixed
    from recommender.analysis.hypotheses import analyze_hypotheses as analyze_hypotheses
    from recommender.analysis.hypotheses.files import read_weights as read_weights
    from recommender.analysis.order import Memory as Memory
    from recommender.analysis.order import analyze_order as analyze_order
    from recommender.analysis.page import html as html
    from recommender.analysis.report import Report as Report
    from recommender.analysis.source import TrailSet as TrailSet
    from recommender.analysis.subgroups import Subgroups as Subgroups
    from recommender.analysis.subgroups import analyze_subgroups as analyze_subgroups
    from recommender.analysis.topics_file import read_topics as read_topics
    from recommender.analysis.trails_file import read_trails as read_trails
    from recommender.errors import FootpathError as FootpathError
    from recommender.evaluation import Evaluation as Evaluation
    from recommender.evaluation import evaluate as evaluate
    from recommender.settings import Settings as Settings

    __version__: str
else:
    # Hidden from type checkers, which would otherwise accept any misspelt name.
    _IMPORTS = (node for node in ast.walk(ast.parse(Path(__file__).read_bytes())) if isinstance(node, ast.ImportFrom))
    _HOMES = {alias.name: node.module for node in _IMPORTS for alias in node.names if alias.asname}  # those above
    __all__ = sorted([*_HOMES, "__version__"])

    def __getattr__(name: str) -> object:
        if name == "__version__":
            from importlib.metadata import version

            return version("footpath")
        if name not in _HOMES:
            raise AttributeError(f"module 'footpath' has no attribute {name!r}")
        return getattr(__import__(_HOMES[name], fromlist=[name]), name)

    def __dir__() -> list[str]:
        return __all__
