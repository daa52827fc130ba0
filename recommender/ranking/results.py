"""What the lists' own results say of each page: how often it is taken and read where it is suggested.

Reads are Poisson, with a rate that is a product: the attention that the place gets, the rate of the list, the lift of
the page in all lists, and its lift in this one. The lifts have Gamma priors, and the network's order sets their means.
So the network decides where nothing is known, and results take over as they come.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from msgspec import Struct

from recommender.arrays import Flags, Floats, Ints, Rows, highest
from recommender.impressions import PLACES
from recommender.ranking.queries import pair_keys
from recommender.view import DAY_US

# The shapes of the priors: each counts as so many reads.
PAIR_SHAPE, PAGE_SHAPE, LIST_SHAPE, PLACE_SHAPE = 2.0, 1.0, 4.0, 30.0
USUAL_ATTENTION = np.arange(1.0, len(PLACES) + 1) ** -0.7
LEAST_RATE = 0.01  # that a site is taken to have
# Results fade as a list gathers new ones, so that a busy page follows a change of taste, and with time.
HALF_LIFE_READS, HALF_LIFE_US = 45, 60 * DAY_US
JUDGED_EXPOSURE, JUDGED_READS = 100, 3  # that a list needs, the reads at the site's rate, before pages are tried in it
CONTENDERS = 10  # the network's best pages. Besides those, only related pages can rise.
RANK_DECAY = 0.9  # the power by which the prior rate falls with the network's rank
_ROW_LIMIT = 48
_ROUNDS = 12


class Outcomes(NamedTuple):
    """Impressions, oldest first, and what came of each."""

    source: Ints  # the page that showed it, or UNKNOWN for a personal list
    page: Ints
    place: Ints
    time: Ints
    weight: Floats
    reward: Floats  # 1 for a read


def quantile(shape: Any, mean: Any, deviate: float) -> Any:
    """Return a Gamma distribution's quantile at a standard normal deviate, by Wilson and Hilferty's formula."""
    return mean * (1 - 1 / (9 * shape) + deviate / (9 * shape) ** 0.5) ** 3


class Beliefs(NamedTuple):
    """A Gamma distribution of each page's rate of reads in the first place of one list."""

    pages: Ints
    shape: Floats
    mean: Floats

    def reordered(self, ranked: Ints) -> Ints:
        """Sort these pages within their places among the `ranked`: by medians, which favour what is known."""
        if not len(self.pages):
            return ranked
        pages, medians = ranked.copy(), quantile(self.shape, self.mean, 0)
        pages[np.isin(ranked, self.pages)] = self.pages[(-medians).argsort(kind="stable")]
        return pages


_NO_BELIEFS = Beliefs(np.empty(0, int), np.empty(0), np.empty(0))


class Results(Struct, frozen=True):
    """What is by page has a last entry for UNKNOWN. An exposure is an impression times the attention to its place."""

    attention: Floats  # by place
    rates: Floats  # of each page's list
    is_judged: Flags  # whether each page's list is seen often enough to try uncertain pages in it
    shared: Floats  # each page's reads in all lists, and how many were to be expected
    pairs: Rows  # for each list's pages: reads, exposure, and the weight that they have in `shared`

    @classmethod
    def fit(cls, outcomes: Outcomes, size: int) -> Self:
        source, count = outcomes.source % (size + 1), size + 1
        weight = outcomes.weight * np.exp2((outcomes.time - outcomes.time.max(initial=0)) / HALF_LIFE_US)
        keys, pair = np.unique_inverse(pair_keys(source, outcomes.page))
        lists, pages = keys >> 32, keys & 0xFFFFFFFF
        attention = _attention(pair, outcomes.place, weight, outcomes.reward)
        reads, exposure = weight * outcomes.reward, weight * attention[outcomes.place]
        usual = max(reads.sum() / (exposure.sum() or 1), LEAST_RATE)
        seen = np.bincount(source, exposure, count)
        rates = (np.bincount(source, reads, count) + LIST_SHAPE) / (seen + LIST_SHAPE / usual)
        fading = np.exp2(-_later(source, exposure) * rates[source] / HALF_LIFE_READS)
        reads, exposure = (np.bincount(pair, values * fading, len(keys)) for values in (reads, exposure))

        # The lists' rates and the pages' lifts explain each other, so they are fitted in turns.
        lifts = np.ones(count)
        for _ in range(_ROUNDS):
            # However busy, one pair tells only so much of its list and its page.
            share = 1 / (1 + rates[lists] * lifts[pages] * exposure / PAIR_SHAPE)
            got, expected = (np.bincount(lists, share * one, count) for one in (reads, lifts[pages] * exposure))
            rates = (got + LIST_SHAPE) / (expected + LIST_SHAPE / usual)
            got, expected = (np.bincount(pages, share * one, count) for one in (reads, rates[lists] * exposure))
            lifts = (got + PAGE_SHAPE) / (expected + PAGE_SHAPE)
        kept = highest(lists, exposure, _ROW_LIMIT)
        kept = kept[lists[kept] < size]  # a personal list has other pages for each visitor
        return cls(
            attention.astype(np.float32),
            rates.astype(np.float32),
            (seen >= max(JUDGED_EXPOSURE, JUDGED_READS / usual)) & (np.arange(count) < size),
            np.column_stack((got, expected)).astype(np.float32),
            Rows.of(count, lists[kept], pages[kept], np.column_stack((reads, exposure, share))[kept]),
        )

    def beliefs(self, here: int, ranked: Ints, related: Ints) -> Beliefs:
        """Combine the network's order of the pages for a list with their results. Those far down take no part."""
        if not self.shared[ranked[:CONTENDERS]].any() and not self.is_judged[here]:
            return _NO_BELIEFS
        tried, own = self.pairs.row(here % len(self.rates))
        is_related, is_tried = ((ranked[:, None] == some).any(axis=1) for some in (related, tried))
        rank = np.flatnonzero(is_related | is_tried | (np.arange(len(ranked)) < CONTENDERS))
        pages = ranked[rank]
        reads, exposure, share = ((pages[:, None] == tried) @ own).T
        # The page's lift comes from the other lists alone, or its results here would count twice.
        got, expected = self.shared[pages].T
        got, expected = (got - share * reads).clip(0), (expected - share * exposure * self.rates[here]).clip(0)
        # Success on its own subject is no reason to show a page on another.
        carries_over = is_related[rank] | (got < expected) | (not len(related))
        got, expected = carries_over * got + PAGE_SHAPE, carries_over * expected + PAGE_SHAPE
        prior = self.rates[here] * got / expected * ((rank + 2) / 3.5) ** -RANK_DECAY
        shape = 1 / ((1 + 1 / PAIR_SHAPE) * (1 + 1 / got) - 1)  # gives the variance of the product of both lifts
        return Beliefs(pages, shape + reads, (shape + reads) / (shape / prior + exposure))


def _attention(pair: Ints, place: Ints, weight: Floats, reward: Floats) -> Floats:
    """Estimate each place's attention. Better pages stand higher, so only a page that stood in several can show it."""
    cells, cell = np.unique_inverse(pair * len(PLACES) + place)
    pair, place = np.divmod(cells, len(PLACES))
    shown, reads = (np.bincount(cell, values, len(cells)) for values in (weight, weight * reward))
    attention = USUAL_ATTENTION
    for _ in range(4 * _ROUNDS):
        rates = np.bincount(pair, reads) / np.bincount(pair, shown * attention[place]).clip(1e-9)
        got, expected = (np.bincount(place, values, len(PLACES)) for values in (reads, shown * rates[pair]))
        attention = (got + PLACE_SHAPE) / (expected + PLACE_SHAPE / USUAL_ATTENTION)
    return np.asarray(attention / attention[0])


def _later(groups: Ints, values: Floats) -> Floats:
    """For each entry, the sum of the later values of its group."""
    order = groups.argsort(kind="stable")
    sums, later = values[order].cumsum(), np.empty(len(values))
    later[order] = sums[groups[order].searchsorted(groups[order], "right") - 1] - sums
    return later
