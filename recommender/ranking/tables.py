"""Pruned tables of the chance of each page after a page or a longer context, and their votes."""

from typing import NamedTuple, Self

import numpy as np
from msgspec import Struct

from recommender.arrays import Floats, Ints, Rows, among, highest
from recommender.models import markov
from recommender.ranking.forgetting import Trace
from recommender.ranking.queries import PROFILES, UNKNOWN, Queries

ROW_LIMIT = 32
ENTRY_LIMIT = 300_000  # of a table of contexts
CHANCE_FLOOR = 0.002  # chances are compared as logarithms down to about here
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Votes(NamedTuple):
    """Values for pages. Those of one query, column and page add up."""

    query: Ints
    column: Ints  # an index in the signal's VOTES
    page: Ints
    value: Floats


class Lookup:
    """Turns rows of a table into votes. For each row that a query looks up, it has a column and a factor."""

    def __init__(self, *places: tuple[int, float]) -> None:
        self._columns = np.array([column for column, _ in places])
        self._factors = np.array([factor for _, factor in places], np.float32)

    def votes(self, table: Rows, rows: Ints) -> Votes:
        """`rows` is queries x places, with UNKNOWN for none. Any further places are ignored."""
        query, place = (rows[:, : len(self._columns)] != UNKNOWN).nonzero()
        entry, pages, values = table.gather(rows[query, place])
        place = place[entry]
        return Votes(query[entry], self._columns[place], pages, values * self._factors[place])


def profile_votes(table: Rows, queries: Queries, first_column: int = 0) -> Votes:
    """Add up the rows of each query's pages, in a column for each of PROFILES."""
    query, profile, page, weight = queries.weighted_pages
    entry, pages, values = table.gather(page)
    return Votes(query[entry], profile[entry] + first_column, pages, values * weight[entry])


def profile_columns(name: str, *weights: float) -> dict[str, float]:
    """Name the columns of `profile_votes`, and give each its weight in the shortlist."""
    return {f"{name}, {profile}": weight for profile, weight in zip(PROFILES, weights, strict=True)}


def strongest_source(table: Rows, queries: Queries, page: int) -> tuple[int, float]:
    """For a batch of one, the query's page whose row gives most to `page`, and the value in that row, or 0."""
    sources, weight = queries.causes
    entry, pages, values = table.gather(sources)
    if not len(found := np.flatnonzero(pages == page)):
        return UNKNOWN, 0
    best = found[(values[found] * weight[entry[found]]).argmax()]
    return int(sources[entry[best]]), float(values[best])


def pruned(height: int, source: Ints, target: Ints, values: Floats, limit: int = ROW_LIMIT) -> Rows:
    kept = highest(source, values, limit)
    return Rows.of(height, source[kept], target[kept], values[kept], np.float16)


def shares(source: Ints, weight: Floats) -> Floats:
    """Each weight's share of its row, with additive smoothing."""
    share: Floats = weight / (np.bincount(source, weight)[source] + markov.SMOOTHING)
    return share


def context(first: Ints, second: Ints) -> Ints:
    """One 64-bit key for two numbers, either of which may be a key."""
    keys: Ints = (first.astype(np.uint64) * _MIXER + second.astype(np.uint64)) * _MIXER
    return keys


class ContextTable(Struct, frozen=True):
    """A table whose rows are found by a context's key. It keeps only the contexts of most weight."""

    keys: Ints  # in rising order
    rows: Rows

    @classmethod
    def of(cls, moves: markov.Moves, size: int) -> Self:
        """Count `moves`, whose sources are keys."""
        keys, numbers = np.unique(moves.source, return_inverse=True)
        source, target, weight = markov.capped(moves._replace(source=numbers), size)
        heaviest = np.argsort(-np.bincount(source, weight), kind="stable")
        kept = np.zeros(len(keys), bool)
        kept[heaviest[np.bincount(source).clip(max=ROW_LIMIT)[heaviest].cumsum() <= ENTRY_LIMIT]] = True
        entries = kept[source]
        source = (kept.cumsum() - 1)[source[entries]]
        return cls(keys[kept], pruned(int(kept.sum()), source, target[entries], shares(source, weight[entries])))

    def votes(self, lookup: Lookup, keys: Ints) -> Votes:
        return lookup.votes(self.rows, np.where(among(keys, self.keys), self.keys.searchsorted(keys), UNKNOWN))

    def forget(self, trace: Trace, keys: Ints, pages: Ints | None = None) -> None:
        """Clear the entry for each of `pages` after its key, or else whole rows. A key with none left goes too."""
        rows = self.keys.searchsorted(keys[is_there := among(keys, self.keys)])
        owners, entries = self.rows.entries(rows)
        trace.clear(
            self.rows, entries if pages is None else entries[self.rows.columns[entries] == pages[is_there][owners]]
        )
        trace.clear_keys(self.keys, rows[np.bincount(owners, self.rows.values[entries], len(rows)) == 0])
