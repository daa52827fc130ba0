"""Taking one visitor's views out of fitted tables, with no new fit.

Whatever may rest on those views alone is overwritten. So a little that others did goes too, until the next fit.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from recommender.arrays import Floats, Ints, Rows
from recommender.models.markov import REPEAT_BONUS, Counts
from recommender.packing.draft import Draft
from recommender.ranking.past import LOOK_BACK
from recommender.ranking.queries import UNKNOWN, Queries, Query, pair_keys

_ROUNDING = 1e-3


class Trace:
    """What a visitor did, by page number. Making it subtracts the most that they can have added to the counts."""

    def __init__(
        self, draft: Draft, visitor: int, steps: Sequence[tuple[int, int]], visitors: Floats, traversals: Counts
    ) -> None:
        """Each step is a source, which may be UNKNOWN, and a page. `visitors` counts those of each page."""
        self.draft, self.visitor = draft, np.uint64(visitor)
        named, self.trail = np.array(steps, int).reshape(-1, 2).T
        self.pages = np.setdiff1d([named, self.trail], UNKNOWN)
        opened = np.unique(self.trail)
        draft.put(visitors, opened, (visitors[opened] - 1).clip(0))
        self.lone = self.pages[visitors[self.pages] < _ROUNDING]  # those that no one else is known to have opened

        before = np.append(UNKNOWN, self.trail)[:-1]
        taken = pair_keys(np.where(named == UNKNOWN, before, named), self.trail)
        # Back ignores its source.
        taken = np.sort(np.append(taken, np.setdiff1d(pair_keys(before, self.trail), taken)))
        owners, entries = traversals.rows.entries(self.pages)
        keys, counts = pair_keys(self.pages[owners], traversals.rows.columns[entries]), traversals.rows.values[entries]
        repeats = taken.searchsorted(keys, "right") - taken.searchsorted(keys)
        left = (counts - (repeats > 0) * (1 + REPEAT_BONUS * (1 - 1 / repeats.clip(1)))).clip(0)
        draft.put(traversals.rows.values, entries, left)
        lost = np.bincount(owners, counts - left, len(self.pages))
        draft.put(traversals.totals, self.pages, (traversals.totals[self.pages] - lost).clip(0))
        self._common = keys[left > _ROUNDING]
        self.own_steps = np.divmod(np.setdiff1d(taken[taken >= 0], self._common), 1 << 32)  # sources and targets
        self.out_of_pairs(traversals.rows)

    @cached_property
    def recent(self) -> Ints:
        """For each step, `Queries.recent` just before it."""
        trail = self.trail.tolist()
        return Queries([Query.of_visit(trail[max(at - LOOK_BACK, 0) : at]) for at in range(len(trail) or 1)]).recent

    def out_of_pairs(self, *tables: Rows, backward: bool = False) -> None:
        """Clear the entries between the visitor's pages, unless others went from the one to the other too."""
        for table in tables:
            owners, entries = table.entries(self.pages)
            rows, columns = self.pages[owners], table.columns[entries]
            is_common = np.isin(pair_keys(columns, rows) if backward else pair_keys(rows, columns), self._common)
            is_own = np.isin(columns, self.pages) & ~is_common | np.isin(rows, self.lone)
            self.clear(table, entries[is_own], rows[is_own])

    def out_of_pages(self, *arrays: np.ndarray) -> None:
        """Make the lone pages like an unknown one, in arrays by page whose last row is for that."""
        for array in arrays:
            self.draft.put(array, self.lone, array[UNKNOWN])

    def clear(self, table: Rows, entries: Ints, columns: Ints | int = 0) -> None:
        """Overwrite entries with no weight. Where their presence counts, give the row's own page as the column."""
        self.draft.put(table.columns, entries, columns)
        self.draft.put(table.values, entries, 0)

    def clear_keys(self, keys: Ints, places: Ints) -> None:
        """Overwrite some sorted keys, each with the one before it, which a search finds first."""
        for place in np.unique(places).tolist():
            self.draft.put(keys, np.arange(place, keys.searchsorted(keys[place], "right")), place and keys[place - 1])
