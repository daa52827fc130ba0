"""The contract that every hypothesis keeps, and its evidence against the plain, dense formula."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import gammaln

from recommender.analysis.hypotheses import Function, Groups, Matrix, Mixed, SiteFacts
from recommender.analysis.hypotheses.hypothesis import Histories
from recommender.analysis.hypotheses.ready_made import at_random, ready_made
from recommender.analysis.hypotheses.scoring import STRENGTHS, log_evidence
from recommender.analysis.source import TrailSet
from recommender.catalog.page import Link, Page
from recommender.catalog.page_index import PageIndex
from recommender.errors import FootpathError

NAMES = ["/a/1", "/a/2", "/b/1", "/b/2", "/"]
TRAILS = TrailSet.of([NAMES, ["/", "/", "/a/1", "/"], ["/b/1"]])
LINKS = sparse.coo_array(np.triu(np.ones((5, 5)), 1))
SITE = SiteFacts(LINKS, LINKS, ["Green tea", "Black tea", "Cups", "Pots", "Home"])
MADE = [at_random(TRAILS), *ready_made(TRAILS, SITE, TRAILS.states)[0]]
MADE.append(Function("seen", lambda history: {page: place for place, page in enumerate(history)}, NAMES))
MADE.append(Mixed("mixed", Groups.at_step(3), [MADE[1], MADE[-1]]))
each_hypothesis = pytest.mark.parametrize("hypothesis", MADE, ids=lambda each: each.name)


def steps_of(trails):
    starts = np.cumsum([0, *map(len, trails)])
    return Histories.before_steps(np.concatenate(trails), starts, np.arange(len(trails)))


def dense(beliefs):
    return np.column_stack([beliefs.chances(np.full(len(beliefs.rows), page)) for page in range(5)])


@each_hypothesis
def test_it_draws_as_it_believes_and_never_sees_the_answer(hypothesis):
    steps = steps_of([[0, 2, 1, 4]])
    chances = dense(hypothesis.beliefs(steps))
    assert chances.sum(axis=1) == pytest.approx(1)
    assert dense(hypothesis.beliefs(steps_of([[0, 2, 1, 3]]))) == pytest.approx(chances)
    drawn = hypothesis.beliefs(steps.only(np.arange(3).repeat(1000))).draw(np.random.default_rng(0)).reshape(3, -1)
    shares = np.array([np.bincount(row, minlength=5) / 1000 for row in drawn])
    assert shares == pytest.approx(chances, abs=0.06)
    assert not shares[chances == 0].any()


@each_hypothesis
@settings(max_examples=12, derandomize=True, deadline=None)
@given(trails=st.lists(st.lists(st.integers(0, 4), min_size=1, max_size=8), min_size=1, max_size=6))
def test_the_evidence_is_that_of_the_dense_formula(hypothesis, trails):
    steps = steps_of(trails)
    beliefs = hypothesis.beliefs(steps)
    counts, believed = np.zeros((2, 5, 5))
    np.add.at(counts, (steps.pages, steps.targets), 1)
    np.add.at(believed, steps.pages, dense(beliefs))
    expected = []
    for strength in STRENGTHS:
        prior = 1 + strength * 4 * believed / counts.sum(axis=1, keepdims=True).clip(min=1)
        rows = gammaln(prior.sum(axis=1)) - gammaln((prior + counts).sum(axis=1))
        expected.append(rows.sum() + (gammaln(prior + counts) - gammaln(prior)).sum())
    assert log_evidence(steps.pages, steps.targets, beliefs) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "chances"),
    [
        ("going back", [0, 0, 0, 1, 0]),
        ("same section", [0.5, 0.5, 0, 0, 0]),
        ("similar titles", [1, 0, 0, 0, 0]),
        ("same page again", [0, 1, 0, 0, 0]),
    ],
)
def test_ready_made_beliefs(name, chances):
    [hypothesis] = [each for each in MADE if each.name == name]
    assert dense(hypothesis.beliefs(steps_of([[3, 1, 0]])))[1] == pytest.approx(chances)


def test_the_catalog_gives_links_content_first_through_aliases_and_without_actions():
    found = [("/", False, False), ("/old", True, False), ("/b/1", True, True), ("https://else.example/", True, False)]
    links = tuple(Link("", url, "", "", in_main, acts) for url, in_main, acts in found)
    catalog = {name: Page(url=name, public=True, links=links if name == "/a/1" else ()) for name in NAMES}
    catalog["/old"] = Page(url="/old", public=False, same_as="/a/2")
    site = SiteFacts.of(NAMES, catalog, PageIndex.of(catalog, NAMES))
    assert site.links.toarray()[0].tolist() == [0, 1, 0, 0, 1]
    assert site.top_links.toarray()[0].tolist() == [0, 1, 0, 0, 1 / 4]


@pytest.mark.parametrize(
    ("believe", "message"),
    [
        (lambda history: history[-2], "IndexError"),
        (lambda history: 3, "as text"),
        (lambda history: {"/": -1}, "negative"),
        (lambda history: {"/": "much"}, "ValueError"),
    ],
)
def test_a_faulty_function_is_explained(believe, message):
    with pytest.raises(FootpathError, match=message):
        Function("mine", believe, NAMES).beliefs(steps_of([[0, 1]]))


def test_a_matrix_leaves_its_weights_alone():
    weights = sparse.csr_array(np.full((2, 2), 3.0))
    Matrix("mine", weights)
    assert weights.sum() == 12
