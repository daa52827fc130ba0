"""Describes the result of `analyze_order` in words, tables and charts."""

from typing import Any

from recommender.analysis.formats import counted, share
from recommender.analysis.naming import AS_GIVEN, Naming
from recommender.analysis.order.analysis import Memory
from recommender.analysis.order.structure import TransitionGraph
from recommender.analysis.report import PALETTE, SCALE, Chart, Report, Statistics
from recommender.analysis.tables import Cell, Column, Formatted, Table, columns

_LEAST_FOR_A_SHARE = 20  # steps


def report(memory: Memory, naming: Naming = AS_GIVEN) -> Report:
    levels = [memory] if memory.topics is None else [memory, memory.topics]
    verdict = "; ".join(map(_verdict, levels))
    sentences = [f"{verdict[0].upper()}{verdict[1:]}."]
    example, advice = _example(memory, naming.of_unit(memory.unit))
    # A file of trails is studied for the verdict, and a site for what its visitors do.
    sentences.insert(0 if naming.is_site else 1, example)
    finding, *notes = filter(None, sentences)
    notes.append(f"From {counted(memory.trails, naming.trail)} with {counted(memory.steps, 'step')}.")
    if naming.is_site and memory.topics:
        notes[-1] += " A topic is a group of pages, such as those in one folder of the site."
    charts = [_criteria(level) for level in levels]
    for level in reversed(levels):
        named = naming.of_unit(level.unit)
        charts += [_heat_map(level, named), _graph(level.graph, level.unit, named), *_staying(level, named)]
    statistics = Statistics(
        [_choices(level, naming) for level in levels],
        [table for level in levels for table in (_scores(level), _ratios(level))],
        charts,
    )
    tables = _steps(memory, naming.of_unit(memory.unit))
    return Report(finding, [*tables, statistics], (), notes, "Memory in the trails", advice * naming.is_site)


def _example(memory: Memory, naming: Naming) -> tuple[str, str]:
    """Return the clearest step in words, and what to do about it."""
    if memory.turns:
        turn = memory.turns[0]
        earlier, source, target = map(naming.page, (turn.earlier, turn.source, turn.target))
        return (
            f"Visitors who come to {source} from {earlier} go on to {target} more often than others there: "
            f"{share(turn.share)} against {share(turn.share_elsewhere)}.",
            f"If they only pass through, link to {target} straight from {earlier}.",
        )
    if not memory.common_steps or memory.common_steps[0].count < _LEAST_FOR_A_SHARE:
        return "", "Come back with more visits, or choose longer dates."
    step = memory.common_steps[0]
    source, target = map(naming.page, (step.source, step.target))
    return (
        f"The commonest step is from {source} to {target}: {share(step.share)} of those there take it.",
        "No step clearly depends on the one before, so improve one page at a time. Begin with the steps below, and "
        "make their links easy to see.",
    )


def _steps(memory: Memory, naming: Naming) -> list[Table]:
    turns = Table(
        "Where the way in matters",
        [
            *columns("text", "at", "coming from", "they go on to"),
            *columns("share", "share", "of others"),
            Column("times", "count"),
        ],
        [
            [*map(naming.cell, (turn.source, turn.earlier, turn.target)), turn.share, turn.share_elsewhere, turn.count]
            for turn in memory.turns
        ],
        f"The share is of those who came that way. Others are those who reached the same {memory.unit} another way.",
    )
    common = Table(
        "The commonest steps",
        [*columns("text", "from", "to"), Column("share", "share"), Column("times", "count")],
        [[*map(naming.cell, (step.source, step.target)), step.share, step.count] for step in memory.common_steps],
        f"The share is how many of those who reached the first {memory.unit} went on to the second.",
    )
    return [table for table in (turns, common) if table.rows]


def _verdict(memory: Memory) -> str:
    unit, order = memory.unit, memory.order
    if memory.support == "too_little_data":
        return f"there is too little data to tell whether the next {unit} depends on earlier ones"
    if order == 0:
        return f"the next {unit} does not depend on where a visitor has been"
    past = f"the current {unit}" if order == 1 else f"the last {order} {unit}s"
    if memory.support == "at_least":
        return f"the next {unit} depends on {past} at least, and perhaps on earlier ones"
    return f"the next {unit} depends on {past}, and not on those before"


def _choices(memory: Memory, naming: Naming) -> str:
    best, unit = memory.best, memory.unit
    votes = f"AIC {best.aic}, BIC {best.bic}, Bayes {best.bayes} ({best.bayes_exponential} with the exponential prior)"
    if best.cross_validation is not None:
        votes += f", cross-validation {best.cross_validation}"
    note = f"Best order over {counted(memory.states, unit)}: {votes}."
    if memory.support == "enough":
        return note
    if memory.support == "at_least" and memory.order == memory.orders[-1].order:
        return f"{note} That is the highest order tried{naming.flag(', so raise --max-order')}."
    coarser = naming.flag(", or group the pages with --topics" if unit == "page" else ", or use fewer topics")
    if memory.support == "too_little_data":
        return f"{note} Do not rely on these: the steps are too few. Collect more{coarser}."
    return f"{note} There is too little data to test order {memory.order + 1}. Collect more{coarser}."


def _figure(value: float, is_best: bool = False, places: int = 0) -> Formatted:
    text = f"{value:z,.{places}f}" if abs(value) < 1e10 else f"{value:.3e}"
    return Formatted(value, f"* {text}" if is_best else text)


def _scores(memory: Memory) -> Table:
    best = memory.best
    rows = []
    for fit in memory.orders:
        scores = (fit.aic, best.aic), (fit.bic, best.bic), (fit.log_evidence, best.bayes)
        row: list[Cell] = [fit.order, _figure(fit.log_likelihood)]
        row += [_figure(score, winner == fit.order) for score, winner in scores]
        if fit.mean_rank is not None and fit.top_5 is not None:
            row.append(_figure(fit.mean_rank, best.cross_validation == fit.order, places=3))
            row.append(Formatted(fit.top_5, f"{fit.top_5:.1%}"))
        rows.append(row)
    labels = ["order", "likelihood", "AIC", "BIC", "evidence", "mean rank", "top 5"]
    note = "The order is the number of steps remembered, and * marks the best. Likelihood and evidence are logarithms."
    return Table(f"Orders, by {memory.unit}", columns("number", *labels[: len(rows[0])]), rows, note)


def _ratios(memory: Memory) -> Table:
    highest = memory.orders[-1].order
    rows: list[list[Cell]] = [[lower, *[Formatted(None, "")] * highest] for lower in range(highest)]
    for test in memory.likelihood_ratios:
        text = "<0.001" if test.p_value < 0.001 else f"{test.p_value:.3f}"
        rows[test.lower][test.higher] = Formatted(test.p_value, text)
    heads = columns("number", "order", *(f"vs {higher}" for higher in range(1, highest + 1)))
    note = "A p-value below 0.01 says that the higher order fits better."
    return Table(f"Likelihood ratio tests, by {memory.unit}", heads, rows, note)


def _criteria(memory: Memory) -> Chart:
    orders = [fit.order for fit in memory.orders]
    transitions = memory.steps + memory.trails
    series = {
        "fit to these trails (likelihood)": [fit.log_likelihood for fit in memory.orders],
        "with the cost of complexity (evidence)": [fit.log_evidence for fit in memory.orders],
    }
    data = [
        {"type": "scatter", "name": name, "x": orders, "y": [value / transitions for value in values]}
        for name, values in series.items()
    ]
    layout = {
        "xaxis": {"title": {"text": "steps remembered"}, "dtick": 1, "zeroline": False},
        "yaxis": {"title": {"text": "log probability of a step"}},
        "legend": {"orientation": "h", "y": 1.12},
    }
    alt = f"More memory always fits better, but the evidence peaks at order {memory.best.bayes}."
    return Chart(f"What memory gains, by {memory.unit}", alt, {"data": data, "layout": layout})


def _heat_map(memory: Memory, naming: Naming) -> Chart:
    states, shares = memory.heat_map.states, memory.heat_map.shares
    sources, targets = ([naming.label(state or reset) for state in states] for reset in ("(start)", "(end)"))
    places = list(range(len(states)))
    most, row, column = max((shares[row][column], row, column) for row in places for column in places)
    data = {
        "type": "heatmap",
        "z": shares,
        "text": [[f"{source} → {target}" for target in targets] for source in sources],
        "hovertemplate": "%{text}: %{z:.2%}<extra></extra>",
        "colorscale": SCALE,
        "colorbar": {"tickformat": ".1~%"},
        "xgap": 1,
        "ygap": 1,
    }
    axis = {"tickvals": places, "showgrid": False, "zeroline": False}
    layout = {
        "height": 240 + 20 * len(states),
        "xaxis": axis | {"title": {"text": "to"}, "ticktext": targets, "tickangle": -45},
        "yaxis": axis | {"title": {"text": "from"}, "ticktext": sources, "autorange": "reversed"},
    }
    alt = f"The commonest shown is from {sources[row]} to {targets[column]}, with {most:.1%} of all transitions."
    return Chart(f"Transitions between the busiest {memory.unit}s", alt, {"data": [data], "layout": layout})


def _graph(graph: TransitionGraph, unit: str, naming: Naming) -> Chart:
    start = " → ".join(map(naming.label, graph.history)) or "anywhere"
    labels, links = [start], []
    ends: dict[str | None, int] = {}
    for branch in graph.branches:
        middle = len(labels)
        labels.append(f"{naming.label(branch.state or '(end)')} {branch.probability:.0%}")
        links.append((0, middle, branch))
        for after in branch.then:
            if ends.setdefault(after.state, len(labels)) == len(labels):
                labels.append(naming.label(after.state or "(end)"))
            links.append((middle, ends[after.state], after))
    data = {
        "type": "sankey",
        "node": {"label": labels, "color": PALETTE[0], "pad": 22, "align": "left", "hoverinfo": "none"},
        "link": {
            "source": [source for source, _, _ in links],
            "target": [target for _, target, _ in links],
            "value": [branch.count for _, _, branch in links],
            "customdata": [branch.probability for _, _, branch in links],
            "hovertemplate": "%{customdata:.1%}, times: %{value:,}<extra></extra>",
            "color": "rgba(86,180,233,0.35)",
        },
        "textfont": {"shadow": "none"},
    }
    likeliest = ", ".join(
        f"{naming.page(branch.state or 'the end')} ({branch.probability:.0%})" for branch in graph.branches
    )
    alt = f"The likeliest next steps are {likeliest}. To their right is what follows each."
    return Chart(f"The next two {unit}s after {start}", alt, {"data": [data], "layout": {}})


def _staying(memory: Memory, naming: Naming) -> list[Chart]:
    """Chart staying against switching. There is no chart where no state repeats, as with a store's pages."""
    data: list[dict[str, Any]] = []
    for line in memory.staying:
        pairs = enumerate(zip(line.stay, line.switch, strict=True), 1)
        shares = {run: stay / (stay + switch) for run, (stay, switch) in pairs if stay + switch >= _LEAST_FOR_A_SHARE}
        name, width = ("(all)", 5) if line.state is None else (naming.label(line.state), 1.5)
        data.append(
            {"type": "scatter", "name": name, "x": list(shares), "y": list(shares.values()), "line": {"width": width}}
        )
    runs, overall = data[0]["x"], data[0]["y"]
    if not runs or not any(memory.staying[0].stay):
        return []
    layout = {
        "xaxis": {"title": {"text": f"steps in a row in one {memory.unit}"}, "dtick": 1},
        "yaxis": {"title": {"text": "next steps that stay"}, "tickformat": ".0%", "range": [0, 1.02]},
    }
    later = f", and {overall[-1]:.0%} after {runs[-1]} in a row" if len(runs) > 1 else ""
    alt = f"Of the steps that go on, {overall[0]:.0%} stay in the same {memory.unit}{later}. The rest switch."
    return [Chart(f"Staying in a {memory.unit} against switching", alt, {"data": data, "layout": layout})]
