"""The report of an evaluation: how well the next page is predicted."""

from collections.abc import Iterator
from itertools import chain

from recommender.analysis.naming import AS_GIVEN, Naming
from recommender.analysis.report import Cell, Chart, Column, Formatted, Report, Table, data_columns
from recommender.evaluation import Estimate, Evaluation


def report(found: Evaluation, naming: Naming = AS_GIVEN) -> Report:
    lead, methods = found.lead, found.methods
    verdict = "better than" if lead.low > 0 else "worse than" if lead.high < 0 else "not clearly different from"
    rows = [[one.name, *_cells(one.hit_at_5, one.mrr_at_20, one.coverage)] for one in methods]
    lists = Table(
        "The list that visitors see",
        _columns("List", "Holds the next page", "Holds a page read later"),
        [[one.name, *_cells(one.next_page, one.later_page)] for one in found.lists],
        "Later is two to five new pages on. The list as shown leaves out menus and listings, which need no help.",
    )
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
    note = (
        "In brackets are 95% confidence intervals. "
        f"Coverage is the share of the {found.pages:,} known pages that reach some top 5."
    )
    return Report(
        f"The blend has the next page in its top 5 for {hits[0].value:.0%} of steps. "
        f"It is {verdict} the best simpler method, {found.rival}.",
        [Table("Accuracy", _columns("Method", "hit@5", "MRR@20", "Coverage"), rows, note), lists],
        [
            Chart(
                "Next page in the top 5",
                "The share of steps for which each method had the next page in its top 5.",
                {"data": [bars], "layout": layout},
            )
        ],
        [
            f"Its lead over {found.rival} in MRR@20 is {lead.value:+.3f} ({lead.low:+.3f} to {lead.high:+.3f}).",
            f"Fitted to {found.training_views:,} older views, then asked {found.questions:,} questions from "
            f"{found.visitors:,} visitors' newer visits.",
        ],
        "Accuracy",
    )


def _columns(first: str, *measures: str) -> list[Column]:
    each = ([Column(name, "prose"), *data_columns("number", f"{name} low", f"{name} high")] for name in measures)
    return [Column(first, "prose"), *chain.from_iterable(each)]


def _cells(*estimates: Estimate) -> Iterator[Cell]:
    for one in estimates:
        yield from (Formatted(one.value, f"{one.value:.3f} ({one.low:.3f} to {one.high:.3f})"), one.low, one.high)
