"""The best content below each page that is not content itself."""

import numpy as np

from recommender.arrays import Flags, Floats, Ints, highest, places
from recommender.content.corpus import Corpus
from recommender.content.matrices import matrix, strongest
from recommender.content.model import PageKind

ROW_LIMIT = 32
MENU_LINK = 0.02  # beside a link in the main content
LEVEL = 0.3  # what is left of a page's weight for each listing on the way to it
LEVELS = 3
_HALF_PLACE = 20  # the place in a listing at which a page counts half: the newest or the first to read lead


def below(corpus: Corpus, is_live: Flags) -> tuple[Ints, Ints, Floats]:
    """Return the hub, a page below it and its score. A page scores by how near it is, and how many others cite it."""
    graph, shape = corpus.graph.distinct(), (corpus.size, corpus.size)
    cited = np.bincount(graph.target[graph.in_main & corpus.is_content[graph.source]], minlength=corpus.size)
    is_hub = corpus.pages.public & ~corpus.is_content
    # Only the home page's menu shows what is below it. On another page, the menu is the same as everywhere.
    counts = (graph.in_main | (graph.source == corpus.home)) & (corpus.kinds[graph.target] != PageKind.FURNITURE)
    versions = corpus.versions.numbers
    counts &= is_live[graph.target] & corpus.versions.suit(versions[graph.source], versions[graph.target])
    graph = graph.only(is_hub[graph.source] & counts)
    order, place = places(graph.source, -graph.rank)
    graph = graph.only(order)
    weight = np.where(graph.in_main, 1, MENU_LINK) / (1 + place / _HALF_PLACE)

    ends = corpus.is_content[graph.target]
    merit = (1 + np.log1p(cited)) * np.where(corpus.everywhere, LEVEL, 1)
    direct = matrix(graph.source[ends], graph.target[ends], (weight * merit[graph.target])[ends], shape)
    onward = strongest(matrix(graph.source[~ends], graph.target[~ends], weight[~ends], shape), ROW_LIMIT)
    # Shared out, or a page in many tags would outscore those that the hub itself lists.
    onward.data *= LEVEL / np.maximum(onward.sum(axis=1), 1).repeat(np.diff(onward.indptr))
    found = direct
    for _ in range(LEVELS):
        found = direct.maximum(onward @ strongest(found, ROW_LIMIT))
    found = strongest(found - found.multiply(corpus.in_sight > 0), ROW_LIMIT)
    (source, target), score = found.tocoo().coords, found.data
    kept = highest(source, score, ROW_LIMIT)
    return source[kept], target[kept], score[kept]
