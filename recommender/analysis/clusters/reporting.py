"""Describes the result of `analyze_clusters` in words, tables and charts."""

from itertools import groupby

from recommender.analysis.clusters.analysis import FAIR, Clustering
from recommender.analysis.clusters.summaries import Mark, Route
from recommender.analysis.formats import counted, share, shortened
from recommender.analysis.naming import AS_GIVEN, Naming, visitors_with
from recommender.analysis.report import Chart, Report, Statistics
from recommender.analysis.tables import Cell, Column, Formatted, Table, columns

_ROWS = 20
_STEPS = 8  # of a path that are spelt out
_MARKS = 3  # of a cluster in the first table


def report(found: Clustering, naming: Naming = AS_GIVEN) -> Report:
    pages = naming.of_unit(found.unit)
    tables = [_groups(found, naming)] if found.clusters else []
    charts = ([_sizes(found, pages)] if found.clusters else []) + ([_choice(found)] if len(found.tried) > 1 else [])
    marks = [_marks(found)] if any(cluster.marks for cluster in found.clusters[:_ROWS]) else []
    notes = [f"From {counted(found.trails, naming.trail)}."]
    if found.alone:
        notes[0] += f" Left out of the groups: {counted(found.alone, naming.trail)} unlike any other."
    statistics = Statistics(_method(found, naming), marks, charts)
    return Report(_finding(found, naming), [*tables, statistics], (), notes, "Path clusters", _advice(found, pages))


def _finding(found: Clustering, naming: Naming) -> str:
    trail = naming.trail
    if found.support == "too_little_data":
        return f"There is too little data to trust any grouping: only {counted(found.trails, trail)}."
    if not found.clusters:
        return f"No two {trail}s are that close{naming.flag(', so try a wider --angle')}."
    largest = found.clusters[0]
    way = _route(largest.typical, naming.of_unit(found.unit), 4, with_links=False)
    example = f"{share(largest.share)} of them, typically goes {way}"
    if found.k == 1:
        return f"The {trail}s form a single group, which, with {example}."
    if found.support == "weak":
        return f"The {trail}s form no clear groups. The largest of {found.k:,} loose ones, with {example}."
    kind = "distinct" if found.support == "clear" else "overlapping"
    return f"The {trail}s fall into {found.k:,} {kind} groups, and the largest, with {example}."


def _advice(found: Clustering, naming: Naming) -> str:
    if not naming.is_site or not found.clusters or found.support == "too_little_data":
        return ""
    states = found.clusters[0].typical.states
    if len(states) < 3 or states[-1] in states[:2]:
        return f"Check that {naming.page(states[-1])}, where that way ends, offers a good next step."
    first, last = naming.page(states[0]), naming.page(states[-1])
    return f"Walk that way yourself. If the pages between only lead on, link to {last} straight from {first}."


def _method(found: Clustering, naming: Naming) -> list[str]:
    method = "k-means" if found.angle is None else f"a threshold angle of {found.angle:g}°"
    weights = "weighted by viewing time" if found.timed else "with no viewing times"
    notes = [
        f"Grouped by {method} on sub-paths of up to {counted(found.hops, 'link')}, {weights}.",
        f"The silhouette is {found.silhouette:.2f}: 1 is perfect separation, and {FAIR} or less is weak.",
    ]
    if found.tried:
        notes[-1] += f" The number of groups was chosen from 2 to {max(found.tried)}{naming.flag('; --k sets it')}."
    return notes


def _route(route: Route, naming: Naming, most: int = _STEPS, *, with_links: bool = True) -> str:
    steps = [naming.label(route.states[0], 48)]
    for before, state, link in zip(route.states, route.states[1:], route.links, strict=False):
        steps.append(naming.label(state, 48) + (f" (by {naming.link(before, link)})" if link and with_links else ""))
    runs = [step if (times := len(list(run))) == 1 else f"{step} ×{times}" for step, run in groupby(steps)]
    return " → ".join(runs if len(runs) <= most else [*runs[: most - 1], "…", runs[-1]])


def _path(route: Route) -> str:
    return " > ".join(route.states)


def _mark(mark: Mark, naming: Naming, unit: str) -> str:
    if mark.route:
        what = _route(mark.route, naming.of_unit(unit))
    else:
        what = visitors_with({str(mark.feature): str(mark.value)}, naming)
    return f"• {what}: {mark.inside:.0%} against {mark.outside:.0%}"


def _groups(found: Clustering, naming: Naming) -> Table:
    rows: list[list[Cell]] = []
    for number, cluster in enumerate(found.clusters[:_ROWS], 1):
        # The clearest way, and then who takes it.
        marks = [
            *cluster.marks[:1],
            *sorted(cluster.marks[1:], key=lambda mark: (bool(mark.route), mark.outside - mark.inside)),
        ][:_MARKS]
        values = "; ".join(_path(mark.route) if mark.route else f"{mark.feature} = {mark.value}" for mark in marks)
        apart = "\n".join(_mark(mark, naming, found.unit) for mark in marks) or "nothing in particular"
        typical = Formatted(_path(cluster.typical), _route(cluster.typical, naming.of_unit(found.unit)))
        rows.append([typical, cluster.size, cluster.share, Formatted(values or None, apart), number])
    title = "Clusters" if len(rows) == found.k else f"The {len(rows)} largest clusters"
    note = (
        f"A cluster is a group of {naming.trail}s that went a similar way. “60% against 5%” means that "
        f"something is true of 60% of its {naming.trail}s, and of 5% of the rest."
    )
    heads = [Column("typical path", "prose"), Column(f"{naming.trail}s", "count"), Column("share", "share")]
    return Table(title, [*heads, Column("what sets it apart", "prose"), Column("cluster", "count")], rows, note)


def _marks(found: Clustering) -> Table:
    rows: list[list[Cell]] = [
        [number, mark.feature or "sub-path", _path(mark.route) if mark.route else mark.value, mark.inside, mark.outside]
        for number, cluster in enumerate(found.clusters[:_ROWS], 1)
        for mark in cluster.marks
    ]
    heads = [Column("cluster", "count"), *columns("prose", "feature", "value"), *columns("share", "inside", "outside")]
    return Table("What sets each cluster apart", heads, rows)


def _sizes(found: Clustering, naming: Naming) -> Chart:
    shown = found.clusters[:_ROWS]
    names = [
        f"{number}. {shortened(_route(route, naming, 3, with_links=False), 44)}"
        for number, cluster in enumerate(shown, 1)
        for route in [next((mark.route for mark in cluster.marks if mark.route), cluster.typical)]
    ]
    data = {
        "type": "bar",
        "orientation": "h",
        "x": [cluster.size for cluster in shown],
        "y": names,
        "hovertext": [_route(cluster.typical, naming) for cluster in shown],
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
    alt = f"Going beyond {counted(found.k, 'cluster')} separates the trails no better, or hardly."
    return Chart("Choosing the number of clusters", alt, {"data": [data], "layout": layout})
