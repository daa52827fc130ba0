"""The interface of a sequence model, and the fitting of one to a sample of the trails, on a site of any size."""

import importlib
import importlib.util
from typing import NamedTuple, Protocol

import numpy as np

from recommender.analysis.source import TrailSet
from recommender.arrays import Flags, Floats, Ints
from recommender.errors import FootpathError, missing_extra

MODELS = {"forest": "Forest", "transformer": "Transformer"}  # module and class
END = -1  # pads trails to one length, which makes them walks
MAX_STEPS = 20  # of each walk
MIN_TRAILS = 50
MAX_STATES = 200
_LEARNING_STEPS = 150_000
_SMOOTHING = 0.02  # the probability shared among all pages by popularity, so that no loss is infinite
_WALKS_AT_ONCE = 512


def taken(walks: Ints) -> Flags:
    """Return a mask of the steps that are not padding. Column 0 is the step from the first page to the second."""
    return np.asarray(walks[:, 1:] != END)


class Sample:
    """A random sample of trails of two pages or more, with about `max_steps` steps at most. A third is held out.

    `chosen`, `training` and `held_out` are indexes of trails. With `one_each`, no visitor gives more than one.
    """

    def __init__(self, trails: TrailSet, max_steps: int, rng: np.random.Generator, *, one_each: bool = False) -> None:
        steps = trails.lengths - 1
        moving = rng.permutation(steps.nonzero()[0])
        counted = "trails have"
        if one_each and trails.visitors is not None:
            moving, counted = moving[np.sort(np.unique(trails.visitors[moving], return_index=True)[1])], "visitors saw"
        if len(moving) < MIN_TRAILS:
            raise FootpathError(
                f"Too little data: {len(moving)} {counted} two {trails.unit}s or more. Come back with {MIN_TRAILS}."
            )
        if len(trails.names) < 2:
            raise FootpathError(f"Too little data: the trails never leave one {trails.unit}. Analyse finer ones.")
        self._trails = trails
        self.chosen = moving[: max(MIN_TRAILS, int((steps[moving].cumsum() <= max_steps).sum()))]
        self.held_out, self.training = np.split(self.chosen, [len(self.chosen) // 3])

    def walks(self, chosen: Ints) -> Ints:
        """Return a row for each of these trails: its first states, padded with END."""
        states, starts = self._trails.states, self._trails.starts
        places = starts[chosen, None] + np.arange(min(MAX_STEPS + 1, int(self._trails.lengths.max())))
        return np.where(places < starts[chosen + 1, None], states.take(places, mode="clip"), END).astype(np.int32)


class SequenceModel(Protocol):
    def __init__(self, walks: Ints, features: Floats, size: int, seed: int) -> None:
        """Learn from walks over the states 0 to `size` - 1. `features` is walks x flags, and may be empty."""

    def chances(self, walks: Ints, features: Floats) -> Floats:
        """Return the probability of every next state, with a row for each step, walk by walk."""


class Scores(NamedTuple):
    """The scores of walks: a row for each walk and a column for each step, with NaN after a walk's end."""

    loss: Floats  # -ln of the chance that the model gave the page
    rank: Floats  # of the page among all pages, from 1; ties share the middle


def model_named(name: str) -> type[SequenceModel]:
    if name not in MODELS:
        raise FootpathError(f"There is no model named {name!r}. Choose {' or '.join(MODELS)}.")
    if name == "transformer" and importlib.util.find_spec("jax") is None:
        raise missing_extra("The transformer needs JAX.", "transformer")
    model: type[SequenceModel] = getattr(importlib.import_module(f"{__package__}.{name}"), MODELS[name])
    return model


class FittedModel:
    """A fitted sequence model. The most visited pages are its states, and all others are pooled into one.

    That state's chance is shared out among its pages by their visits, so losses and ranks are over real pages.
    """

    def __init__(self, model: str, walks: Ints, pages: int, features: Floats | None = None, seed: int = 0) -> None:
        rng = np.random.default_rng(seed)
        order = rng.permutation(len(walks))
        order = order[taken(walks)[order].sum(axis=1).cumsum() <= _LEARNING_STEPS]
        visits = np.bincount(walks[:, 1:][taken(walks)], minlength=pages) + 0.5
        self._state = np.empty(pages, np.int32)
        self._state[np.argsort(-visits, kind="stable")] = np.minimum(np.arange(pages), MAX_STATES - 1)
        self._popularity = np.bincount(self._state, visits) / visits.sum()
        self._share = visits / np.bincount(self._state, visits)[self._state]
        self._last_shares = np.sort(self._share[self._state == self._state.max()])
        self.pooled = len(self._last_shares) if pages > MAX_STATES else 0
        self.learning_steps = int(taken(walks)[order].sum())
        features = _features_or_empty(features, walks)[order]
        self._model = model_named(model)(
            self._states(walks[order]), features, len(self._popularity), int(rng.integers(2**31))
        )

    def score(self, walks: Ints, features: Floats | None = None) -> Scores:
        features = _features_or_empty(features, walks)
        scores = Scores(*np.full((2, len(walks), walks.shape[1] - 1), np.nan))
        for begin in range(0, len(walks), _WALKS_AT_ONCE):
            part = slice(begin, begin + _WALKS_AT_ONCE)
            steps = taken(walks[part])
            chances = self._model.chances(self._states(walks[part]), features[part])
            chances = (1 - _SMOOTHING) * chances + _SMOOTHING * self._popularity
            targets = walks[part, 1:][steps]
            chance = chances[np.arange(len(targets)), self._state[targets]] * self._share[targets]
            scores.loss[part][steps] = -np.log(chance)
            above, at_least = (self._pages_over(chances, chance * factor) for factor in (1 + 1e-9, 1 - 1e-9))
            scores.rank[part][steps] = (above + 1 + at_least) / 2
        return scores

    def _pages_over(self, chances: Floats, bar: Floats) -> Ints:
        pooled = len(self._last_shares) - np.searchsorted(self._last_shares, bar / chances[:, -1])
        return np.asarray((chances[:, :-1] > bar[:, None]).sum(axis=1) + pooled)

    def _states(self, walks: Ints) -> Ints:
        return np.where(walks == END, END, self._state[walks])


def _features_or_empty(features: Floats | None, walks: Ints) -> Floats:
    return np.empty((len(walks), 0), np.float32) if features is None else features.astype(np.float32)
