"""The signals that the ranker blends. After a change here, the learner trains a new network."""

from typing import get_args

from recommender.ranking.signal import Signal
from recommender.ranking.signals import (
    contexts,
    covisits,
    habits,
    links,
    origins,
    popularity,
    templates,
    traversals,
    trends,
    url_words,
)

AnySignal = (
    traversals.Traversals
    | trends.Trends
    | contexts.Contexts
    | origins.Origins
    | covisits.Covisits
    | popularity.Popularity
    | habits.Habits
    | links.Links
    | templates.Templates
    | url_words.UrlWords
)
SIGNALS: tuple[type[Signal], ...] = get_args(AnySignal)
