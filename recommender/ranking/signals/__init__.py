"""The signals, and which of them each objective uses. After a change here, the learner trains new networks.

Some were left out by `./run bench ablation`. For the next click, a visit's first page, the newest traversals and the
words of URLs were together worth 0.001. For lists, dense EASE added under 1 %, and embeddings of the text nothing.
"""

from typing import get_args

from recommender.ranking.signal import Signal
from recommender.ranking.signals.contexts import Contexts
from recommender.ranking.signals.covisits import Covisits
from recommender.ranking.signals.habits import Habits
from recommender.ranking.signals.like_minded import LikeMinded
from recommender.ranking.signals.links import Links
from recommender.ranking.signals.neighbours import Neighbours
from recommender.ranking.signals.popularity import Popularity
from recommender.ranking.signals.readership import Readership
from recommender.ranking.signals.readings import Readings
from recommender.ranking.signals.recency import Recency
from recommender.ranking.signals.templates import Templates
from recommender.ranking.signals.text import Text
from recommender.ranking.signals.traversals import Traversals

# Those with the most specific reasons come first.
_ForLists = Readings | Text | LikeMinded | Neighbours | Recency | Readership
_ForClicks = Traversals | Contexts | Covisits | Popularity | Habits | Links | Templates
AnySignal = _ForLists | _ForClicks
SIGNALS: tuple[type[Signal], ...] = get_args(AnySignal)
LIST_SIGNALS: tuple[type[Signal], ...] = get_args(_ForLists)
CLICK_SIGNALS: tuple[type[Signal], ...] = get_args(_ForClicks)
