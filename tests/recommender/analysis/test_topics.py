import pytest

from recommender.analysis import topics
from recommender.analysis.source import TrailSet
from recommender.errors import FootpathError


@pytest.mark.parametrize(
    "expected",
    [
        {"/": "/", "/about": "/", "/tea": "/tea/", "/tea/": "/tea/", "/tea/a/b": "/tea/", "/x?to=/a/": "/"},
        {"/en/": "/en/", "/en/tea/a": "/en/tea/", "/en/pots/b": "/en/pots/"},
        {"https://a.example/tea/a": "/tea/", "https://a.example": "/"},
    ],
)
def test_folders(expected):
    assert list(map(topics.by_folder(list(expected)), expected)) == list(expected.values())


def test_the_first_rule_wins_and_unmapped_pages_are_other_or_dropped():
    trails = TrailSet.of([["/tea/sale", "/tea/a", "/tea/b"], ["/tea/a", "/help"]])
    rules = topics.by_rules({"*/sale": "Sale", "/tea/*": "Tea"})
    assert list(topics.of_pages(trails, rules)) == [["Sale", "Tea", "Tea"], ["Tea", "(other)"]]
    dropped = topics.of_pages(trails, rules, drop_unmapped=True)
    assert (list(dropped), dropped.names) == ([["Sale", "Tea", "Tea"]], ["Sale", "Tea"])
    with pytest.raises(FootpathError, match="No page has a topic"):
        topics.of_pages(trails, {}.get)


def test_rules_are_path_patterns_as_in_the_other_settings():
    rules = topics.by_rules({"/": "Home", "/shop": "Shop", "/café/*": "Café"})
    expected = {"/": "Home", "/shop": "Shop", "/shop/tea": "Shop", "/shop?page=2": "Shop", "/caf%C3%A9/menu": "Café"}
    expected |= {"/shopping": None, "/about": None}
    assert {page: rules(page) for page in expected} == expected


@pytest.mark.parametrize(
    "expected",
    [
        {"/": "/", "/about": "/about", "/tea": "/tea", "/tea/": "/tea/*", "/tea/a/b": "/tea/*"},
        {"/en/": "/en/", "/en/tea/a": "/en/tea/*", "/en/pots/b": "/en/pots/*"},
        {"/tea/a": "/tea/*", "/pots/b": "/pots/*"},
        {"news": "news", "sports": "sports"},
    ],
)
def test_an_entry_is_a_whole_folder_only_where_it_says_so(expected):
    assert topics.entries(list(expected)) == list(expected.values())
