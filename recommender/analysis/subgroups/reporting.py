"""Describes the result of `analyze_subgroups` in words, tables and charts."""

import numpy as np

from recommender.analysis.formats import counted, share, shortened
from recommender.analysis.naming import AS_GIVEN, Naming, visitors_with
from recommender.analysis.report import SCALE, Chart, Report, Statistics
from recommender.analysis.subgroups.analysis import CIRCULAR, Subgroups
from recommender.analysis.subgroups.conditioned import UNCLUSTERED, FeatureSet
from recommender.analysis.tables import Cell, Column, Formatted, Table, columns, data_columns

_FEW_TRAILS = 300
_FAR_MORE = 2.5  # times as often
_LEAST_REACH = 0.5  # of the colour scale, or noise would look like a pattern


def report(found: Subgroups, naming: Naming = AS_GIVEN) -> Report:
    clusters = sorted({each.cluster for each in found.feature_sets} - {UNCLUSTERED})
    measures = [*([_unusual(found)] if found.subgroups else []), _effects(found)]
    measures += [_clusters(found, clusters)] if clusters else []
    statistics = Statistics(_method(found), measures, [_heat_map(found)])
    tables = [_differences(found, naming)] if found.subgroups else []
    advice = _advice(found, naming) if naming.is_site else ""
    return Report(_finding(found, naming), [*tables, statistics], (), _notes(found, naming), "Subgroups", advice)


def _described(conditions: dict[str, str]) -> str:
    return " and ".join(f"{feature} = {value}" for feature, value in conditions.items())


def _finding(found: Subgroups, naming: Naming) -> str:
    if not found.subgroups:
        if relevant := [effect.feature for effect in found.effects if effect.matters]:
            return (
                f"No one step stands out, but where a {naming.trail} goes has something to do with its {relevant[0]}."
            )
        if found.one_offs:
            return f"No kind of {naming.trail} moves in its own way day after day."
        return f"No kind of {naming.trail} differs from the rest by more than chance would explain."
    first, pages = found.subgroups[0], naming.of_unit(found.unit)
    who = visitors_with(first.conditions, naming)
    if (move := first.move) is None:
        return f"{who} move least like the others."
    starts_there = naming.is_site and first.conditions.get("entry") == move.source
    way = ("" if starts_there else f"from {pages.page(move.source)} ") + f"to {pages.page(move.target)}"
    often = "far more often" if move.share >= _FAR_MORE * move.share_elsewhere else "more often"
    return f"{who} go {way} {often}: {share(move.share)} against {share(move.share_elsewhere)}."


def _advice(found: Subgroups, naming: Naming) -> str:
    if not found.subgroups or CIRCULAR in found.subgroups[0].conditions:
        return "Nothing here calls for pages or links that are meant for one kind of visitor."
    if (move := found.subgroups[0].move) is None:
        return "Filter by these visits, and see under Journeys where they go."
    source, target = map(naming.of_unit(found.unit).page, (move.source, move.target))
    return f"Write {target} with these visitors in mind, and keep it easy for them to reach from {source}."


def _notes(found: Subgroups, naming: Naming) -> list[str]:
    sample = f", picked at random from {found.sampled_from:,}" if found.sampled_from > found.trails else ""
    sample += ", one for each visitor" if sample and found.one_per_visitor else ""
    notes = [f"From {counted(found.trails, naming.trail)} that went beyond the first {found.unit}{sample}."]
    if naming.is_site and {"hour", "weekday"} & set(found.features):
        notes[0] += f" Hours and days are in {naming.time_zone}."
    if found.one_offs:
        notes.append(
            f"Left out: {counted(found.one_offs, 'group')} that may have differed on just one day or in one rush."
        )
    if found.trails < _FEW_TRAILS:
        notes.append(f"That is few {naming.trail}s, so only a large difference could show.")
    if found.features == ["entry"] and not naming.is_site:
        notes.append("For other features, analyse the store, or a table with a `trail` column and columns of your own.")
    return notes


def _method(found: Subgroups) -> list[str]:
    notes = [
        f"Of {counted(found.tested, 'subgroup')} by {', '.join(found.features)}, {found.unusual:,} stood out in "
        f"{counted(found.steps, 'step')}."
    ]
    if found.pooled_pages:
        notes.append(f"The {found.model} sees the {counted(found.pooled_pages, f'least visited {found.unit}')} as one.")
    return notes


def _differences(found: Subgroups, naming: Naming) -> Table:
    rows, pages = [], naming.of_unit(found.unit)
    for one in found.subgroups:
        step: list[Cell] = [None] * 4
        if move := one.move:
            step = [pages.cell(move.source), pages.cell(move.target), move.share, move.share_elsewhere]
        rows.append(
            [visitors_with(one.conditions, naming), one.trails, *step, *map(one.conditions.get, found.features)]
        )
    heads = [Column("who", "prose"), Column(f"{naming.trail}s", "count"), *columns("text", "from", "they go to")]
    heads += [*columns("share", "share", "of others"), *data_columns("text", *found.features)]
    note = f"The shares are how many went from the first {found.unit} to the second, in this group and of others."
    if naming.is_site and any(CIRCULAR in subgroup.conditions for subgroup in found.subgroups):
        note += " Groups such as those who go back the way they came are listed last, since they are bound to differ."
    return Table("Who goes their own way", heads, rows, note)


def _unusual(found: Subgroups) -> Table:
    features = found.features
    rows = [
        [_described(one.conditions), one.trails, one.distance, one.score, one.p, *map(one.conditions.get, features)]
        for one in found.subgroups
    ]
    note = (
        "Distance: the share of its steps that would have to go elsewhere to match all trails. Score: standard "
        "deviations over shuffled trails. p allows for the whole search, and is 0.01 at the least."
    )
    heads = [Column("subgroup", "prose"), Column("trails", "count"), Column("distance", "share")]
    heads += [*columns("number", "score", "p"), *data_columns("text", *features)]
    return Table("Unusual subgroups (SubTrails)", heads, rows, note)


def _effects(found: Subgroups) -> Table:
    rows: list[list[Cell]] = [
        [each.feature, Formatted(each.loss, f"{each.loss:+.3f}"), "yes" if each.matters else "no"]
        for each in found.effects
    ]
    note = f"Loss: how much worse the {found.model} predicts held-out trails when they trade this feature."
    heads = [Column("feature", "prose"), Column("loss", "number"), Column("matters", "prose")]
    return Table("What each feature tells (DeepSubTrails)", heads, rows, note)


def _clusters(found: Subgroups, clusters: list[int]) -> Table:
    rows: list[list[Cell]] = []
    for cluster in clusters:
        sets = [each for each in found.feature_sets if each.cluster == cluster]
        shared = {name: v for name, v in sets[0].values.items() if all(each.values[name] == v for each in sets)}
        common = _described(shared) or Formatted(None, "(nothing)")
        rows.append([cluster + 1, len(sets), sum(each.trails for each in sets), common])
    note = f"Among the {counted(len(found.feature_sets), 'commonest feature set')}."
    heads = columns("count", "cluster", "sets", "trails") + columns("prose", "in common")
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
