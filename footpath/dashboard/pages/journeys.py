"""The Journeys page: flows to and from a page, pattern groups and path clusters."""

from collections import Counter
from typing import Any

import numpy as np

from footpath.dashboard.data import traffic
from footpath.dashboard.data.query import DashboardPage, Query
from footpath.dashboard.data.sampling import sample
from footpath.dashboard.jobs import blocks as jobs
from footpath.dashboard.pages.lookalikes import chosen_page, lookalikes
from recommender.analysis.flow import END, OTHER, Stream, flow, with_ways
from recommender.analysis.formats import counted, share, shortened
from recommender.analysis.report import Block, Chart, Empty, Field, Form, Report
from recommender.analysis.tables import Column, Hyperlink, Table
from recommender.models.patterns import GROUPS

_DEPTH, _WIDTH = 3, 6
_OFFERED = 100
_DIRECTIONS = {"forward": "Where they went next", "backward": "How they got there"}
_PATTERN_VIEWS = 150_000  # patterns are found a step at a time, so beyond this a sample of visitors stands in
_MEANINGS = {
    "path": "Go straight on: A B C D",
    "ring": "Come round to where they began: A B C A",
    "loop": "Circle back to a page on the way: A B C D B",
    "spike": "Go out and retrace their steps: A B C B A",
    "none": "Short visits, or no one habit",
}
_CLUSTERS = "Groups the visits that took similar ways, and shows the typical path of each group."


def answer(query: Query) -> Report:
    if not query.selection.size:
        return query.no_views()
    direction = query.choice("direction", _DIRECTIONS)
    forward = direction == "forward"
    busiest = query.arrivals["url"].head(_OFFERED).to_list()
    # A reload is a view but no arrival.
    url = chosen_page(query) or (busiest or traffic.by_page(query.selection).collect()["url"])[0]
    streams = query.cached(("flow", url, forward), lambda: _streams(query, url, forward))
    fields = [
        Field("url", "Page", url, choices={one: query.title(one) for one in busiest}),
        Field("direction", "Show", direction, "select", _DIRECTIONS),
    ]
    if streams:
        finding = _finding(query, url, streams, forward)
        drawn: list[Block] = [_diagram(query, url, streams, forward), _table(query, streams, direction)]
    else:
        finding = f"No visit came to {url} in these dates."
        drawn = [*lookalikes(query, url, lambda other: query.link("journeys", url=other, direction=direction))]
        drawn = drawn or [Empty("Choose another page, or other dates.")]
    job = jobs.job_of(query, "clusters")
    return Report(
        finding,
        [
            *drawn,
            query.cached("patterns", lambda: _groups(query)),
            *jobs.blocks(query, job, "clusters", "Path clusters", _CLUSTERS),
        ],
        controls=[Form(fields, "Draw")],
        data={"jobs": {"clusters": jobs.as_data(job)}},
        refresh_seconds=jobs.refresh_seconds(job),
    )


def _streams(query: Query, url: str, forward: bool) -> list[Stream]:
    selection, pages = query.selection, list(map(str, range(_DEPTH + 1)))
    # Whole visits, so that one which goes on past the dates does not seem to end.
    ways = with_ways(selection.tables.views.filter("step"), forward=forward, depth=_DEPTH)
    taken = ways.filter(selection.passes, selection.in_dates, page=url).group_by(pages).len("times").collect()
    return flow(taken.with_columns(map(selection.number, pages)), _WIDTH)


def _name(query: Query, page: int, forward: bool) -> str:
    if page == END:
        return "Left the site" if forward else "Arrived at the site"
    return "Other pages" if page == OTHER else query.title(query.history.pages[page])


def _finding(query: Query, url: str, streams: list[Stream], forward: bool) -> str:
    first = {stream.far: stream.times for stream in streams if stream.step == 1}
    total = sum(first.values())
    said = f"Of {counted(total, 'arrival')} at {query.named(url)}, {share(first.get(END, 0) / total)} "
    said += "ended the visit" if forward else "began the visit"
    if (top := next((page for page in first if page >= 0), None)) is None:
        return said + "."
    verb = "went on to" if forward else "came from"
    return f"{said} and {share(first[top] / total)} {verb} {query.named(query.history.pages[top])}."


def _diagram(query: Query, url: str, streams: list[Stream], forward: bool) -> Chart:
    sizes: Counter[tuple[int, int]] = Counter()
    for stream in streams:
        sizes[stream.step, stream.far] += stream.times
    total = sizes[0, streams[0].near] = sum(stream.times for stream in streams if stream.step == 1)
    nodes = sorted(sizes, key=lambda node: (node[0], node[1] == END, node[1] == OTHER, -sizes[node]))
    # Placed by hand, or Plotly would push every end of a visit into the last column.
    room, gap = 0.72, 0.035
    last = max(step for step, _ in nodes)
    across, down, filled = [], [], dict.fromkeys(range(last + 1), 0.02)
    for step, page in nodes:
        height = room * sizes[step, page] / total
        across.append(0.001 + (step if forward else last - step) / (last + 1))
        down.append(filled[step] + height / 2)
        filled[step] += height + gap
    # Streams in the order of their nodes cross least. Plotly's own order ignores nodes that are placed by hand.
    streams = sorted(streams, key=lambda s: (nodes.index((s.step - 1, s.near)), nodes.index((s.step, s.far))))
    near = [nodes.index((stream.step - 1, stream.near)) for stream in streams]
    far = [nodes.index((stream.step, stream.far)) for stream in streams]
    names = [_name(query, page, forward) for _, page in nodes]
    trace: dict[str, Any] = {
        "type": "sankey",
        "arrangement": "fixed",
        "valueformat": ",d",
        "textfont": {"shadow": "none", "size": 12},
        "node": {
            "label": [f"{shortened(name, 28)}  {sizes[node]:,}" for name, node in zip(names, nodes, strict=True)],
            "customdata": names,
            "hovertemplate": "%{customdata}<extra>Times: %{value}</extra>",
            "color": ["#999999" if page < 0 else "#2b8cc4" for _, page in nodes],
            "line": {"width": 0},
            "x": across,
            "y": down,
            "pad": 21,
            "thickness": 12,
        },
        "link": {
            "sort": "input",
            "source": near if forward else far,
            "target": far if forward else near,
            "value": [stream.times for stream in streams],
            "color": ["rgba(153,153,153,.16)" if stream.far < 0 else "rgba(43,140,196,.28)" for stream in streams],
            "hovertemplate": "%{source.customdata} → %{target.customdata}<extra>Times: %{value}</extra>",
        },
    }
    _add_unseen_column(trace, len(nodes) - 1 if forward else 0)
    alt = f"The {_DEPTH} steps {'after' if forward else 'before'} each arrival at {query.named(url)}."
    layout = {"height": 560, "margin": {"t": 12, "b": 12, "l": 4, "r": 4}}
    return Chart(_DIRECTIONS["forward" if forward else "backward"], alt, {"data": [trace], "layout": layout})


def _add_unseen_column(trace: dict[str, Any], after: int) -> None:
    """Add an invisible last column. Plotly puts that column's labels on its left, where they would overlap."""
    node, link, clear = trace["node"], trace["link"], "rgba(0,0,0,0)"
    for name, value in {"source": after, "target": len(node["x"]), "value": 1e-6, "color": clear}.items():
        link[name].append(value)
    for name, value in {"label": "", "customdata": "", "color": clear, "x": 0.999, "y": 0.5}.items():
        node[name].append(value)


def _table(query: Query, streams: list[Stream], direction: str) -> Table:
    forward = direction == "forward"

    def cell(page: int) -> Hyperlink | str:
        if page < 0:
            return _name(query, page, forward)
        url = query.history.pages[page]
        return Hyperlink(url, query.link("journeys", url=url, direction=direction), query.titles.get(url, ""))

    rows = [
        (*(map(cell, (one.near, one.far) if forward else (one.far, one.near))), one.step, one.times) for one in streams
    ]
    columns = [Column("From"), Column("To"), Column("Step", "count"), Column("Visits", "count")]
    first = sum(stream.step == 1 for stream in streams)
    return Table(
        "Steps",
        columns,
        rows,
        "A visit counts each time that it arrives. Choose a page to follow the flow from there.",
        shown=first,
    )


def _groups(query: Query) -> Table:
    (trails, every), everyone = sample(query.selection, _PATTERN_VIEWS, named=False), query.selection.visitors
    groups = trails.groups(query.settings.path_min_pages)
    people = np.bincount(groups, minlength=len(GROUPS)).tolist()
    seen = np.bincount(groups[trails.numbers("person")], minlength=len(GROUPS)).tolist()
    rows = [
        (name.capitalize(), _MEANINGS[name], round(count * everyone / len(groups)), count / len(groups), total / count)
        for name, count, total in zip(GROUPS, people, seen, strict=True)
        if count
    ]
    columns = [Column("Group"), Column("Habit", "prose"), Column("Visitors", "count"), Column("Share", "share")]
    note = "Each visitor is in the group of the pattern that their visits show most often. A letter stands for a page."
    sampled = f" Estimated from one visitor in {every}." if every > 1 else ""
    rows.sort(key=lambda row: (row[0] == "None", -row[2]))
    return Table("Pattern groups", [*columns, Column("Views each", "number")], rows, note + sampled, bars=2)


PAGE = DashboardPage(
    "journeys", "Journeys", "Which ways do people take?", answer, jobs.actions("clusters"), ("url", "direction")
)
