"""Describes the result of `analyze_clusters` in words, tables and charts."""

from itertools import groupby

from recommender.analysis.clusters.analysis import FAIR, Clustering
from recommender.analysis.clusters.portraits import Mark, Route
from recommender.analysis.report import Chart, Report, Table, columns, counted, shortened

_ROWS = 20
_STEPS = 8  # of a path that are spelt out


def report(found: Clustering) -> Report:
    shown = found.clusters[:_ROWS]
    rows = [
        [
            str(number),
            f"{cluster.size:,}",
            f"{cluster.share:.0%}",
            _route(cluster.typical),
            "\n".join(map(_mark, cluster.marks)) or "nothing in particular",
        ]
        for number, cluster in enumerate(shown, 1)
    ]
    title = "Clusters" if len(shown) == found.k else f"The {len(shown)} largest clusters"
    note = "In brackets: the share of the cluster's trails that have it, against the share of the other trails."
    heads = columns("number", "", "trails", "share") + columns("prose", "typical path", "what sets it apart")
    tables = [Table(title, heads, rows, note)] if rows else []
    charts = ([_sizes(found)] if shown else []) + ([_choice(found)] if len(found.tried) > 1 else [])
    return Report(_finding(found), tables, charts, _notes(found), "Path clusters")


def _finding(found: Clustering) -> str:
    if found.support == "too_little_data":
        return f"There is too little data to trust any grouping: only {counted(found.trails, 'trail')}."
    if not found.clusters:
        return "No two trails are that close, so try a wider --angle."
    largest = found.clusters[0]
    example = f"{largest.share:.0%} of them, typically goes {_route(largest.typical, 4)}"
    if found.k == 1:
        return f"The trails form a single group, which, with {example}."
    if found.support == "weak":
        return f"The trails form no clear groups; of {found.k:,} loose ones the largest, with {example}."
    kind = "distinct" if found.support == "clear" else "overlapping"
    return f"The trails fall into {found.k:,} {kind} groups, and the largest, with {example}."


def _notes(found: Clustering) -> list[str]:
    method = "k-means" if found.angle is None else f"a threshold angle of {found.angle:g}°"
    weights = "weighted by viewing time" if found.timed else "with no viewing times"
    notes = [
        f"{counted(found.trails, 'trail')}, grouped by {method} on sub-paths of up to {counted(found.hops, 'link')}, "
        f"{weights}.",
        f"The silhouette is {found.silhouette:.2f}: 1 is perfect separation, and {FAIR} or less is weak.",
    ]
    if found.tried:
        notes[-1] += f" The number of groups was chosen from 2 to {max(found.tried)}; --k sets it."
    if found.alone:
        notes.append(f"Like no other, and in no group: {counted(found.alone, 'trail')}.")
    return notes


def _route(route: Route, most: int = _STEPS) -> str:
    steps = [
        shortened(state, 48) + (f" [link {link}]" if link else "")
        for state, link in zip(route.states, [None, *route.links], strict=True)
    ]
    runs = [step if (times := len(list(run))) == 1 else f"{step} ×{times}" for step, run in groupby(steps)]
    return " → ".join(runs if len(runs) <= most else [*runs[: most - 1], "…", runs[-1]])


def _mark(mark: Mark) -> str:
    what = _route(mark.route) if mark.route else f"{mark.feature} is {mark.value}"
    return f"{what} ({mark.inside:.0%} against {mark.outside:.0%})"


def _sizes(found: Clustering) -> Chart:
    shown = found.clusters[:_ROWS]
    names = [
        f"{number}. {shortened(_route(route, 3), 44)}"
        for number, cluster in enumerate(shown, 1)
        for route in [next((mark.route for mark in cluster.marks if mark.route), cluster.typical)]
    ]
    data = {
        "type": "bar",
        "orientation": "h",
        "x": [cluster.size for cluster in shown],
        "y": names,
        "hovertext": [_route(cluster.typical) for cluster in shown],
        "hoverinfo": "x+text",
    }
    layout = {
        "height": 110 + 26 * len(shown),
        "xaxis": {"title": {"text": "trails"}},
        "yaxis": {"type": "category", "autorange": "reversed", "ticksuffix": " "},
    }
    alt = f"Each is named by what most sets it apart. Sizes run from {shown[0].size:,} down to {shown[-1].size:,}."
    return Chart("The size of each cluster", alt, {"data": [data], "layout": layout})


def _choice(found: Clustering) -> Chart:
    data = {"type": "scatter", "mode": "lines+markers", "x": list(found.tried), "y": list(found.tried.values())}
    layout = {
        "xaxis": {"title": {"text": "number of clusters"}, "dtick": 1},
        "yaxis": {"title": {"text": "silhouette"}, "rangemode": "tozero"},
    }
    alt = f"More than {counted(found.k, 'cluster')} separate the trails no better, or hardly."
    return Chart("Choosing the number of clusters", alt, {"data": [data], "layout": layout})
