"""Trying uncertain pages in a list's lower places, by Thompson sampling, and keeping a list as a visitor saw it."""

from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import NamedTuple

from recommender.impressions import PAGE, PLACE, PLACES
from recommender.ranking.results import quantile
from recommender.sections.choices import Choice

MOST_COST = 0.015  # the share of a list's reads that trials may be expected to lose
_DEVIATES = [NormalDist().inv_cdf((step + 0.5) / 1021) for step in range(1021)]


class Contender(NamedTuple):
    choice: Choice
    key: str  # see `impressions.page_key`
    shape: float  # of the Gamma distribution of its rate
    mean: float

    def drawn(self, seed: int) -> float:
        """Draw its rate. A seed keeps its quantile from one snapshot to the next."""
        deviate = _DEVIATES[hash((seed, int.from_bytes(self.key.encode()))) % len(_DEVIATES)]
        return float(quantile(self.shape, self.mean, deviate))


def with_trials(
    choices: list[Choice], contenders: Mapping[int, Contender], attention: Sequence[float], seed: int
) -> list[Choice]:
    """Give the lower half's places to the highest draws. What the ranker did not choose, such as a pin, stays."""
    ranked = {
        place: contenders[one.page]
        for place, one in enumerate(choices)
        if one.page in contenders and contenders[one.page].choice == one
    }
    places = [place for place in ranked if 2 * place >= len(choices)]
    staying = {one.page for place, one in enumerate(choices) if place not in places}
    free = (one for page, one in contenders.items() if page not in staying)
    drawn = dict(zip(places, sorted(free, key=lambda one: -one.drawn(seed)), strict=False))
    worth = sum(attention[place] * one.mean for place, one in ranked.items())
    cost = sum(attention[place] * (ranked[place].mean - one.mean) for place, one in drawn.items())
    # A dear trial is made for few visitors.
    if cost * (hash((seed, 0)) % 1021 + 0.5) / 1021 > MOST_COST * worth:
        return choices
    return [drawn[place].choice if place in drawn else one for place, one in enumerate(choices)]


def as_before(choices: list[Choice], contenders: Mapping[int, Contender], earlier: Sequence[str]) -> list[Choice]:
    """Put the pages of these ids back in their places, as far as they are still fit to show."""
    by_key = {one.key: one.choice for one in contenders.values()}
    fixed = {place: one for place, one in enumerate(choices) if one not in by_key.values()}
    for one in earlier:
        place, choice = PLACES.find(one[PLACE]), by_key.get(one[PAGE])
        if choice and 0 <= place < len(choices) and all(choice.page != other.page for other in fixed.values()):
            fixed.setdefault(place, choice)
    rest = (one for one in choices if all(one.page != other.page for other in fixed.values()))
    return [fixed.get(place) or next(rest) for place in range(len(choices))]
