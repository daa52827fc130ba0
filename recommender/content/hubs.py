"""The best content below each page that is not content itself."""

import numpy as np
from scipy.sparse import csr_array

from recommender.arrays import Flags, Floats, Ints, highest, places
from recommender.content.corpus import Corpus
from recommender.content.matrices import entries, matrix, strongest, unit
from recommender.content.model import PageKind

ROW_LIMIT = 32
MENU_LINK = 0.02  # beside a link in the main content
LEVEL = 0.3  # what is left of a page's weight for each listing on the way to it
LEVELS = 3
BESIDE = 0.01  # the weight of a page that is only related to those in a grid
_HALF_PLACE = 20  # the place in a listing at which a page counts half: the newest or the first to read lead


def below(corpus: Corpus, is_live: Flags, related: csr_array) -> tuple[Ints, Ints, Floats, Flags]:
    """Return the hub, a page, its score, and whether it is below the hub or only `related` to those in its grid.

    A page scores by how near it is, and how many others cite it.
    """
    graph, shape = corpus.distinct_links, (corpus.size, corpus.size)
    cited = np.bincount(graph.target[graph.in_main & corpus.is_content[graph.source]], minlength=corpus.size)
    is_hub = corpus.pages.public & ~corpus.is_content
    # A list goes on through its pager, though that is often marked as a menu.
    graph = graph._replace(in_main=graph.in_main | (entries(corpus.in_sight, graph.source, graph.target) > 0))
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
    filters, unfiltered = np.array(list(corpus.filters.items()), int).reshape(-1, 2).T
    onward = onward.maximum(matrix(filters, unfiltered, np.full(len(filters), LEVEL), shape))
    # Shared out, or a page in many tags would outscore those that the hub itself lists.
    onward.data *= LEVEL / np.maximum(onward.sum(axis=1), 1).repeat(np.diff(onward.indptr))
    found = direct
    for _ in range(LEVELS):
        found = direct.maximum(onward @ strongest(found, ROW_LIMIT))
    # A grid that shows all there is leaves nothing below to suggest.
    in_sight = corpus.in_sight > 0
    beyond = found.maximum(BESIDE * unit(strongest(direct.multiply(in_sight).tocsr(), ROW_LIMIT) @ related))
    beyond = strongest(beyond - beyond.multiply(in_sight), ROW_LIMIT)
    (source, target), score = beyond.tocoo().coords, beyond.data
    kept = highest(source, score, ROW_LIMIT)
    return source[kept], target[kept], score[kept], entries(found, source[kept], target[kept]) > 0
