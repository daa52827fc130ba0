"""The signals, and which of them each objective uses. After a change here, the learner trains new networks."""

from typing import get_args

from recommender.ranking.signal import Signal
from recommender.ranking.signals import (
    contexts,
    covisits,
    habits,
    like_minded,
    links,
    neighbours,
    popularity,
    readership,
    readings,
    recency,
    templates,
    text,
    traversals,
)

# Those whose reasons tell a visitor most come first.
_ForLists = (
    readings.Readings
    | text.Text
    | like_minded.LikeMinded
    | neighbours.Neighbours
    | recency.Recency
    | readership.Readership
)
_ForClicks = (
    traversals.Traversals
    | contexts.Contexts
    | covisits.Covisits
    | popularity.Popularity
    | habits.Habits
    | links.Links
    | templates.Templates
)
AnySignal = _ForLists | _ForClicks
SIGNALS: tuple[type[Signal], ...] = get_args(AnySignal)
LIST_SIGNALS: tuple[type[Signal], ...] = get_args(_ForLists)
CLICK_SIGNALS: tuple[type[Signal], ...] = get_args(_ForClicks)
