import random

import numpy as np
import pytest

from recommender.catalog.page import Role
from recommender.ranking.signals.recency import Recency
from tests.recommender.test_suggester import shown, suggester
from tests.rigs.history import article, catalog_of, view

COUNT, GAP = 60, 20  # posts, and the days between them
END = COUNT * GAP * 86_400


def blog(title="On {subject}, part {at}", role=Role.ITEM):
    """The posts take turns on two subjects, and the last is the latest."""
    chance, posts = random.Random(0), []
    for at in range(COUNT):
        subject = ("compiler", "library")[at % 2]
        words = " ".join(f"{subject}{chance.randrange(80)} w{chance.randrange(900)}" for _ in range(30))
        day = {"date": str(np.datetime64(at * GAP, "D"))}
        posts.append(article(f"/p/{at}", words, title=title.format(subject=subject, at=at), role=role, about=day))
    return catalog_of(*posts)


def readings(power):
    chance, weights = random.Random(1), [(COUNT - at) ** -power for at in range(COUNT)]
    posts = chance.choices(range(COUNT), weights, k=280)
    return [view(visitor, f"/p/{at}", END + visitor, active_ms=60_000) for visitor, at in enumerate(posts, 1)]


def offers_of_the_latest(source):
    lists = [shown(source, f"/p/{at}") for at in range(1, COUNT - 1, 2)]
    assert np.mean([int(url[3:]) % 2 for found in lists for url in found]) > 0.9
    return np.mean([f"/p/{COUNT - 1}" in found for found in lists])


@pytest.mark.parametrize("catalog", [blog(role=Role.NEWS), blog("Announcing the {subject} 1.{at}")])
def test_with_no_history_news_offers_the_latest_on_its_subject(catalog):
    assert offers_of_the_latest(suggester([], catalog)) > 0.9


def test_with_no_history_age_is_nothing_to_other_sites():
    source = suggester([], blog())
    assert source.snapshot.ranker.signal(Recency).power == 0
    assert offers_of_the_latest(source) < 0.4


def test_a_manual_is_not_filled_with_its_release_notes():
    texts = [" ".join(f"guide{number} compiler{number % 4 + at}" for number in range(12)) for at in range(5)]
    guides = catalog_of(*(article(f"/guide/{at}", text) for at, text in enumerate(texts)))
    with_news, without = (shown(suggester([], blog(role=role) | guides), "/guide/0") for role in (Role.NEWS, Role.ITEM))
    assert list(with_news.items()) == list(without.items())
    assert "/guide/1" in with_news


@pytest.mark.parametrize(("role", "power"), [(Role.ITEM, 1.2), (Role.NEWS, 0)])
def test_visitors_show_how_much_age_counts(role, power):
    source = suggester(readings(power), blog(role=role))
    assert source.snapshot.ranker.signal(Recency).power == pytest.approx(power, abs=0.25)
    assert (offers_of_the_latest(source) > 0.9) == bool(power)
