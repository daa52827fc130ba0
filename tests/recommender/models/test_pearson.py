from statistics import correlation, mean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.arrays import Vector
from recommender.models import pearson
from recommender.models.interest import Ratings


def fitted(people, groups):
    """Each of `people` maps pages to ratings in tenths."""
    entries = [(who, page, tenths) for who, rated in enumerate(people) for page, tenths in sorted(rated.items())]
    visitor, page, tenths = np.array(entries, int).reshape(-1, 3).T
    ratings = Ratings(visitor, page, tenths / 10, np.arange(len(page)), np.ones(len(page)))
    return pearson.fit(ratings, np.array(groups), page.max(initial=0) + 1)


def asked(people, groups):
    """The model, with the ratings and the group of the first visitor."""
    own = Vector(np.array(list(people[0]), int), np.array(list(people[0].values())) / 10)
    return fitted(people, groups), own, groups[0]


def naive(people, groups):
    own, similar = people[0], {}
    for who, other in enumerate(people[1:], 1):
        shared = own.keys() & other.keys()
        x, y = [own[page] for page in shared], [other[page] for page in shared]
        if other.keys() - own.keys() and len(set(x)) > 1 and len(set(y)) > 1 and correlation(x, y) > 1e-9:
            similar[who] = correlation(x, y) * len(shared) / (len(shared) + 3)
    in_group = {who: value for who, value in similar.items() if groups[who] == groups[0]}
    similar = in_group if len(in_group) >= 3 else similar
    predicted = {}
    for page in {page for who in similar for page in people[who]}:
        raters = [who for who in similar if page in people[who]]
        offset = sum((people[who][page] - mean(people[who].values())) * similar[who] for who in raters)
        predicted[page] = min(1, max(0, (mean(own.values()) + offset / sum(similar[who] for who in raters)) / 10))
    return predicted


@given(st.integers(0, 2**32), st.integers(1, 20), st.floats(0.1, 1))
def test_agrees_with_a_naive_computation(seed, count, density):
    random = np.random.default_rng(seed)
    people = [{page: int(random.integers(11)) for page in range(8) if random.random() < density} for _ in range(count)]
    groups = random.integers(2, size=count).tolist()
    pages, interest, _ = pearson.predict(*asked(people, groups))
    assert dict(zip(pages.tolist(), interest.tolist(), strict=True)) == pytest.approx(naive(people, groups), abs=1e-5)


def test_opposite_and_flat_tastes_say_nothing():
    people = [{0: 9, 1: 1}, {0: 1, 1: 9, 2: 9}, {0: 7, 1: 7, 3: 9}, {0: 9, 4: 1, 5: 9}]
    assert len(pearson.predict(*asked(people, [0] * 4)).pages) == 0


def test_a_crowd_is_cut_to_the_most_similar():
    crowd = [{0: 9, 1: 1, 3: 5}] * 500
    twins = [{0: 9, 1: 1, 2: 5, 4: 9}] * pearson.NEIGHBOURS
    people = [{0: 9, 1: 1, 2: 5}, *crowd, *twins]
    model, own, group = asked(people, [0] * len(people))
    assert len(model.raters.row(0).pages) == pearson.RATERS_LIMIT
    assert sorted(pearson.neighbours(model, own, group)[0].tolist()) == list(range(501, len(people)))
