import pytest

from recommender.backtest.baselines import Baselines
from recommender.backtest.questions import Question
from recommender.learner.fitting import fit
from recommender.settings import Settings
from tests.rigs.history import table, walks
from tests.rigs.menu_blog import CATALOG, POSTS, blog_views


@pytest.fixture(scope="module")
def ask():
    settings = Settings(ban=("/0/2",))
    views = table(blog_views(12) + walks(range(100, 105), "/5/1 /7/2") + walks(range(110, 120), "/9/1"))
    snapshot = fit(views, CATALOG, settings)
    baselines = Baselines(snapshot, views, CATALOG, settings)

    def ask(rankers, trail):
        question = Question(1, trail.split(), "", set(), set())
        ranked = {name: rank(question) for name, rank in getattr(baselines, rankers)().items()}
        return {name: [snapshot.pages.urls[page] for page in pages] for name, pages in ranked.items()}

    return ask


@pytest.mark.parametrize("trail", ["/0/0", "/9/1 /0/1 /guide", "/unknown"])
def test_lists_are_full_of_unseen_public_content(ask, trail):
    for urls in ask("for_lists", trail).values():
        assert len(set(urls)) == 4
        assert set(urls) <= set(POSTS) - {"/0/2", *trail.split()}


def test_each_list_follows_its_own_idea(ask):
    first = {name: urls[0] for name, urls in ask("for_lists", "/5/0 /5/1").items()}
    assert first == {"popularity": "/9/1", "TF-IDF": "/5/2", "Markov": "/7/2", "multi-step Markov": "/7/2"}


def test_on_a_page_without_text_tf_idf_goes_by_the_last_one_with(ask):
    assert set(ask("for_lists", "/4/0 /3/0 /archive")["TF-IDF"][:2]) == {"/3/1", "/3/2"}


def test_a_predicted_click_may_be_the_menu_or_private(ask):
    assert [ask("for_clicks", trail)["Markov"][0] for trail in ("/0/0", "/")] == ["/guide", "/account"]
