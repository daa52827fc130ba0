"""Describes the result of `analyze_order` in words, tables and charts."""

from typing import Any

from recommender.analysis.order.analysis import Memory
from recommender.analysis.order.structure import TransitionGraph
from recommender.analysis.report import PALETTE, SCALE, Chart, Report, Table, columns, counted, shortened

_LEAST_FOR_A_SHARE = 20  # steps


def report(memory: Memory) -> Report:
    levels = [memory] if memory.topics is None else [memory, memory.topics]
    finding = "; ".join(map(_finding, levels))
    notes = [f"{counted(memory.trails, 'trail')} with {counted(memory.steps, 'step')}."]
    notes += map(_choices, levels)
    tables = [table for level in levels for table in (_scores(level), _ratios(level))]
    charts = [_criteria(level) for level in levels]
    for level in reversed(levels):
        charts += [_heat_map(level), _graph(level.graph, level.unit), *_staying(level)]
    return Report(f"{finding[0].upper()}{finding[1:]}.", tables, charts, notes, "Memory in the trails")


def _finding(memory: Memory) -> str:
    unit, order = memory.unit, memory.order
    if memory.support == "too_little_data":
        return f"there is too little data to tell how far back the choice of the next {unit} looks"
    if order == 0:
        return f"the next {unit} does not depend on where a visitor has been"
    past = f"the current {unit}" if order == 1 else f"the last {order} {unit}s"
    if memory.support == "at_least":
        return f"the next {unit} depends on {past} at least"
    return f"the next {unit} depends on {past}, and looking further back does not help"


def _choices(memory: Memory) -> str:
    best, unit = memory.best, memory.unit
    votes = f"AIC {best.aic}, BIC {best.bic}, Bayes {best.bayes} ({best.bayes_exponential} with the exponential prior)"
    if best.cross_validation is not None:
        votes += f", cross-validation {best.cross_validation}"
    note = f"Best order over {counted(memory.states, unit)}: {votes}."
    if memory.support == "enough":
        return note
    if memory.support == "at_least" and memory.order == memory.orders[-1].order:
        return f"{note} That is the highest order tried, so raise --max-order."
    advice = "Collect more" + (", or group the pages with --topics." if unit == "page" else ", or use fewer topics.")
    if memory.support == "too_little_data":
        return f"{note} Do not rely on these: the steps are too few. {advice}"
    return f"{note} There is too little data to test order {memory.order + 1}. {advice}"


def _figure(value: float) -> str:
    return f"{round(value):,}" if abs(value) < 1e10 else f"{value:.3e}"


def _scores(memory: Memory) -> Table:
    best = memory.best
    rows = []
    for fit in memory.orders:
        scores = [
            (_figure(fit.aic), best.aic),
            (_figure(fit.bic), best.bic),
            (_figure(fit.log_evidence), best.bayes),
        ]
        if fit.mean_rank is not None and best.cross_validation is not None:
            scores.append((f"{fit.mean_rank:,.3f}", best.cross_validation))
        marked = [f"* {score}" if winner == fit.order else score for score, winner in scores]
        hits = [] if fit.top_5 is None else [f"{fit.top_5:.1%}"]
        rows.append([str(fit.order), _figure(fit.log_likelihood), *marked, *hits])
    labels = ["order", "likelihood", "AIC", "BIC", "evidence", "mean rank", "top 5"]
    note = "The order is the number of steps remembered, and * marks the best. Likelihood and evidence are logarithms."
    return Table(f"Orders, by {memory.unit}", columns("number", *labels[: len(rows[0])]), rows, note)


def _ratios(memory: Memory) -> Table:
    highest = memory.orders[-1].order
    rows = [[str(lower), *[""] * highest] for lower in range(highest)]
    for test in memory.likelihood_ratios:
        rows[test.lower][test.higher] = "<0.001" if test.p_value < 0.001 else f"{test.p_value:.3f}"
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


def _heat_map(memory: Memory) -> Chart:
    states, shares = memory.heat_map.states, memory.heat_map.shares
    sources, targets = ([reset if state is None else state for state in states] for reset in ("(start)", "(end)"))
    places = list(range(len(states)))
    share, row, column = max((shares[row][column], row, column) for row in places for column in places)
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
        "xaxis": axis | {"title": {"text": "to"}, "ticktext": list(map(shortened, targets)), "tickangle": -45},
        "yaxis": axis | {"title": {"text": "from"}, "ticktext": list(map(shortened, sources)), "autorange": "reversed"},
    }
    alt = f"The commonest shown is from {sources[row]} to {targets[column]}, with {share:.1%} of all transitions."
    return Chart(f"Transitions between the busiest {memory.unit}s", alt, {"data": [data], "layout": layout})


def _graph(graph: TransitionGraph, unit: str) -> Chart:
    start = " → ".join(map(shortened, graph.history)) or "anywhere"
    labels, links = [start], []
    ends: dict[str | None, int] = {}
    for branch in graph.branches:
        middle = len(labels)
        labels.append(f"{shortened(branch.state or '(end)')} {branch.probability:.0%}")
        links.append((0, middle, branch))
        for after in branch.then:
            if ends.setdefault(after.state, len(labels)) == len(labels):
                labels.append(shortened(after.state or "(end)"))
            links.append((middle, ends[after.state], after))
    data = {
        "type": "sankey",
        "node": {"label": labels, "color": PALETTE[0], "pad": 22, "align": "left", "hoverinfo": "none"},
        "link": {
            "source": [source for source, _, _ in links],
            "target": [target for _, target, _ in links],
            "value": [branch.count for _, _, branch in links],
            "customdata": [branch.probability for _, _, branch in links],
            "hovertemplate": "%{customdata:.1%}, %{value:,} times<extra></extra>",
            "color": "rgba(86,180,233,0.35)",
        },
        "textfont": {"shadow": "none"},
    }
    likeliest = ", ".join(f"{branch.state or 'the end'} ({branch.probability:.0%})" for branch in graph.branches)
    alt = f"The likeliest next steps are {likeliest}. To their right is what follows each."
    return Chart(f"The next two {unit}s after {start}", alt, {"data": [data], "layout": {}})


def _staying(memory: Memory) -> list[Chart]:
    """Chart staying against switching. There is no chart where no state repeats, as with a store's pages."""
    data: list[dict[str, Any]] = []
    for line in memory.staying:
        pairs = enumerate(zip(line.stay, line.switch, strict=True), 1)
        shares = {run: stay / (stay + switch) for run, (stay, switch) in pairs if stay + switch >= _LEAST_FOR_A_SHARE}
        name, width = ("(all)", 5) if line.state is None else (shortened(line.state), 1.5)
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
