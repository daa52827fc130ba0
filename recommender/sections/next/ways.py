"""What visitors do after a page that is special to that page, and not what they do everywhere."""

from typing import NamedTuple, Self

import numpy as np
from msgspec import Struct

from recommender.arrays import Flags, Floats, Ints, Rows, highest
from recommender.content.model import PageKind
from recommender.models import markov
from recommender.models.markov import SEVERAL, SMOOTHING, Moves
from recommender.ranking import fallback
from recommender.sections.base import Evidence
from recommender.sections.context import SharedModels, Visit

ROW_LIMIT = 24
DEVIATIONS = 2.0  # by which a count must exceed what the other pages would give
# A listing, furniture or a link on every page is the real answer only if this share of visitors go there, and that
# is so many times what it is elsewhere.
REAL_SHARE, REAL_LIFT = 0.2, 3.0
SHORTCUT = 1.5  # the worth of a page that is read later, beside one that is opened next
EARLIER = 0.25  # the weight of the page before the current one


class _Counted(NamedTuple):
    source: Ints
    target: Ints
    weight: Floats
    arriving: Floats  # by page, from anywhere
    everyone: float  # who could have arrived


class Ways(Struct, frozen=True):
    """Rows by page, of public pages. A way is telling by the share of its count that chance does not explain."""

    steps: Rows  # the pages opened next, by how telling that is
    later: Rows  # the pages read two to five new pages on, by their share of the visitors
    later_telling: Floats  # for each entry of `later`
    followed: Rows  # the pages that a link was seen to lead to, though the crawler found none
    readers: Floats  # by page

    @classmethod
    def fit(cls, evidence: Evidence) -> Self:
        trails, models = evidence.trails, evidence.models
        public, leaving, size = models.pages.public, models.traversals.totals, len(models.pages.urls)
        moves = trails.traversals()
        source, target, count = markov.capped(_to(moves, public), size)
        counted = _Counted(source, target, count, np.bincount(target, count, size), float(leaving.sum()))
        source, target, _, telling = _telling(counted, leaving, models)
        steps = Rows.of(size, source, target, telling)

        readings = _to(trails.readings(), public & (models.content.kinds != PageKind.LISTING))
        # By visitors, since one path leads to a page from several before it, and those are no other way there.
        everyone = float(_once_each(moves, np.zeros_like(moves.target), 1)[0])
        counted = _Counted(*markov.capped(readings, size), _once_each(readings, readings.target, size), everyone)
        source, target, count, telling = _telling(counted, leaving, models)
        later = Rows.of(size, source, target, count / (np.maximum(leaving[source], count) + SMOOTHING))

        source, target, count = markov.capped(_to(trails.traversals(by_link=True), public), size)
        holders, linked, _ = models.links.gather(np.arange(size))
        unlinked = ~np.isin(source.astype(np.int64) << 32 | target, holders.astype(np.int64) << 32 | linked)
        followed = Rows.of(size, source[unlinked], target[unlinked], count[unlinked])
        return cls(steps, later, telling.astype(np.float32), followed, (trails.audience * public).astype(np.float32))

    def destinations(self, visit: Visit, untold: float) -> dict[int, float]:
        """The worth of a shortcut to each page that people go on to read. `untold` is the least that one is telling."""
        found: dict[int, float] = {}
        for page, weight in zip(fallback.recent(visit.steps)[::-1], (SHORTCUT, SHORTCUT * EARLIER), strict=False):
            if page is not None and (span := slice(*self.later.starts[page : page + 2])).start < span.stop:
                worths = weight * self.later.values[span] * np.maximum(self.later_telling[span], untold)
                for end, worth in zip(self.later.columns[span].tolist(), worths.tolist(), strict=True):
                    found[end] = found.get(end, 0) + worth
        return found


def _to(moves: Moves, wanted: Flags) -> Moves:
    kept = wanted[moves.target]
    return Moves._make(part[kept] for part in moves)


def _once_each(moves: Moves, pages: Ints, size: int) -> Floats:
    """Add up the moves' weights by `pages`, with each visitor once for a page."""
    _, first = np.unique(moves.visitor.astype(np.int64) * size + pages, return_index=True)
    return np.bincount(pages[first], moves.weight[first], size).astype(float)


def _telling(counted: _Counted, leaving: Floats, models: SharedModels) -> tuple[Ints, Ints, Floats, Floats]:
    """Keep the ways that several visitors took. Return sources in order, targets, counts, and how telling each is."""
    (source, target, count, arriving, everyone), content = counted, models.content
    elsewhere = (arriving[target] - count).clip(0) + SMOOTHING / max(len(models.pages.titles), 1)
    expected = leaving[source] * elsewhere / ((everyone - leaving[source]).clip(0) + SMOOTHING)
    is_plain = (content.kinds[target] == PageKind.CONTENT) & ~content.everywhere[target]
    expected[~is_plain] *= REAL_LIFT
    telling = 1 - np.maximum(expected + DEVIATIONS * np.sqrt(expected), 1) / count
    is_real = (telling > 0) & (count >= REAL_SHARE * leaving[source]) & (target != content.home)
    # Most visitors leave the home page by the menu, and need no help with that.
    is_real &= (source != content.home) | ~content.everywhere[target] | (content.kinds[target] == PageKind.CONTENT)
    kept = np.flatnonzero((count >= SEVERAL) & (is_plain | is_real))
    kept = kept[highest(source[kept], count[kept], ROW_LIMIT)]
    return source[kept], target[kept], count[kept], telling[kept].clip(0)
