import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from recommender.models import markov

SIZE = 6
pages = st.integers(0, SIZE - 1)


def counted(moves, public=(True,) * SIZE):
    visitor, source, target = np.array(moves, int).reshape(-1, 3).T
    return markov.count(markov.Moves(visitor, source, target, np.ones(len(moves))), np.array(public))


@given(st.lists(st.tuples(pages, pages), max_size=40), st.lists(st.none() | pages, min_size=1, max_size=5))
def test_agrees_with_dense_powers(steps, recent):
    q = np.zeros((SIZE, SIZE))
    for step in steps:
        q[step] += 1
    q /= q.sum(axis=1, keepdims=True) + markov.SMOOTHING
    expected = np.zeros(SIZE)
    for i, page in enumerate(recent[::-1][: markov.HISTORY], 1):
        for j in range(1, markov.STEPS + 1):
            if page is not None:
                weight = markov.HISTORY_DECAY ** (i - 1) * markov.STEP_DECAY ** (j - 1)
                expected += weight * np.linalg.matrix_power(q, i + j - 1)[page]
    scores = markov.predict(counted([(visitor, *step) for visitor, step in enumerate(steps)]), recent)
    np.testing.assert_allclose(np.bincount(scores.pages, scores.values, SIZE), expected, atol=1e-6)


@given(st.lists(st.tuples(pages, pages), max_size=30), st.integers(1, 50))
def test_one_visitor_weighs_less_than_two(steps, repeats):
    counts = counted([(7, *step) for step in steps] * repeats)
    assert (counts.rows.values < 2).all()
    assert (counts.totals <= markov.VISITOR_LIMIT + 1e-6).all()


def test_pruning_keeps_public_pages_and_the_true_total():
    private = [(page * 2 + twin, 0, page) for page in range(2, 200) for twin in (0, 1)]
    counts = counted([(0, 0, 1), *private], [True] * 2 + [False] * 198)
    assert len(counts.rows.row(0).pages) == markov.ROW_LIMIT + 1
    assert counts.rows.row(0).as_dict()[1] == 1
    assert counts.totals[0] == len(private) + 1


def test_counting_in_parts_changes_nothing(monkeypatch):
    random = np.random.default_rng(0)
    moves = markov.Moves(*random.integers(9, size=(3, 500)), random.random(500))
    whole = markov.capped(moves, 9)
    monkeypatch.setattr(markov, "_MOVES_AT_ONCE", 30)
    np.testing.assert_allclose(markov.capped(moves, 9), whole)
