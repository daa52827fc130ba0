import numpy as np

from recommender.ranking.network import UNLISTED, Examples, Layers, Network, _gradients, softmax

RANDOM = np.random.default_rng(0)
FEATURES = RANDOM.normal(5, 3, (1500, 6, 3)).astype(np.float32)
OF_QUERY = RANDOM.choice([10, 12], (1500, 1)).astype(np.float32)
PADDING = np.tile((np.arange(6) == 5) * UNLISTED, (1500, 1))
# The query decides which feature matters, which no linear model can learn.
TARGET = np.where(OF_QUERY > 11, FEATURES[:, :5, 0], FEATURES[:, :5, 1]).argmax(axis=1)
GAINS = (np.eye(6)[TARGET] * RANDOM.uniform(0.5, 1, (1500, 1))).astype(np.float32)
EXAMPLES = Examples(FEATURES, OF_QUERY, PADDING, GAINS)
FIRST, SECOND = (Network.train(EXAMPLES, seed) for seed in (0, 1))


def accuracy(scores):
    return (scores.argmax(axis=1) == TARGET).mean()


def test_it_learns_an_interaction_and_ignores_padding():
    chances = softmax(FIRST.scores(FEATURES, OF_QUERY) + PADDING)
    assert accuracy(chances) > 0.85
    np.testing.assert_allclose(chances[:, :5].sum(axis=1), 1, atol=1e-5)


def test_it_learns_to_correct_an_offset():
    misleading = PADDING - FEATURES[:, :, 2]
    correction = Network.train(EXAMPLES._replace(offset=misleading), 0).scores(FEATURES, OF_QUERY)
    assert accuracy(misleading + correction) > accuracy(misleading + FIRST.scores(FEATURES, OF_QUERY)) + 0.05


def test_a_weighted_sum_of_networks_scores_as_the_sum_of_their_scores():
    networks = FIRST, SECOND, Network.weighted_sum([FIRST, SECOND], [1, 0.25])
    first, second, both = (network.scores(FEATURES, OF_QUERY) for network in networks)
    np.testing.assert_allclose(both, first + 0.25 * second, atol=1e-3)


def test_gradients_agree_with_finite_differences():
    random = np.random.default_rng(1)
    examples = Examples(*(column[:20] for column in EXAMPLES))
    examples = examples._replace(gains=examples.gains + 0.3 * np.eye(6)[0])
    layers = Layers(*(random.normal(0, 0.1, layer.shape) for layer in FIRST.layers))

    def loss(name, change):
        scores = Network(layers._replace(**{name: getattr(layers, name) + change})).scores(*examples[:2])
        return -(np.log(softmax(scores + examples.offset)) * examples.gains).sum(axis=1).mean()

    for name, gradient in _gradients(layers, examples)._asdict().items():
        change = random.normal(0, 1e-7, gradient.shape)
        np.testing.assert_allclose(
            (loss(name, change) - loss(name, -change)) / 2, (gradient * change).sum(), 1e-3, 1e-14
        )
