"""The slow tasks. Each gives what its command gives with no flags."""

import contextlib
from collections.abc import Callable, Mapping

import polars as pl
from msgspec.structs import replace

from recommender import evaluation
from recommender.analysis import clusters, hypotheses, order, subgroups, topics
from recommender.analysis.report import Chart, Report, Table
from recommender.analysis.source import Progress, TrailSet
from recommender.analysis.stored import of_views
from recommender.catalog.page import Page
from recommender.errors import FootpathError
from recommender.settings import Settings
from recommender.trails import Trails

type Catalog = Mapping[str, Page]
type Task = Callable[[pl.DataFrame, Catalog, Settings, Progress], Report]


def _trails(views: pl.DataFrame, catalog: Catalog, settings: Settings) -> TrailSet:
    return of_views(Trails.of(views, catalog), settings.path_min_pages)


def _order(views: pl.DataFrame, catalog: Catalog, settings: Settings, progress: Progress) -> Report:
    trails = _trails(views, catalog, settings)
    found = order.analyze_order(trails, progress=progress)
    # A site with only one topic is no error.
    with contextlib.suppress(FootpathError):
        topic_of = topics.by_rules(settings.topics) if settings.topics else topics.by_folder(trails.names)
        found = replace(found, topics=order.analyze_order(topics.of_pages(trails, topic_of), progress=progress))
    return order.report(found)


def _hypotheses(views: pl.DataFrame, catalog: Catalog, settings: Settings, progress: Progress) -> Report:
    stored = Trails.of(views, catalog)
    trails = of_views(stored, settings.path_min_pages)
    site = hypotheses.SiteFacts.of(trails.names, catalog, stored.pages)
    return hypotheses.report(hypotheses.analyze_hypotheses(trails, site=site, progress=progress))


def _subgroups(views: pl.DataFrame, catalog: Catalog, settings: Settings, progress: Progress) -> Report:
    return subgroups.report(subgroups.analyze_subgroups(_trails(views, catalog, settings), progress=progress))


def _clusters(views: pl.DataFrame, catalog: Catalog, settings: Settings, progress: Progress) -> Report:
    trails = _trails(views, catalog, settings).at_least(2)
    return clusters.report(clusters.analyze_clusters(trails, progress=progress))


def _accuracy(views: pl.DataFrame, catalog: Catalog, settings: Settings, progress: Progress) -> Report:
    def tell(stage: str) -> None:
        progress(stage)

    found = evaluation.evaluate(views, catalog, settings, tell)
    lead, methods = found.lead, found.methods
    verdict = "better than" if lead.low > 0 else "worse than" if lead.high < 0 else "not clearly different from"
    rows = [
        [method.name]
        + [
            f"{one.value:.3f} ({one.low:.3f} to {one.high:.3f})"
            for one in (method.hit_at_5, method.mrr_at_20, method.coverage)
        ]
        for method in methods
    ]
    hits = [method.hit_at_5 for method in methods]
    errors = {"array": [hit.high - hit.value for hit in hits], "arrayminus": [hit.value - hit.low for hit in hits]}
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": [method.name for method in methods],
        "x": [hit.value for hit in hits],
        "error_x": {**errors, "color": "#888"},
    }
    layout = {"height": 260, "xaxis": {"tickformat": ".0%"}, "yaxis": {"autorange": "reversed", "ticksuffix": " "}}
    return Report(
        f"The blend has the next page in its top 5 for {hits[0].value:.0%} of steps. "
        f"It is {verdict} the best simpler method, {found.rival}.",
        [Table("Accuracy", ["Method", "hit@5", "MRR@20", "Coverage"], rows, "In brackets are 95% intervals.")],
        [
            Chart(
                "Next page in the top 5",
                "The share of steps for which each method had the next page in its top 5.",
                {"data": [bars], "layout": layout},
            )
        ],
        [
            f"Fitted to {found.training_views:,} older views, then asked {found.questions:,} questions from "
            f"{found.visitors:,} visitors' newer visits."
        ],
    )


TASKS: dict[str, Task] = {
    "order": _order,
    "hypotheses": _hypotheses,
    "subgroups": _subgroups,
    "clusters": _clusters,
    "accuracy": _accuracy,
}
