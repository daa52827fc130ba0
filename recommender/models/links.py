"""A prior for the next page from the site's own links, for pages with few or no visits."""

import numpy as np

from recommender.arrays import Flags, Rows, highest, places
from recommender.catalog.link_graph import LinkGraph

ROW_LIMIT = 64
# Far enough apart that position and rarity, each worth a factor of 2 at most, only order links of one kind.
CONTENT, MENU, EVERYWHERE = 1.0, 0.1, 0.01


def fit(graph: LinkGraph, public: Flags) -> Rows:
    """Give each page's public targets weights that add up to 1."""
    size, graph = len(public), graph.only(public[graph.target]).distinct()
    source, target, in_main, *_ = graph
    share, everywhere = graph.spread(size)
    order, place = places(source * 2 + in_main, -graph.position)
    position = np.empty(len(order))
    position[order] = place
    weight = np.where(everywhere, EVERYWHERE, np.where(in_main, CONTENT, MENU))
    weight *= (0.5 + 0.5 / (1 + position / 5)) * (1 - share / 2)
    weight /= np.bincount(source, weight)[source]
    kept = highest(source, weight, ROW_LIMIT)
    return Rows.of(size, source[kept], target[kept], weight[kept])
