"""The shipped network of each objective. It is stored by feature name, so a new feature starts with no weight."""

from typing import Any

import numpy as np

from recommender.ranking.features import layout
from recommender.ranking.network import Layers, Network
from recommender.ranking.objectives import Objective
from recommender.weights import shipped


def default_network(objective: Objective) -> Network:
    stored = shipped(objective.name)
    layers = {name: stored[name] for name in Layers._fields}
    for name, features in _named_layers(objective).items():
        nothing = np.zeros_like(next(iter(stored[name].values())))
        layers[name] = [stored[name].get(feature, nothing) for feature in features]
    return Network(Layers(**{name: np.array(values, np.float32) for name, values in layers.items()}))


def as_plain_data(network: Network, objective: Objective) -> dict[str, Any]:
    stored = {name: layer.astype(float).round(4).tolist() for name, layer in network.layers._asdict().items()}
    named = {name: dict(zip(rows, stored[name], strict=True)) for name, rows in _named_layers(objective).items()}
    return stored | named


def _named_layers(objective: Objective) -> dict[str, list[str]]:
    names = layout(objective.signals)
    return {"direct": names.page_features, "of_page": names.page_features, "of_query": names.query_features}
