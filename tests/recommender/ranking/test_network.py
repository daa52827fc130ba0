import numpy as np

from recommender.ranking.network import Layers, Lessons, Network, _gradients

RANDOM = np.random.default_rng(0)
FEATURES = RANDOM.normal(5, 3, (1500, 6, 3)).astype(np.float32)
SETTING = RANDOM.choice([10, 12], (1500, 1)).astype(np.float32)
LISTED = np.tile(np.arange(6) < 5, (1500, 1))
# The question decides which feature matters, which no linear model can learn.
ANSWER = np.where(SETTING > 11, FEATURES[:, :5, 0], FEATURES[:, :5, 1]).argmax(axis=1)
LESSONS = Lessons(FEATURES, SETTING, LISTED, ANSWER, RANDOM.uniform(0.5, 1, 1500).astype(np.float32))
FIRST, SECOND = (Network.train(LESSONS, seed) for seed in (0, 1))


def test_it_learns_an_interaction_and_ignores_padding():
    chances = FIRST.chances(FEATURES, SETTING, LISTED)
    assert (chances.argmax(axis=1) == ANSWER).mean() > 0.85
    np.testing.assert_allclose(chances[:, :5].sum(axis=1), 1, atol=1e-5)


def test_the_mean_of_networks_is_the_geometric_mean_of_their_chances():
    first, second, mean = (
        network.chances(FEATURES, SETTING, LISTED) for network in (FIRST, SECOND, Network.mean([FIRST, SECOND]))
    )
    expected = np.sqrt(first * second)
    np.testing.assert_allclose(mean, expected / expected.sum(axis=1, keepdims=True), atol=1e-4)


def test_gradients_agree_with_finite_differences():
    random = np.random.default_rng(1)
    lessons = Lessons(*(column[:20] for column in LESSONS))
    layers = Layers(*(random.normal(0, 0.1, layer.shape) for layer in FIRST.layers))

    def loss(name, change):
        chances = Network(layers._replace(**{name: getattr(layers, name) + change})).chances(*lessons[:3])
        return -(np.log(chances[np.arange(20), lessons.answer]) * lessons.weight).mean()

    for name, gradient in _gradients(layers, lessons)._asdict().items():
        change = random.normal(0, 1e-7, gradient.shape)
        np.testing.assert_allclose(
            (loss(name, change) - loss(name, -change)) / 2, (gradient * change).sum(), 1e-3, 1e-14
        )
