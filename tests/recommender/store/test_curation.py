import pytest

from recommender.errors import FootpathError
from recommender.learner.refit import Learner
from recommender.settings import Rule, Settings
from recommender.store import catalog, curation
from recommender.store.follower import Follower
from tests.rigs.history import page, published


def test_patterns_keep_their_order_and_follow_those_of_the_settings(site_store):
    for pattern in ("/z", "/a/*", "/z"):
        curation.add(site_store, "pin", pattern)
    assert curation.listed(site_store).added_to(Settings(pin=("/first",))).pin == ("/first", "/z", "/a/*")
    assert [curation.remove(site_store, kind, "/z") for kind in ("ban", "pin", "pin")] == [False, True, False]
    assert curation.listed(site_store) == (("/a/*",), (), ())


@pytest.mark.parametrize("pattern", ["", "news", "https://example.org/news", "/a\n", "/" * 2000])
def test_what_is_no_pattern_is_refused(site_store, pattern):
    with pytest.raises(FootpathError, match="not a path pattern"):
        curation.add(site_store, "ban", pattern)


def test_the_learner_refits_for_a_ban_and_for_its_removal(site_store):
    catalog.CatalogWriter(site_store).save([page("/", "/a"), page("/a")])
    learner = Learner(site_store, Settings())
    learner.refit()
    for change, public in [(curation.add, [True, False]), (curation.remove, [True, True])]:
        assert not learner.is_triggered()
        change(site_store, "ban", "/a")
        assert learner.is_triggered()
        learner.refit()
        assert published(site_store).pages.public.tolist() == public


def test_entries_for_the_same_pages_make_one_rule(site_store):
    for entry in [("only", "/a"), ("max_age_days", "9"), ("only", '/"b'), ("pin", "/c"), ("max_age_days", "30")]:
        curation.add(site_store, *entry, "/news")
    curation.add(site_store, "max_age_days", "365")
    assert [curation.remove(site_store, "pin", "/c", on) for on in ("", "/other", "/news")] == [False, False, True]
    fixed = Rule("/news", ban=("/x",))
    assert curation.listed(site_store).added_to(Settings(rules=(fixed,))).rules == (
        fixed,
        Rule("/news", only=("/a", '/"b'), max_age_days=30),
        Rule("*", max_age_days=365),
    )


def test_a_rule_reaches_a_follower_without_a_new_fit(site_store):
    catalog.CatalogWriter(site_store).save([page("/", "/a /b"), page("/a"), page("/b")])
    Learner(site_store, Settings()).refit()
    follower = Follower(site_store, Settings())
    for change, urls in [(curation.add, ["/b"]), (curation.remove, ["/a", "/b"])]:
        change(site_store, "ban", "/a", "/")
        assert [item.url for item in follower.catch_up().plain("/")] == urls
