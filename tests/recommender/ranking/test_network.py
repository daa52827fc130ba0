import numpy as np

from recommender.ranking.network import Examples, Layers, Network, _gradients

RANDOM = np.random.default_rng(0)
FEATURES = RANDOM.normal(5, 3, (1500, 6, 3)).astype(np.float32)
OF_QUERY = RANDOM.choice([10, 12], (1500, 1)).astype(np.float32)
LISTED = np.tile(np.arange(6) < 5, (1500, 1))
# The query decides which feature matters, which no linear model can learn.
TARGET = np.where(OF_QUERY > 11, FEATURES[:, :5, 0], FEATURES[:, :5, 1]).argmax(axis=1)
EXAMPLES = Examples(FEATURES, OF_QUERY, LISTED, TARGET, RANDOM.uniform(0.5, 1, 1500).astype(np.float32))
FIRST, SECOND = (Network.train(EXAMPLES, seed) for seed in (0, 1))


def test_it_learns_an_interaction_and_ignores_padding():
    chances = FIRST.chances(FEATURES, OF_QUERY, LISTED)
    assert (chances.argmax(axis=1) == TARGET).mean() > 0.85
    np.testing.assert_allclose(chances[:, :5].sum(axis=1), 1, atol=1e-5)


def test_the_mean_of_networks_is_the_geometric_mean_of_their_chances():
    first, second, mean = (
        network.chances(FEATURES, OF_QUERY, LISTED) for network in (FIRST, SECOND, Network.mean([FIRST, SECOND]))
    )
    expected = np.sqrt(first * second)
    np.testing.assert_allclose(mean, expected / expected.sum(axis=1, keepdims=True), atol=1e-4)


def test_gradients_agree_with_finite_differences():
    random = np.random.default_rng(1)
    examples = Examples(*(column[:20] for column in EXAMPLES))
    layers = Layers(*(random.normal(0, 0.1, layer.shape) for layer in FIRST.layers))

    def loss(name, change):
        chances = Network(layers._replace(**{name: getattr(layers, name) + change})).chances(*examples[:3])
        return -(np.log(chances[np.arange(20), examples.target]) * examples.weight).mean()

    for name, gradient in _gradients(layers, examples)._asdict().items():
        change = random.normal(0, 1e-7, gradient.shape)
        np.testing.assert_allclose(
            (loss(name, change) - loss(name, -change)) / 2, (gradient * change).sum(), 1e-3, 1e-14
        )
