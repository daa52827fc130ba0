"""Markov link prediction over the pages that visitors stayed on: the next one, later ones, and those before."""

from typing import ClassVar, Self

import numpy as np

from recommender.arrays import Flags, Floats, Ints, Rows, Vector, total
from recommender.content.model import PageKind
from recommender.models import markov
from recommender.models.markov import SEVERAL, SMOOTHING
from recommender.ranking.forgetting import Trace
from recommender.ranking.past import AHEAD, Past
from recommender.ranking.queries import PROFILES, UNKNOWN, Queries
from recommender.ranking.signal import Reason, Signal
from recommender.ranking.tables import Votes, profile_columns, profile_votes, pruned, strongest_source

OFTEN = 0.05  # of a page's visitors
DEVIATIONS = 2.0  # by which a count must exceed chance to be significant
# The menu, furniture or a listing is the answer on a page if this share of its visitors go there next, and that is so
# many times the share elsewhere.
ANSWER_SHARE, ANSWER_LIFT = 0.2, 3.0
SHORTCUT_SHARE = 0.1  # several visitors beyond this share make a wanted page that no link offers a shortcut


class Readings(Signal, frozen=True):
    """The tables hold shares of a page's visitors, including those who went nowhere."""

    VOTES: ClassVar = {
        **profile_columns("next", 2, 0.5, 1),
        **profile_columns("later", 1, 0.3, 0.5),
        **profile_columns("before", 0.3, 0.1, 0.2),
    }
    QUERY_FEATURES: ClassVar = ("visitors", "length")

    next: Rows
    later: Rows
    before: Rows
    answers: Rows  # the pages that are not `wanted` in general, but are so here. They get no votes.
    shortcuts: Rows
    visitors: Floats  # by page, and last for UNKNOWN

    @classmethod
    def fit(cls, past: Past) -> Self:
        steps, size, visitors = past.steps, past.size, past.audience(past.steps.weight)

        def shares(source: Ints, target: Ints, count: Floats, kept: Flags) -> Rows:
            return pruned(size, source[kept], target[kept], (count / (visitors[source] + SMOOTHING))[kept])

        taken = np.flatnonzero((steps.source != UNKNOWN) & past.pages.public[steps.page] & (steps.stay > 0))
        moves = past.moves(taken, steps.source[taken])
        source, target, count = markov.capped(moves._replace(weight=moves.weight * steps.stay[taken]), size)
        is_wanted, later = past.wanted[target], _later(past)
        both = total(Vector(source * size + target, count), later)
        (start, end), (earlier, read) = np.divmod(later.pages, size), np.divmod(both.pages, size)
        is_shortcut = past.wanted[read] & (both.values > _chance(earlier, read, both.values, ANSWER_LIFT))
        is_shortcut &= both.values >= SEVERAL + SHORTCUT_SHARE * visitors[earlier]
        is_shortcut[is_shortcut] = ~past.has_link(earlier[is_shortcut], read[is_shortcut])
        return cls(
            shares(source, target, count, is_wanted),
            shares(start, end, later.values, past.wanted[end]),
            shares(read, earlier, both.values, past.wanted[earlier] & past.wanted[read]),
            shares(source, target, count, ~is_wanted & _is_answer(past, source, target, count, visitors)),
            shares(earlier, read, both.values, is_shortcut),
            visitors.astype(np.float32),
        )

    def forget(self, trace: Trace) -> None:
        trace.out_of_pairs(self.next, self.later, self.answers, self.shortcuts)
        trace.out_of_pairs(self.before, backward=True)

    def votes(self, queries: Queries) -> list[Votes]:
        tables = self.next, self.later, self.before
        return [profile_votes(table, queries, at * len(PROFILES)) for at, table in enumerate(tables)]

    def query_features(self, queries: Queries) -> list[Floats]:
        return [np.log1p(np.column_stack((self.visitors[queries.recent[:, 0]], queries.length)))]

    def reason(self, queries: Queries, page: int) -> Reason | None:
        here = queries.here
        opened, reached = (0, 0) if here == UNKNOWN else (self.next.at(here, page), self.later.at(here, page))
        if self._is_common(here, opened, OFTEN):
            return Reason("reason_often_next")
        if self._is_common(here, reached, OFTEN):
            return Reason("reason_destination")
        for table in self.next, self.later:
            source, share = strongest_source(table, queries, page)
            if source != here and self._is_common(source, share, OFTEN):
                return Reason("reason_after", source)
        return Reason("reason_opened_next") if self._is_common(here, opened, 0) else None

    def _is_common(self, source: int, share: float, least: float) -> bool:
        """Whether a share from the tables stands for several visitors, and for `least` of those of the page."""
        count = share * (self.visitors[source] + SMOOTHING) * 1.001  # the tables round
        return bool(count >= max(SEVERAL, least * self.visitors[source]))


def _later(past: Past) -> Vector:
    """Count the pages read two to AHEAD new pages on, by `source * size + target`.

    After a click on the menu most visitors read what they would from anywhere, so only the excess over chance counts.
    """
    steps, size, new = past.steps, past.size, np.flatnonzero(past.new)
    pairs = (np.stack((new[:-distance], new[distance:])) for distance in range(2, AHEAD + 1))
    start, end = np.hstack([pair[:, past.first[pair[0]] == past.first[pair[1]]] for pair in pairs])
    is_direct, is_read = past.menu_clicks[start] == past.menu_clicks[end], past.worth[end] > 0

    def counted(kept: Flags) -> tuple[Ints, Ints, Floats]:
        read = end[kept]
        return markov.capped(past.moves(read, steps.page[start[kept]])._replace(weight=past.worth[read]), size)

    source, target, count = counted(is_read & ~is_direct)
    excess = count - _chance(source, target, count)
    by_menu = Vector((source * size + target)[excess > 0], excess[excess > 0])
    source, target, count = counted(is_read & is_direct)
    return total(Vector(source * size + target, count), by_menu)


def _is_answer(past: Past, source: Ints, target: Ints, count: Floats, visitors: Floats) -> Flags:
    content, is_answer = past.content, count > _chance(source, target, count, ANSWER_LIFT)
    is_answer &= (count >= np.maximum(SEVERAL, ANSWER_SHARE * visitors[source])) & (target != content.home)
    # Most visitors leave the home page by the menu, and need no help with that.
    is_answer &= (source != content.home) | ~content.in_menu[target] | (content.kinds[target] == PageKind.CONTENT)
    return is_answer


def _chance(source: Ints, target: Ints, count: Floats, lift: float = 1) -> Floats:
    """The highest count that `lift` times the target's rate after other pages would explain."""
    leaving, arriving = np.bincount(source, count)[source], np.bincount(target, count)[target]
    expected = lift * leaving * (arriving - count).clip(0) / ((count.sum() - leaving).clip(0) + SMOOTHING)
    most: Floats = np.maximum(expected + DEVIATIONS * np.sqrt(expected), 1)
    return most
