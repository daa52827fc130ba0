"""Fit the weights that Footpath ships with, and write them to recommender/weights/.

Arguments: the folder of data that docs/benchmarks.md describes, and then a folder for each manual, as for `related`.
Each `--without=NAME` leaves a source out, which shows how the weights do on a site that they have not seen.
"""

import json
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from benchmarks import datasets, tastes
from benchmarks.blogs import Blog, NewsBlog
from benchmarks.visitors import Dataset
from recommender import weights
from recommender.arrays import Vector
from recommender.content import copies, related
from recommender.content.corpus import Corpus
from recommender.content.fitting import ContentFitter
from recommender.content.related import Pairs
from recommender.content.vectors import Vectors
from recommender.learner.fitting import past_of
from recommender.ranking.examples import cases, examples, sample
from recommender.ranking.features import layout
from recommender.ranking.network import WIDTHS, Examples, Network, softmax
from recommender.ranking.objectives import CLICKS, LISTS, Case, visit_query
from recommender.ranking.queries import NO_GROUP
from recommender.ranking.training import as_plain_data, fit_signals
from recommender.settings import Settings
from recommender.trails import Trails
from tests.rigs.history import catalog_of, table

# What each source weighs. The manuals share theirs equally.
RELATED_SOURCES = {"manuals": 3.2, "office": 0.5, "artists": 0.3, "blogs": 0.8}
LIST_SOURCES = {
    "office": 1.2, "artists": 1, "nasa": 0.5, "wikispeedia": 0.3, "manuals": 0.8,
    "tastes": 0.8, "blogs": 1, "tiny": 0.3,  # simulated
}  # fmt: skip
CLICK_SOURCES = {"nasa": 1, "wikispeedia": 1, "blogs": 0.3, "tiny": 0.3}
SHARES = (0, 0.003, 0.02, 0.15, 0.7)  # of a site's visits that the signals have seen: from a new site to an old one
CASES = 4000  # from one site at one share
NETWORKS, EPOCHS, DECAY = 2, 6, 0.03  # there are far more examples than one site has
LEAST_SLOPE = 0.01
RISING_FEATURES = ("Text: words", "Neighbours: ", "Readership: ")  # besides the votes
# A site soon learns its own clicks. Until then only counts that one address cannot sway should rank them.
CLICK_FEATURES = (
    *(f"Traversals: {name}" for name in ("current", "previous", "third", "earlier", "twice")),
    *("Contexts: ", "Covisits: rules", "Covisits: earlier rules", "Popularity: popular", "Habits: ", "Links: "),
)
POWERS = (0.6, 1, 1.4)  # of age, on the simulated sites of news
PENALTY = 0.0005  # on the squares of the weights of related pages


def related_weights(labelled):
    """A softmax over each page's candidates. `labelled` has a weight, a catalog and each page's right answers."""
    tables = [(weight, *_pair_table(catalog, answers)) for weight, catalog, answers in labelled]
    names = list(dict.fromkeys(name for _, _, columns, _ in tables for name in columns))
    tables = [
        (weight, page, np.column_stack([columns.get(name, 0 * gains) for name in names]), gains / gains.sum())
        for weight, page, columns, gains in tables
    ]

    def loss(vector):
        value, gradient = PENALTY * vector @ vector, 2 * PENALTY * vector
        for weight, page, features, gains in tables:
            odds = np.exp(features @ vector)
            chance = odds / np.bincount(page, odds)[page]
            value -= weight * gains @ np.log(chance)
            gradient += weight * (chance * np.bincount(page, gains)[page] - gains) @ features
        return value, gradient

    # Only the menu may count against a page.
    bounds = [(None, 0) if name == "in the menu" else (0, None) for name in names]
    return dict(
        zip(names, minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds).x.round(3).tolist(), strict=True)
    )


def _pair_table(catalog, answers):
    corpus = Corpus.of(catalog)
    vectors, urls = Vectors.of(corpus), corpus.pages.urls
    pairs = Pairs.around(np.flatnonzero(corpus.is_content), vectors)
    pairs = related.comparable(pairs, corpus, copies.twins(pairs, corpus, vectors, copies.subpages(corpus)))
    gains = np.array([urls[other] in answers.get(urls[one], ()) for one, other in zip(*pairs[:2], strict=True)], float)
    right = np.bincount(pairs.one, gains)[pairs.one]
    columns = {name: values[right > 0] for name, values in related.features(pairs, corpus, vectors)}
    return pairs.one[right > 0], columns, gains[right > 0] / np.sqrt(right[right > 0])


def neighbours_in(data):
    """The pages that came within two steps of each page, in the known part of any trail."""
    found = defaultdict(set)
    for visitor in data.visitors:
        for at, step in enumerate(visitor.known):
            found[step.url].update(later.url for later in visitor.known[at + 1 : at + 3])
    return found


def past(views, catalog):
    return past_of(Trails.of(views, catalog), catalog, Settings(), ContentFitter())


def visit_examples(objective, whole, *, histories=True, most=CASES, shares=SHARES):
    """Examples from a site's visits, for signals that have seen each of `shares` of them.

    Without a crawl, nothing tells a visitor's taste from the links that they followed, so leave out `histories`.
    """
    random = np.random.default_rng(0)
    for start in map(whole.time_at, shares):
        earlier = whole.until(start)
        signals = list(fit_signals(earlier, objective.signals).values())
        asked = cases(objective, whole, earlier.known, sample(whole, start, None, random)[:most], random)
        asked = (case for case in asked if histories or case.query.group == NO_GROUP)
        yield from examples(objective, earlier, signals, asked)


def editors_examples(catalog, answers):
    """Examples from a site with no visits, whose editors said which pages belong to each."""
    new = past(table([]), catalog)
    numbers = new.pages.merged_numbers()
    asked = [
        Case(
            visit_query([numbers[page]], new.content),
            Vector(
                np.array([numbers[url] for url in sorted(right)], int), np.ones(len(right)) / np.sqrt(len(right) or 1)
            ),
        )
        for page, right in answers.items()
    ]
    return examples(LISTS, new, list(fit_signals(new, LISTS.signals).values()), asked)


def joined(parts):
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


def monotone(objective):
    """Return a constraint under which more votes always raise a page, so that no site unlike these turns them round.

    Every other unit falls with the votes, and the sign of each weight that follows makes up for it.
    """
    names = layout(objective.signals)
    is_vote = np.arange(len(names.page_features)) < 2 * len(names.vote_weights)
    rows = np.flatnonzero(is_vote | [name.startswith(RISING_FEATURES) for name in names.page_features])
    signs = np.array([-1 if "dislikes" in names.page_features[at] else 1 for at in rows])
    unused = [objective is CLICKS and not name.startswith(CLICK_FEATURES) for name in names.page_features]
    first, second = (np.resize([1, -1], width) for width in WIDTHS)

    def constrain(layers):
        for layer, part, sign, least in (
            (layers.of_page, rows, np.outer(signs, first), 0),
            (layers.second, ..., np.outer(first, second), 0),
            (layers.last, ..., second, 0),
            (layers.direct, rows, signs, LEAST_SLOPE),
        ):
            layer[part] = sign * np.maximum(sign * layer[part], least)

        layers.of_page[unused], layers.direct[unused] = 0, 0

    return constrain


def network(objective, sources):
    """Train on pairs of a weight and some examples."""
    size = sum(len(source.gains) for _, source in sources) / sum(weight for weight, _ in sources)
    parts = []
    for weight, source in sources:
        # A small source is repeated, since a few heavy examples would make the steps uneven.
        repeats = max(1, round(weight * size / len(source.gains) / 2))
        scale = np.float32(weight * size / repeats / source.gains.sum())
        parts += [source._replace(gains=source.gains * scale)] * repeats
    everything = joined(parts)
    trained = [Network.train(everything, seed, EPOCHS, DECAY, monotone(objective)) for seed in range(NETWORKS)]
    return Network.weighted_sum(trained, [1 / NETWORKS] * NETWORKS)


def with_recency(trained):
    """No other source has dates. So what age counts for is fitted last, and is added to the score as it stands."""
    blogs = [NewsBlog(seed, power) for seed, power in enumerate(4 * POWERS)]
    pasts = [past(blog.views((100, 1000)[at % 2]), blog.catalog) for at, blog in enumerate(blogs)]
    # It is for new sites. An older one trains a correction, and its readers' counts favour the latest anyway.
    asked = {"histories": False, "most": 700, "shares": SHARES[:2]}
    features, of_queries, offset, gains = joined(part for one in pasts for part in visit_examples(LISTS, one, **asked))
    own = np.flatnonzero([name.startswith("Recency: ") for name in layout(LISTS.signals).page_features])
    trained.layers.direct[own] = 0
    offset, features = offset + trained.scores(features, of_queries), features[..., own].astype(float)
    gains = gains / gains.sum()

    def loss(vector):
        chances = softmax(offset + features @ vector)
        error = chances * gains.sum(axis=1, keepdims=True) - gains
        return -(gains * np.log(chances)).sum(), np.tensordot(error, features)

    trained.layers.direct[own] = minimize(loss, np.zeros(len(own)), jac=True, bounds=[(LEAST_SLOPE, None)] * len(own)).x
    return trained


def write(name, value):
    lines = (f" {json.dumps(key)}: {json.dumps(part, separators=(',', ':'))}" for key, part in value.items())
    Path(weights.__file__).with_name(f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    weights.shipped.cache_clear()
    print(f"Wrote {name}.json", flush=True)


def fit_all(data, manuals, without, scratch):
    """No source gives its hidden views: those are what `lists` and `accuracy` ask about."""
    sites = {name: Dataset(data / "sites" / name) for name in ("office", "artists")}
    sites["tastes"] = Dataset(tastes.write(scratch / "tastes"))
    catalogs = {name: datasets.crawled_dataset(site) for name, site in sites.items()}
    blogs = [Blog(seed, searched=seed >= 18) for seed in range(27)]
    labelled = {
        "manuals": list(map(datasets.manual, manuals)),
        "blogs": [(blog.catalog, blog.peers()) for blog in blogs],
        **{name: [(catalogs[name], neighbours_in(sites[name]))] for name in ("office", "artists")},
    }
    write("related", related_weights([
        (weight / len(labelled[name]), catalog, answers)
        for name, weight in RELATED_SOURCES.items() if name not in without for catalog, answers in labelled[name]
    ]))  # fmt: skip

    nasa, games = (datasets.log_views(data / "nextpage" / name) for name in ("nasa", "wikispeedia"))
    tiny = [Blog(seed, tiny=True) for seed in range(40)]
    pasts = {
        **{name: [past(site.views(1), catalogs[name])] for name, site in sites.items()},
        "nasa": [past(nasa, catalog_of(bare=" ".join(nasa["url"].unique().sort())))],
        "wikispeedia": [past(games, datasets.wikispeedia_catalog(data / "trails"))],
        "blogs": [past(blog.views((60, 300, 1000)[at % 3]), blog.catalog) for at, blog in enumerate(blogs)],
        "tiny": [past(blog.views((15, 60)[at % 2]), blog.catalog) for at, blog in enumerate(tiny)],
    }

    def sources(objective, name, weight):
        if name == "manuals":
            return [(weight / len(manuals), joined(editors_examples(*one))) for one in labelled[name]]
        limits = {"histories": name != "nasa", "most": 2 * CASES // (len(pasts[name]) + 1)}
        return [(weight, joined(part for one in pasts[name] for part in visit_examples(objective, one, **limits)))]

    for objective, shares in (LISTS, LIST_SOURCES), (CLICKS, CLICK_SOURCES):
        found = [one for name in shares if name not in without for one in sources(objective, name, shares[name])]
        trained = network(objective, found)
        write(objective.name, as_plain_data(with_recency(trained) if objective is LISTS else trained, objective))


def main():
    folders = [Path(argument) for argument in sys.argv[1:] if not argument.startswith("--without=")]
    if len(folders) < 2:
        sys.exit(__doc__)
    without = {argument.removeprefix("--without=") for argument in sys.argv[1:]}
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1, "blas"):
        fit_all(folders[0], folders[1:], without, Path(scratch))


if __name__ == "__main__":
    main()
