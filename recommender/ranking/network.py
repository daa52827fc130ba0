"""A small neural network that scores each page of a shortlist, trained with softmax cross-entropy.

It is a few matrix products, so a request can afford it and a proxy needs nothing but NumPy. LightGBM's LambdaRank was
no more accurate at the next click, and took eight times as long to train.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import numpy as np
from msgspec import Struct

from recommender.arrays import Floats

WIDTHS = (32, 16)
BATCH = 64
EPOCHS = 4
RATE = 0.006
DECAY = 0.2
UNLISTED = np.float32(-1e4)  # the score of a place that holds no candidate
_MOMENTUM, _MEMORY = 0.9, 0.99


class Examples(NamedTuple):
    """Training examples: shortlists that hold a right answer."""

    features: Floats
    query_features: Floats
    offset: Floats  # added to each score: UNLISTED, or the score that is to be corrected
    gains: Floats  # how right each page is


class Layers(NamedTuple):
    of_page: Floats
    of_query: Floats
    first_bias: Floats
    second: Floats
    second_bias: Floats
    last: Floats
    direct: Floats  # a linear model beside the layers, which does most of the work when examples are few


class Network(Struct, frozen=True):
    layers: Layers

    def scores(self, features: Floats, query_features: Floats) -> Floats:
        """Score each place of each shortlist. Only the differences within one have a meaning."""
        return _forward(self.layers, features, query_features)[0]

    @classmethod
    def weighted_sum(cls, networks: Sequence[Self], weights: Sequence[float]) -> Self:
        """One wider network whose scores are the weighted sum of theirs."""
        from scipy.linalg import block_diag

        scaled = (
            one.layers._replace(last=one.layers.last * weight, direct=one.layers.direct * weight)
            for one, weight in zip(networks, weights, strict=True)
        )
        parts = list(zip(*scaled, strict=True))
        _, _, _, second, _, _, direct = parts
        joined = Layers(*(np.concatenate(part, axis=-1) if part is not second else block_diag(*part) for part in parts))
        return cls(joined._replace(direct=np.sum(direct, axis=0)))

    @classmethod
    def train(
        cls,
        examples: Examples,
        seed: int,
        epochs: int = EPOCHS,
        decay: float = DECAY,
        constrain: Callable[[Layers], None] = lambda _: None,
    ) -> Self:
        """AdamW on standardised inputs, with a rate that falls to zero. `constrain` is called after each step."""
        random = np.random.default_rng(seed)
        count = len(examples.gains)
        sample = random.permutation(count)[:2000]
        page_mean, page_scale = _standard(examples.features[sample][examples.offset[sample] > UNLISTED / 2])
        query_mean, query_scale = _standard(examples.query_features[sample])
        layers = _initial(page_scale, query_scale, random)
        means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
        order = np.concatenate([random.permutation(count) for _ in range(epochs)])
        batches = np.array_split(order, max(1, len(order) // min(BATCH, max(8, count // 64))))
        for step, batch in enumerate(batches, 1):
            features, query_features, *rest = (column[batch] for column in examples)
            inputs = (features - page_mean) * page_scale, (query_features - query_mean) * query_scale
            rate = RATE * min(step / 20, 1) * (1 - (step - 1) / len(batches))
            gradients = _gradients(layers, Examples(*inputs, *rest))
            for layer, gradient, mean, square in zip(layers, gradients, means, squares, strict=True):
                mean += (1 - _MOMENTUM) * (gradient - mean)
                square += (1 - _MEMORY) * (gradient * gradient - square)
                layer -= rate * (mean / (np.sqrt(square / (1 - _MEMORY**step)) + 1e-7) + decay * layer)
            constrain(layers)
        # Fold the standardising into the first layer. A softmax ignores the constant that `direct` would add.
        of_page, of_query = layers.of_page * page_scale[:, None], layers.of_query * query_scale[:, None]
        bias = layers.first_bias - page_mean @ of_page - query_mean @ of_query
        return cls(
            layers._replace(of_page=of_page, of_query=of_query, first_bias=bias, direct=layers.direct * page_scale)
        )


def softmax(scores: Floats) -> Floats:
    # The floor keeps every chance above zero, and the arithmetic away from slow subnormal numbers.
    odds = np.exp(np.maximum(scores - scores.max(axis=-1, keepdims=True, initial=UNLISTED), -30))
    chances: Floats = odds / odds.sum(axis=-1, keepdims=True)
    return chances


def _standard(rows: Floats) -> tuple[Floats, Floats]:
    """Each column's mean and factor. One that never varies is ignored, and a rare one is not blown up."""
    spread = rows.std(axis=0, dtype=np.float64)
    factor = (spread > 1e-4) / (spread + 0.1)
    return rows.mean(axis=0, dtype=np.float64).astype(np.float32), factor.astype(np.float32)


def _initial(page_scale: Floats, query_scale: Floats, random: "np.random.Generator") -> Layers:
    def noise(*shape: int) -> Floats:
        return random.standard_normal(shape, np.float32) / np.float32(2 * shape[0]) ** 0.5

    first, second = WIDTHS
    return Layers(
        noise(len(page_scale), first),
        noise(len(query_scale), first),
        np.zeros(first, np.float32),
        noise(first, second),
        np.zeros(second, np.float32),
        noise(second),
        np.zeros_like(page_scale),
    )


def _forward(layers: Layers, features: Floats, query_features: Floats) -> tuple[Floats, Floats, Floats]:
    first = features @ layers.of_page
    first += (query_features @ layers.of_query + layers.first_bias)[:, None]
    second = np.maximum(first, 0, out=first) @ layers.second
    second += layers.second_bias
    return np.maximum(second, 0, out=second) @ layers.last + features @ layers.direct, first, second


def _gradients(layers: Layers, examples: Examples) -> Layers:
    """The gradients of the mean cross-entropy, weighted by the gains."""
    count, places, _ = examples.features.shape
    scores, first, second = _forward(layers, examples.features, examples.query_features)
    error = softmax(scores + examples.offset) * examples.gains.sum(axis=1, keepdims=True) - examples.gains
    error = error.ravel() / count
    features, first, second = (values.reshape(count * places, -1) for values in (examples.features, first, second))
    at_second = error[:, None] * layers.last * (second > 0)
    at_first = at_second @ layers.second.T * (first > 0)
    by_query = at_first.reshape(count, places, -1).sum(axis=1)
    return Layers(
        features.T @ at_first,
        examples.query_features.T @ by_query,
        by_query.sum(axis=0),
        first.T @ at_second,
        at_second.sum(axis=0),
        error @ second,
        error @ features,
    )
