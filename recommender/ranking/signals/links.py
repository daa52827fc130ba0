"""The site's own links, from the current page and the two before it. They serve pages with few or no visits."""

from typing import ClassVar, Self

import numpy as np

from recommender.arrays import Flags, Rows, highest, places
from recommender.catalog.link_graph import LinkGraph
from recommender.content.model import Change
from recommender.ranking.forgetting import Trace
from recommender.ranking.past import Past
from recommender.ranking.queries import Queries
from recommender.ranking.signal import Signal
from recommender.ranking.tables import Lookup, Votes

ROW_LIMIT = 64
# Far enough apart that position and rarity, each worth a factor of 2 at most, only order links of one kind.
CONTENT, MENU, EVERYWHERE = 1.0, 0.1, 0.01
_LOOKUP = Lookup((0, 1), (1, 1), (1, 0.5))


class Links(Signal, frozen=True):
    VOTES: ClassVar = {"current": 0.3, "earlier": 0.03}

    table: Rows

    @classmethod
    def fit(cls, past: Past) -> Self:
        return cls(past.links)

    def updated(self, change: Change) -> Self:
        return type(self)(change.links)

    def forget(self, trace: Trace) -> None:
        """It has learned nothing from visitors."""

    def votes(self, queries: Queries) -> list[Votes]:
        return [_LOOKUP.votes(self.table, queries.recent)]


def link_weights(graph: LinkGraph, public: Flags) -> Rows:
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
    return Rows.of(size, source[kept], target[kept], weight[kept]).editable()
