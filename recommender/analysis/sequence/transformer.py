"""A small transformer decoder. The features of a walk stand in place of the start token."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.example_libraries.optimizers import adam

from recommender.analysis.sequence.model import END, taken
from recommender.arrays import Floats, Ints

_LAYERS, _HEADS, _WIDTH = 4, 4, 16
_BATCH = 64
_UPDATES = 1200
_PASSES = 60  # over the walks, at most
_RATE = 0.01
_CHECK_EVERY = 50  # updates
_CHECK_WALKS = 256

Weights = dict[str, Any]


class Transformer:
    def __init__(self, walks: Ints, features: Floats, size: int, seed: int) -> None:
        rng = np.random.default_rng(seed)
        checking, learning = np.split(rng.permutation(len(walks)), [min(_CHECK_WALKS, len(walks) // 8 + 1)])
        updates = min(_UPDATES, max(4 * _CHECK_EVERY, _PASSES * len(walks) // _BATCH))
        begin, update, weights_of = adam(lambda done: _RATE * jnp.minimum((done + 1) / 30, 1.02 - done / updates))

        @jax.jit
        def learn(done: int, state: Any, batch: Any, batch_features: Any) -> Any:
            return update(done, jax.grad(_loss)(weights_of(state), batch, batch_features), state)

        state = begin(_first_weights(rng, size, walks.shape[1], features.shape[1]))
        self._weights, lowest = weights_of(state), np.inf
        for done in range(updates):
            batch = rng.choice(learning, _BATCH)
            state = learn(done, state, walks[batch], features[batch])
            # A few trails are soon learnt by heart, so keep the weights that did best on others.
            if (done + 1) % _CHECK_EVERY == 0:
                loss = float(_loss(weights_of(state), walks[checking], features[checking]))
                if loss < lowest:
                    self._weights, lowest = weights_of(state), loss

    def chances(self, walks: Ints, features: Floats) -> Floats:
        # Each new shape is compiled anew, so every batch has the same.
        batches = np.resize(np.arange(len(walks)), (-(-len(walks) // _CHECK_WALKS), _CHECK_WALKS))
        logs = np.concatenate([_log_chances(self._weights, walks[batch], features[batch]) for batch in batches])
        chosen: Floats = logs[: len(walks)][taken(walks)]
        return np.exp(chosen.astype(np.float64))


def _first_weights(rng: np.random.Generator, size: int, length: int, features: int) -> Weights:
    def random(*shape: int, spread: float = 0.1) -> Any:
        return jnp.asarray(rng.normal(0, spread, shape), jnp.float32)

    layers = {
        "attend": random(_LAYERS, _WIDTH, 3 * _WIDTH),
        "merge": random(_LAYERS, _WIDTH, _WIDTH, spread=0.02),
        "widen": random(_LAYERS, _WIDTH, 4 * _WIDTH),
        "bias": random(_LAYERS, 4 * _WIDTH),
        "narrow": random(_LAYERS, 4 * _WIDTH, _WIDTH, spread=0.02),
    }
    return {
        "states": random(size, _WIDTH),
        "features": random(features, _WIDTH),
        "places": random(length, _WIDTH),
        "layers": layers,
        "out": random(_WIDTH, size),
        "bias": random(size),
    }


@jax.jit
def _log_chances(weights: Weights, walks: Any, features: Any) -> Any:
    start = (features @ weights["features"])[:, None]
    stream = jnp.concatenate([start, weights["states"][walks[:, :-1]]], axis=1) + weights["places"]
    stream, _ = jax.lax.scan(_layer, stream, weights["layers"])
    return jax.nn.log_softmax(_normal(stream[:, 1:]) @ weights["out"] + weights["bias"])


def _layer(stream: Any, layer: Weights) -> tuple[Any, None]:
    heads = (_normal(stream) @ layer["attend"]).reshape(*stream.shape[:2], 3 * _HEADS, -1)
    query, key, value = jnp.split(heads, 3, axis=2)
    stream += jax.nn.dot_product_attention(query, key, value, is_causal=True).reshape(stream.shape) @ layer["merge"]
    return stream + jax.nn.gelu(_normal(stream) @ layer["widen"] + layer["bias"]) @ layer["narrow"], None


def _normal(stream: Any) -> Any:
    return jax.nn.standardize(stream, variance=stream.var(axis=-1, keepdims=True))


@jax.jit
def _loss(weights: Weights, walks: Any, features: Any) -> Any:
    targets = walks[:, 1:]
    logs = jnp.take_along_axis(_log_chances(weights, walks, features), targets[..., None], axis=-1)[..., 0]
    return -logs.mean(where=targets != END)
