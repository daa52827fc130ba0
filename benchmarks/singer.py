"""Singer et al. 2014: the order of the chain."""

import sys

import numpy as np

from benchmarks.commands import analyze, analyze_lists, run

# From PathTools, the authors' code.
LIKELIHOODS = (-12879069.45, -8210789.62, -7580863.29, -7345028.85)
EVIDENCES = (-12879180.92, -8212490.34, -7597687.41, -7458855.74)
PLAIN_PYTHON = """
import gzip, sys
with (gzip.open if sys.argv[1].endswith(".gz") else open)(sys.argv[1], "rt") as file:
    trails = [line.split() for line in file]
"""
ROUNDS = 5


def show(name, found, paper):
    best = ", ".join(str(found["best"][criterion]) for criterion in ("aic", "bic", "bayes", "cross_validation"))
    print(f"{name:34}{found['trails']:>9,}{found['steps']:>11,}  {best:14}{paper}", flush=True)


def find(folder, *patterns):
    found = [path for pattern in patterns for path in sorted(folder.rglob(pattern))]
    return found[0] if found else sys.exit(f"{folder} holds no {' or '.join(patterns)}")


def random_trails(pages, trails, mean_length):
    """Every step is uniform, and so is the chance that it is the last."""
    random = np.random.default_rng(0)
    lengths = random.geometric(1 / mean_length, trails)
    return [trail.tolist() for trail in np.split(random.integers(pages, size=lengths.sum()), lengths.cumsum()[:-1])]


def published(folder):
    msnbc = find(folder, "msnbc990928.seq*")
    games = find(folder, "paths_finished.tsv*", "wikispeedia-finished*"), "--min-length", 2
    topics = "--topics", find(folder, "*categories.tsv*")
    show("Wikispeedia's topics", analyze("order", *games, *topics, "--drop-unmapped").json(), "2, 2, 2, 2")
    show("  keeping uncategorised pages", analyze("order", *games, *topics).json(), "")
    show("Wikispeedia's pages", analyze("order", *games).json(), "0, 0, 0, 0 on Wikigame's pages")
    whole = analyze("order", msnbc, "--min-length", 2)
    show("MSNBC", whole.json(), "3, 2, 3, 3")

    print(f"\n{'order':6}{'log-likelihood':>16}{'PathTools':>16}{'log evidence':>16}{'PathTools':>16}")
    for fit, likelihood, evidence in zip(whole.json()["orders"], LIKELIHOODS, EVIDENCES, strict=False):
        figures = fit["log_likelihood"], likelihood, fit["log_evidence"], evidence
        print(f"{fit['order']:<6}" + "".join(f"{figure:16.2f}" for figure in figures))

    rounds = [
        (run(sys.executable, "-c", PLAIN_PYTHON, msnbc), analyze("order", msnbc, "--min-length", 2, "--folds", 0))
        for _ in range(ROUNDS)
    ]
    plain, ours = (min(runs) for runs in zip(*rounds, strict=True))
    print(f"\nMSNBC to order 5, the whole command, best of {ROUNDS}")
    print(f"  reading and splitting in Python  {plain}")
    print(f"  --folds 0                        {ours}: {ours.wall / plain.wall:.1f} x ({ours.cpu / plain.cpu:.1f} x)")
    print(f"  10 folds, once                   {whole}")


def main(folder=None):
    print(f"{'':34}{'trails':>9}{'steps':>11}  {'ours':14}paper (AIC, BIC, Bayes, cross-validation)")
    show("Random trails over 25 topics", analyze_lists("order", random_trails(25, 40_000, 26)).json(), "0 or 1")
    wide = analyze_lists("order", random_trails(100_000, 200_000, 7.5))
    show("Random trails over 100,000 pages", wide.json(), "")
    if folder is None:
        print("MSNBC and Wikispeedia are skipped: give --data.")
    else:
        published(folder)
    found = wide.json()
    print(f"\nOrder 5 on {found['states']:,} pages, {found['orders'][-1]['parameters']:.0e} parameters: {wide}")
