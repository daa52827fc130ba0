"""Describes the result of `analyze_subgroups` in words, tables and charts."""

import numpy as np

from recommender.analysis.report import SCALE, Chart, Column, Report, Table, columns, counted, shortened
from recommender.analysis.subgroups.analysis import CIRCULAR, Subgroups
from recommender.analysis.subgroups.conditioned import UNCLUSTERED, FeatureSet
from recommender.analysis.subgroups.search import Move

_FEW_TRAILS = 300
_LEAST_REACH = 0.5  # of the colour scale, or noise would look like a pattern


def report(found: Subgroups) -> Report:
    clusters = sorted({each.cluster for each in found.feature_sets} - {UNCLUSTERED})
    tables = [*([_unusual(found)] if found.subgroups else []), _effects(found)]
    if clusters:
        tables.append(_clusters(found, clusters))
    return Report(_finding(found), tables, [_heat_map(found)], _notes(found), "Subgroups")


def _described(conditions: dict[str, str]) -> str:
    return " and ".join(f"{feature} = {value}" for feature, value in conditions.items())


def _finding(found: Subgroups) -> str:
    if not found.subgroups:
        if telling := [effect.feature for effect in found.effects if effect.matters]:
            return f"No subgroup stands out in single steps, but {telling[0]} helps to predict whole trails."
        return "No subgroup of these trails moves more unusually than chance would explain."
    first = found.subgroups[0]
    lead = f"The {counted(first.trails, 'trail')} with {_described(first.conditions)} stand out most"
    if (move := first.move) is None:
        return f"{lead}."
    elsewhere = f"against {move.share_elsewhere:.0%} of others"
    return f"{lead}: from {move.source}, {move.share:.0%} go to {move.target}, {elsewhere}."


def _notes(found: Subgroups) -> list[str]:
    sample = f", sampled from {found.sampled_from:,}" if found.sampled_from > found.trails else ""
    sample += " at one for each visitor" if sample and found.one_per_visitor else ""
    notes = [
        f"{counted(found.trails, 'trail')}{sample}, with {counted(found.steps, 'step')}. Of "
        f"{counted(found.tested, 'subgroup')} by {', '.join(found.features)}, {found.unusual:,} stood out."
    ]
    if found.trails < _FEW_TRAILS:
        notes.append("That is few trails, so only a large difference could show.")
    if found.features == ["entry"]:
        notes.append("For other features, analyse the store, or a table with a `trail` column and columns of your own.")
    if any(CIRCULAR in subgroup.conditions for subgroup in found.subgroups):
        notes.append(
            "Pattern groups come last: the store makes them from how people move, so they are bound to differ."
        )
    if found.pooled_pages:
        notes.append(f"The {found.model} sees the {found.pooled_pages:,} least visited {found.unit}s as one.")
    return notes


def _move(move: Move | None) -> str:
    if move is None:
        return ""
    return f"{shortened(move.source)} → {shortened(move.target)}: {move.share:.0%}, others {move.share_elsewhere:.0%}"


def _unusual(found: Subgroups) -> Table:
    rows = [
        [_described(s.conditions), f"{s.trails:,}", f"{s.distance:.0%}", f"{s.score:.1f}", f"{s.p:.2f}", _move(s.move)]
        for s in found.subgroups
    ]
    note = (
        "Distance: the share of its steps that would have to go elsewhere to match all trails. Score: standard "
        "deviations over shuffled trails. p allows for the whole search, and is 0.01 at the least."
    )
    heads = [Column("subgroup", "prose"), *columns("number", "trails", "distance", "score", "p")]
    return Table("Unusual subgroups (SubTrails)", [*heads, Column("fond of", "prose")], rows, note)


def _effects(found: Subgroups) -> Table:
    rows = [[each.feature, f"{each.loss:+.3f}", "yes" if each.matters else "no"] for each in found.effects]
    note = f"Loss: how much worse the {found.model} predicts held-out trails when they trade this feature."
    heads = [Column("feature", "prose"), Column("loss", "number"), Column("matters", "prose")]
    return Table("What each feature tells (DeepSubTrails)", heads, rows, note)


def _clusters(found: Subgroups, clusters: list[int]) -> Table:
    rows = []
    for cluster in clusters:
        sets = [each for each in found.feature_sets if each.cluster == cluster]
        shared = {name: v for name, v in sets[0].values.items() if all(each.values[name] == v for each in sets)}
        trails = sum(each.trails for each in sets)
        rows.append([str(cluster + 1), str(len(sets)), f"{trails:,}", _described(shared) or "(nothing)"])
    note = f"Among the {len(found.feature_sets)} commonest feature sets."
    heads = columns("number", "cluster", "sets", "trails") + columns("prose", "in common")
    return Table("Feature sets that move alike", heads, rows, note)


def _label(each: FeatureSet) -> str:
    values = (f"{name} {value}" if value.isdigit() else value for name, value in each.values.items())
    cluster = "" if each.cluster == UNCLUSTERED else f" [{each.cluster + 1}]"
    return shortened(", ".join(values), 64) + cluster


def _heat_map(found: Subgroups) -> Chart:
    losses = np.array([each.losses for each in found.feature_sets])
    own = [(column, row) for column, row in enumerate(found.owners) if row is not None]
    # Some trails are unlikely whoever walks them, which would drown out the features.
    losses -= losses.mean(axis=0)
    reach = max(float(np.quantile(np.abs(losses), 0.98)), _LEAST_REACH)
    heat = {
        "type": "heatmap",
        "z": losses.round(3).tolist(),
        "zmin": -reach,
        "zmax": reach,
        "colorscale": SCALE,
        "reversescale": True,
        "colorbar": {"title": {"text": "loss"}},
        "hovertemplate": "%{z}<extra></extra>",
    }
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": [column for column, _ in own],
        "y": [row for _, row in own],
        "marker": {"size": 4, "color": "#fff", "line": {"color": "#000", "width": 1}},
        "hoverinfo": "skip",
    }
    rows, width = losses.shape
    layout = {
        "height": 140 + 18 * max(rows, 8),
        "showlegend": False,
        "xaxis": {
            "title": {"text": "held-out trails"},
            "showticklabels": False,
            "range": [-0.5, width - 0.5],
        },
        "yaxis": {
            "tickvals": list(range(rows)),
            "ticktext": list(map(_label, found.feature_sets)),
            "tickfont": {"size": 11},
            "range": [rows - 0.5, -0.5],
        },
    }
    alt = (
        "The loss of each trail under each feature set, less the trail's mean: bright is a good match, a dot marks "
        "the trail's own set, and a number in brackets is the set's cluster."
    )
    return Chart("Which features suit which trails (DeepSubTrails)", alt, {"data": [heat, dots], "layout": layout})
