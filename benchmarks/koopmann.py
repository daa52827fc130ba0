"""Koopmann et al. 2023: hypotheses about trails, and subgroups, on the paper's synthetic sets."""

import sys
import time

import numpy as np

from benchmarks.walkers import Walkers
from recommender.analysis.hypotheses import analyze_hypotheses
from recommender.analysis.sequence.model import MODELS
from recommender.analysis.subgroups import analyze_subgroups

BEHAVIOURS = ["even", "odd", "first even", "first odd"]


def show(what, ours, paper):
    print(f"  {what:46}{ours:50}  {paper}", flush=True)


def compare(walkers, behaviours, per_node, model):
    trails, own = walkers.trails(behaviours, per_node), list(walkers.hypotheses.values())
    found = analyze_hypotheses(trails, own, ready=False, groups=walkers.halves, model=model)
    return found, {each.name: each for each in found.hypotheses}


def lowest_losses(found, count):
    ordered = sorted(found.hypotheses, key=lambda each: each.walks.loss)
    return ", ".join(f"{each.name} {each.walks.loss:.2f}" for each in ordered[:count])


def ranks(judged, *steps):
    return ", ".join(f"{judged.walks.rank_by_step[step - 1]:.0f}" for step in steps)


def one_behaviour(walkers, model):
    found, by_name = compare(walkers, ["even"], 1000, model)
    show("finding", found.best, "even")
    show("lowest losses", lowest_losses(found, 2), "even first")
    show("loss of real trails", f"{found.real.loss:.2f}", "")
    for name, paper in {"even": "lowest", "random": "about 30", "teleport": "about 50", "odd": "over 60"}.items():
        show(f"mean rank of {name}", f"{np.mean(by_name[name].walks.rank_by_step):.0f}", paper)
    for name, paper in {"first even": "as even, then as odd", "first even, biased": "a smaller rise"}.items():
        show(f"rank of {name}, steps 9 to 11", ranks(by_name[name], 9, 10, 11), paper)


def mixed_behaviours(walkers, model):
    found, by_name = compare(walkers, BEHAVIOURS[:3], 330, model)
    show("lowest losses", lowest_losses(found, 4), "even, odd and first even alike")
    show("loss of random, of teleport", ", ".join(f"{by_name[n].walks.loss:.2f}" for n in ("random", "teleport")), "")
    for name, paper in {"even": "15, a peak at 10", "first even": "15, a peak at 10", "odd": "15, no peak"}.items():
        show(f"rank of {name}, steps 1, 9, 10, 11", ranks(by_name[name], 1, 9, 10, 11), paper)


def higher_order(walkers, model):
    true = "two odd, two even"
    found, by_name = compare(walkers, [true], 1000, model)
    show("lowest loss", lowest_losses(found, 1), true)
    at = found.strengths.index(found.strength)
    for name, paper in {true: "", "random": "cannot tell it from the true one", "twin": "", "teleport": ""}.items():
        evidence = by_name[name].log_evidence[at] - by_name[true].log_evidence[at]
        ours = f"{by_name[name].walks.loss:.2f}; {evidence:+,.0f} ({evidence / found.steps:+.4f} a step)"
        show(f"{name}: loss; HypTrails", ours, paper)


def subgroups(walkers, model):
    found = analyze_subgroups(walkers.trails(BEHAVIOURS, 250), model=model)
    rows = np.array([[each.values[name] for name in BEHAVIOURS].index("1") for each in found.feature_sets])
    columns, losses = rows[found.owners], np.array([each.losses for each in found.feature_sets])
    for row, name in enumerate(BEHAVIOURS):
        means = [losses[rows == row][:, columns == column].mean() for column in range(len(BEHAVIOURS))]
        show(f"loss of each behaviour, told {name}", ", ".join(f"{mean:.2f}" for mean in means), "its own is lowest")
    matched = rows[losses.argmin(axis=0)] == columns
    show("walks best matched by their own features", f"{matched.sum()} of {len(matched)}", "the diagonal")
    noise = max(abs(effect.loss) for effect in found.effects if effect.feature.startswith("noise"))
    show("most that a noise feature changes the loss", f"{noise:.4f}", "no impact")
    clusters = {(each.cluster, row) for each, row in zip(found.feature_sets, rows, strict=True)}
    count = len({cluster for cluster, _ in clusters})
    show(
        "clusters of feature sets",
        f"{count}, {'one for each behaviour' if len(clusters) == count == 4 else 'mixed'}",
        "",
    )
    named = sum(name.startswith("noise") for subgroup in found.subgroups for name in subgroup.conditions)
    show("SubTrails' first; noise conditions named", f"{found.subgroups[0].conditions}; {named}", "")


def main(models=MODELS):
    for model in models:
        for experiment in (one_behaviour, mixed_behaviours, higher_order, subgroups):
            print(f"{f'{model}: ' + experiment.__name__.replace('_', ' '):48}{'ours':52}the paper")
            wall, cpu = time.perf_counter(), time.process_time()
            experiment(Walkers(), model)
            print(f"  {time.perf_counter() - wall:.0f} s, {time.process_time() - cpu:.0f} s of CPU\n", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or MODELS)
