"""Describes the result of `analyze_hypotheses` in words, tables and charts."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from recommender.analysis.formats import counted, share, shortened
from recommender.analysis.hypotheses.analysis import Comparison, HypothesisScore
from recommender.analysis.naming import AS_GIVEN, Naming
from recommender.analysis.report import PALETTE, Chart, Report, Statistics
from recommender.analysis.tables import Cell, Column, Formatted, Table, columns, data_columns

_FEW_TRAILS = 300
_WEAK = 1.5  # times the chance at random
_SLACK = 0.4  # of loss; a model learns from few steps, and always falls a little short of the truth
_NARROW = 0.9  # of the real trails' loss
_BLANK = Formatted(None, "")
# For each ready-made hypothesis about pages: what visitors then do, and what to do about it.
_HABITS = {
    "links near the top": (
        "take the links near the top of a page",
        "Put the links that matter most at the start of each page’s text. Those further down get fewer clicks.",
    ),
    "any link": (
        "follow a page’s links, wherever on the page they stand",
        "A page gets visits by being linked to, so link to those that matter from your busiest pages.",
    ),
    "popular pages": (
        "head for the same few popular pages, wherever they are",
        "Keep those pages one click away everywhere, and link from them to what you want found.",
    ),
    "going back": (
        "return to the page that they came from",
        "Pages are dead ends. Link from each to its neighbours, so that no one has to go back.",
    ),
    "same section": (
        "stay in the section that they are in",
        "Give each section good links within itself. What belongs to two sections needs a link in both.",
    ),
    "similar titles": (
        "move on to pages on the same subject",
        "Link related pages to each other, or let the suggestions do it.",
    ),
}


def report(found: Comparison, naming: Naming = AS_GIVEN) -> Report:
    scored = [*found.hypotheses, *([found.mix] if found.mix and found.mix_is_better else [])]
    measures = [_ranking(found, scored), *([_groups(found)] if len(found.groups) > 1 else [])]
    statistics = Statistics(_method(found, naming), measures, _charts(found, scored))
    pages = naming.of_unit(found.unit)
    advice = _HABITS[found.best][1] if pages.is_site and found.best in _HABITS else ""
    tables = [_habits(found, pages)] if found.best else []
    return Report(_finding(found, pages), [*tables, statistics], (), _notes(found, naming), "Hypotheses", advice)


def _times(gain: float) -> str:
    return f"{math.exp(gain):,.{0 if gain > math.log(20) else 1 if gain > math.log(2) else 2}f}"


def _finding(found: Comparison, naming: Naming) -> str:
    if found.best is None and naming.is_site:
        return "None of the habits that were tested clearly explains where visitors go next."
    if found.best is None:
        return f"No hypothesis clearly explains these {naming.trail}s better than choosing any {found.unit} at random."
    best = found.hypotheses[0]
    if naming.is_site and found.best in _HABITS and best.example:
        source, target = map(naming.page, best.example)
        return f"Above all, visitors {_HABITS[found.best][0]}, as when they go from {source} to {target}."
    gain = best.gain
    lead = f"“{found.best}” explains these {naming.trail}s best"
    if found.close:
        lead += f", though not clearly better than “{found.close[0]}”"
    elif gain < math.log(_WEAK):
        lead += ", though only weakly"
    return f"{lead}: it makes the real next {found.unit} {_times(gain)} times as likely as a random choice does."


def _notes(found: Comparison, naming: Naming) -> list[str]:
    notes = []
    if naming.of_unit(found.unit).is_site and found.best in _HABITS:
        best = found.hypotheses[0]
        notes.append(f"This habit predicts their next page {_times(best.gain)} times as well as a blind guess.")
        if found.close and found.close[0] in _HABITS:
            notes[0] += f" It may just as well be that they {_HABITS[found.close[0]][0]}."
        elif best.gain < math.log(_WEAK):
            notes[0] += " That is not much better."
        notes[0] += f" It accounts for {share(best.share or 0)} of their steps."
    sample = f", picked at random from {found.sampled_from:,}" if found.sampled_from > found.trails else ""
    notes.append(
        f"From {counted(found.trails, naming.trail)}{sample}, with {counted(found.steps, 'step')} among "
        f"{counted(found.pages, found.unit)}."
    )
    if found.trails < _FEW_TRAILS:
        notes.append(f"That is few {naming.trail}s, so the figures are rough.")
    if naming.is_site and "any link" in found.left_out:
        notes.append("The site has not been crawled, so whether visitors follow its links could not be tested.")
    return notes


def _method(found: Comparison, naming: Naming) -> list[str]:
    notes = ["A third of the trails is held out for scoring."]
    if found.best is not None:
        notes.append(
            f"A blend of all the hypotheses reaches {_times(found.blend_gain)} times chance, and the {found.model}, "
            f"which learns from the trails themselves, {_times(math.log(found.pages) - found.real.loss)}."
        )
    if found.mix and found.mix_is_better:
        notes.append(f"The groups of steps differ: a hypothesis for each reaches {_times(found.mix.gain)}.")
    if found.pooled_pages:
        notes.append(f"The {found.model} sees the {counted(found.pooled_pages, f'least visited {found.unit}')} as one.")
    if found.best is not None and math.log(found.pages) - found.real.loss < found.hypotheses[0].gain - _SLACK:
        notes.append(f"The {found.model} predicts worse than “{found.best}”, so its losses and ranks say little here.")
    if found.left_out:
        reasons = (f"{name}{naming.flag(f' ({why})')}" for name, why in found.left_out.items())
        notes.append(f"Left out: {'; '.join(reasons)}.")
    return notes


def _times_cell(gain: float) -> Formatted:
    return Formatted(math.exp(gain), _times(gain))


def _habits(found: Comparison, naming: Naming) -> Table:
    rows = []
    for each in found.hypotheses:
        if each.example:
            habit = f"They {_HABITS[each.name][0]}" if naming.is_site and each.name in _HABITS else each.name
            example = map(naming.cell, each.example)
            times = f"{_times(each.gain)} times as good"
            rows.append([Formatted(each.name, habit), math.exp(each.gain), times, each.share, *example])
    heads = [
        Column("habit", "prose"),
        *data_columns("number", "times chance"),
        Column("against a blind guess", "prose"),
    ]
    heads += [Column("share of steps", "share"), *columns("text", "for example from", "to")]
    note = (
        f"How well each habit alone predicts the next {found.unit}. A step is a move from one to the next. "
        "One that fits several habits counts for the habit that explains it best."
    )
    return Table("How visitors choose", heads, rows, note)


def _evidence(log_evidence: list[float], at: int) -> Formatted:
    # Each is compared with its own evidence at k = 0, because the mix has a chain for each group.
    return Formatted(gained := log_evidence[at] - log_evidence[0], f"{gained:+,.0f}")


def _ranking(found: Comparison, scored: list[HypothesisScore]) -> Table:
    at = found.strengths.index(found.strength)
    tame = {each.name for each in scored if each.walks.loss < _NARROW * found.real.loss}
    rows: list[list[Cell]] = [
        [
            each.name,
            _times_cell(each.gain),
            _BLANK if each.share is None else each.share,
            _evidence(each.log_evidence, at),
            Formatted(each.walks.loss, f"{each.walks.loss:.2f}{'*' if each.name in tame else ' '}"),
        ]
        for each in scored
    ]
    rows.append(["(real trails)", _BLANK, _BLANK, _BLANK, Formatted(found.real.loss, f"{found.real.loss:.2f} ")])
    note = (
        "Times chance: how much likelier it makes real steps. Share: of the steps, in the best blend. Evidence: "
        f"HypTrails' log Bayes factor over no belief, at k = {found.strength:g}. Loss: how much its walks surprise "
        f"the {found.model} (DeepHypTrails); near the real trails' is good."
    )
    if tame:
        note += " *Tamer than real trails: it keeps to a few likely steps, which does not mean that it explains them."
    heads = [Column("hypothesis", "prose"), Column("times chance", "number"), Column("share", "share")]
    return Table("Hypotheses, best first", heads + columns("number", "evidence", "loss"), rows, note)


def _groups(found: Comparison) -> Table:
    at = found.strengths.index(found.strength)
    rows: list[list[Cell]] = []
    for group in found.groups:
        name, evidence = max(group.log_evidence.items(), key=lambda item: item[1][at])
        rows.append([group.name, group.steps, group.hypothesis, name, _evidence(evidence, at)])
    heads = [Column("group", "prose"), Column("steps", "count")]
    heads += columns("prose", "predicts best", "most evidence") + columns("number", "evidence")
    note = "The mix gives each group the hypothesis that predicts it best."
    if not found.mix_is_better:
        note = "A hypothesis for each group is not clearly better than one for all."
    return Table("Groups of steps (MixedTrails)", heads, rows, note)


def _charts(found: Comparison, scored: list[HypothesisScore]) -> list[Chart]:
    steps = list(range(1, len(found.real.loss_by_step) + 1))
    along = {"title": {"text": "step of the trail"}, "dtick": 1}

    def lines(
        x: Sequence[float], y_of: Callable[[HypothesisScore], list[float]], real: list[float] | None = None
    ) -> list[Any]:
        traces = [
            {"name": shortened(each.name), "y": y_of(each), "line": {"dash": "dot" if at >= len(PALETTE) else "solid"}}
            for at, each in enumerate(scored)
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
