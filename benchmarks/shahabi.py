"""Shahabi et al. 1997: recovering ten clusters of paths."""

from dataclasses import replace
from itertools import product

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score, confusion_matrix

from benchmarks.commands import analyze_lists
from recommender.analysis.clusters import analyze_clusters
from recommender.analysis.source import NO_LINK, TrailSet

PAGES, LINKS_PER_PAGE = 34, 4
SIZES = np.array([100, 115, 43, 56, 93, 140, 30, 84, 129, 150])
PAPER = {0.05: 0.10, 0.10: 0.27}
SEEDS = 20


def experiment(noise, seed, sizes=SIZES, from_home=False):
    """Paths around ten nuclei, and the nucleus of each.

    The paper's site and nuclei are not published, so these are random. As in its Markov chain, a path on a page of
    its nucleus takes the nucleus's link, or with the chance `noise` another. Elsewhere it takes any.
    """
    random = np.random.default_rng(seed)
    # Drawn with replacement, so that some pages have two links to one target, as on the paper's site.
    targets = (np.arange(PAGES)[:, None] + random.integers(1, PAGES, (PAGES, LINKS_PER_PAGE))) % PAGES
    trails, links, seconds = [], [], []
    for size in sizes:
        start, hops = 0 if from_home else random.integers(PAGES), random.integers(6, 11)
        way_on = nucleus(targets, start, hops, random)
        pages, taken = np.full((size, hops + 1), start), np.full((size, hops + 1), NO_LINK)
        for hop in range(hops):
            here = pages[:, hop]
            astray = (random.random(size) < noise) * random.integers(1, LINKS_PER_PAGE, size)
            link = np.where(way_on[here] == NO_LINK, random.integers(LINKS_PER_PAGE, size=size), way_on[here] + astray)
            link %= LINKS_PER_PAGE
            pages[:, hop + 1], taken[:, hop + 1] = targets[here, link], here * LINKS_PER_PAGE + link
        trails += pages.tolist()
        links.append(taken.ravel())
        seconds.append((random.uniform(5, 60, PAGES)[pages] * random.lognormal(0, 0.3, pages.shape)).ravel())
    made = replace(TrailSet.of(trails), links=np.concatenate(links), seconds=np.concatenate(seconds))
    return made, np.arange(len(sizes)).repeat(sizes)


def nucleus(targets, start, hops, random):
    """For each page, the link that a walk with no page twice takes from it."""
    while True:
        way_on, page = np.full(PAGES, NO_LINK), start
        for _ in range(hops):
            way_on[page] = random.integers(LINKS_PER_PAGE)
            page = targets[page, way_on[page]]
        if (way_on != NO_LINK).sum() == hops:
            return way_on


def size_error(truth, labels):
    """Each nucleus is matched with the cluster that holds most of it, one to one."""
    shared = confusion_matrix(truth, labels)
    true, found = shared.sum(axis=1), shared.sum(axis=0)
    rows, columns = linear_sum_assignment(shared, maximize=True)
    real = true[rows] > 0
    return np.mean(np.abs(found[columns] - true[rows])[real] / true[rows][real])


def wide_site(paths, pages=10_000):
    """Eight-step walks on a site whose pages have 20 links each, mostly to popular pages."""
    random = np.random.default_rng(0)
    targets = (pages ** random.random((pages, 20))).astype(int) - 1
    walks = np.zeros((paths, 8), int)
    for hop in range(1, 8):
        walks[:, hop] = targets[walks[:, hop - 1], random.integers(20, size=paths)]
    return walks.tolist()


def main():
    print("nuclei begin  noise   size error  worst  paper  adjusted Rand  worst  k when not given")
    for (begin, from_home), (noise, paper) in product((("anywhere", False), ("on one page", True)), PAPER.items()):
        errors, indices, chosen = [], [], []
        for seed in range(SEEDS):
            trails, truth = experiment(noise, seed, from_home=from_home)
            labels = analyze_clusters(trails, len(SIZES), seed=seed).labels
            errors.append(size_error(truth, labels))
            indices.append(adjusted_rand_score(truth, labels))
            chosen.append(analyze_clusters(trails, seed=seed).k)
        print(
            f"{begin:14}{noise:<7.0%}{np.mean(errors):11.1%}{max(errors):7.1%}{paper:7.0%}{np.mean(indices):15.2f}"
            f"{min(indices):7.2f}  median {np.median(chosen):g}, from {min(chosen)} to {max(chosen)}",
            flush=True,
        )
    print("\n100,000 paths, the whole command")
    many = {"34 pages": list(experiment(0.1, 0, np.full(10, 10_000))[0]), "10,000 pages": wide_site(100_000)}
    for site, trails in many.items():
        for method, flags in ("k-means, k chosen", ()), ("threshold, 30°", ("--angle", 30)):
            print(f"  {site:14}{method:19}{analyze_lists('clusters', trails, *flags)}", flush=True)
