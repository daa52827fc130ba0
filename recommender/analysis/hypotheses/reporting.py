"""Describes the result of `analyze_hypotheses` in words, tables and charts."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from recommender.analysis.hypotheses.analysis import Comparison, Judged
from recommender.analysis.report import PALETTE, Chart, Column, Report, Table, columns, counted, shortened

_FEW_TRAILS = 300
_WEAK = 1.5  # times the chance at random
_SLACK = 0.4  # of loss; a model learns from few steps, and always falls a little short of the truth
_NARROW = 0.9  # of the real trails' loss


def report(found: Comparison) -> Report:
    judged = [*found.hypotheses, *([found.mix] if found.mix and found.mix_is_better else [])]
    tables = [_ranking(found, judged), *([_groups(found)] if len(found.groups) > 1 else [])]
    return Report(_finding(found), tables, _charts(found, judged), _notes(found), "Hypotheses")


def _times(gain: float) -> str:
    return f"{math.exp(gain):,.{0 if gain > math.log(20) else 1 if gain > math.log(2) else 2}f}"


def _finding(found: Comparison) -> str:
    if found.best is None:
        return f"No hypothesis clearly explains these trails better than choosing any {found.unit} at random."
    gain = found.hypotheses[0].gain
    lead = f"“{found.best}” explains these trails best"
    if found.close:
        lead += f", though not clearly better than “{found.close[0]}”"
    elif gain < math.log(_WEAK):
        lead += ", though only weakly"
    return f"{lead}: it makes the real next {found.unit} {_times(gain)} times as likely as a random choice does."


def _notes(found: Comparison) -> list[str]:
    sample = f", sampled from {found.sampled_from:,}" if found.sampled_from > found.trails else ""
    notes = [
        f"{counted(found.trails, 'trail')}{sample}, with {counted(found.steps, 'step')} among "
        f"{counted(found.pages, found.unit)}. A third of the trails is held out for scoring."
    ]
    if found.trails < _FEW_TRAILS:
        notes.append("That is few trails, so the figures are rough.")
    if found.best is not None:
        notes.append(
            f"A blend of all the hypotheses reaches {_times(found.blend_gain)} times chance, and the {found.model}, "
            f"which learns from the trails themselves, {_times(math.log(found.pages) - found.real.loss)}."
        )
    if found.mix and found.mix_is_better:
        notes.append(f"The groups of steps differ: a hypothesis for each reaches {_times(found.mix.gain)}.")
    if found.pooled_pages:
        notes.append(f"The {found.model} sees the {found.pooled_pages:,} least visited {found.unit}s as one.")
    if found.best is not None and math.log(found.pages) - found.real.loss < found.hypotheses[0].gain - _SLACK:
        notes.append(f"The {found.model} predicts worse than “{found.best}”, so its losses and ranks say little here.")
    if found.left_out:
        notes.append("Left out: " + "; ".join(f"{name} ({why})" for name, why in found.left_out.items()) + ".")
    return notes


def _ranking(found: Comparison, judged: list[Judged]) -> Table:
    at = found.strengths.index(found.strength)
    rows = []
    for each in judged:
        # Each is compared with its own evidence at k = 0, because the mix has a chain for each group.
        evidence = f"{each.log_evidence[at] - each.log_evidence[0]:+,.0f}"
        loss = f"{each.walks.loss:.2f}{'*' if each.walks.loss < _NARROW * found.real.loss else ' '}"
        rows.append([each.name, _times(each.gain), "" if each.share is None else f"{each.share:.0%}", evidence, loss])
    rows.append(["(real trails)", "", "", "", f"{found.real.loss:.2f} "])
    note = (
        "Times chance: how much likelier it makes real steps. Share: of the steps, in the best blend. Evidence: "
        f"HypTrails' log Bayes factor over no belief, at k = {found.strength:g}. Loss: how much its walks surprise "
        f"the {found.model} (DeepHypTrails); near the real trails' is good."
    )
    if any(row[-1].endswith("*") for row in rows):
        note += " *Tamer than real trails: it keeps to a few likely steps, which does not mean that it explains them."
    heads = columns("prose", "hypothesis") + columns("number", "times chance", "share", "evidence", "loss")
    return Table("Hypotheses, best first", heads, rows, note)


def _groups(found: Comparison) -> Table:
    at = found.strengths.index(found.strength)
    rows = []
    for group in found.groups:
        name, evidence = max(group.log_evidence.items(), key=lambda item: item[1][at])
        rows.append([group.name, f"{group.steps:,}", group.hypothesis, name, f"{evidence[at] - evidence[0]:+,.0f}"])
    heads = [Column("group", "prose"), Column("steps", "number")]
    heads += columns("prose", "predicts best", "most evidence") + columns("number", "evidence")
    note = "The mix gives each group the hypothesis that predicts it best."
    if not found.mix_is_better:
        note = "A hypothesis for each group is not clearly better than one for all."
    return Table("Groups of steps (MixedTrails)", heads, rows, note)


def _charts(found: Comparison, judged: list[Judged]) -> list[Chart]:
    steps = list(range(1, len(found.real.loss_by_step) + 1))
    along = {"title": {"text": "step of the trail"}, "dtick": 1}

    def lines(x: Sequence[float], y_of: Callable[[Judged], list[float]], real: list[float] | None = None) -> list[Any]:
        traces = [
            {"name": shortened(each.name), "y": y_of(each), "line": {"dash": "dot" if at >= len(PALETTE) else "solid"}}
            for at, each in enumerate(judged)
        ]
        if real is not None:
            traces.append({"name": "real trails", "y": real, "line": {"dash": "dash", "width": 4, "color": "#888"}})
        return [{"type": "scatter", "mode": "lines+markers", "x": list(x), **trace} for trace in traces]

    def figure(data: list[Any], xaxis: dict[str, Any], y: str, scale: str = "linear") -> dict[str, Any]:
        yaxis = {"title": {"text": y}, "type": scale} | ({"dtick": "D2"} if scale == "log" else {})
        return {"data": data, "layout": {"xaxis": xaxis, "yaxis": yaxis | {"minorloglabels": "complete"}}}

    times = lines(steps, lambda each: [math.exp(gain) for gain in each.gain_by_step])
    evidence = lines(found.strengths[1:], lambda each: [e - each.log_evidence[0] for e in each.log_evidence[1:]])
    strengths = {"title": {"text": "strength of belief, k"}, "type": "log", "tickvals": found.strengths[1:]}
    return [
        Chart(
            "Where along the trail each hypothesis holds",
            "How much likelier than chance each hypothesis makes the real step; at 1 or below, it fails.",
            figure(times, along, "times chance", "log"),
        ),
        Chart(
            "Loss along the trail (DeepHypTrails)",
            "The loss of each hypothesis's walks; it fails where its line leaves that of the real trails.",
            figure(lines(steps, lambda each: each.walks.loss_by_step, found.real.loss_by_step), along, "loss"),
        ),
        Chart(
            "Rank along the trail (DeepHypTrails)",
            f"The mean rank that the {found.model} gives to the {found.unit} that each hypothesis chooses.",
            figure(lines(steps, lambda each: each.walks.rank_by_step, found.real.rank_by_step), along, "mean rank"),
        ),
        Chart(
            "Evidence (HypTrails)",
            "The evidence for each hypothesis as belief in it grows; compare them at equal k, where higher is better.",
            figure(evidence, strengths, "log Bayes factor"),
        ),
    ]
