import re

import pytest

from recommender.dimensions.texts import campaign_of, search_of
from recommender.urls import UrlRules


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("/a?page=2", ("", "", "")),
        ("/?utm_source=News&utm_medium=email&utm_campaign=V%C3%A5r+sale#x", ("Vår sale", "News", "email")),
        ("/?a=1&amp;UTM_Campaign=one&utm_campaign=two", ("one", "", "")),
        ("/#/route?mtm_campaign=x", ("x", "", "")),
        ("/?utm_campaign=jane+tag@example.com", ("_masked_", "", "")),
        ("/?next=%2Fa%3Futm_campaign%3Dx&not_utm_source=y", ("", "", "")),
        ("/?utm_campaign=Spring+jane%2Btag%40example.com", ("Spring _masked_", "", "")),
        ("/?gclid=abc", ("", "google", "cpc")),
        ("/?gclid=abc&utm_source=own", ("", "own", "cpc")),
        ("/?utm_campaign=spring&gclid=abc", ("spring", "google", "cpc")),
        ("/?utm_campaign=spring&amp;msclkid=abc", ("spring", "bing", "cpc")),
        ("/?gclid=abc&utm_source=news&utm_medium=email", ("", "news", "email")),
        ("/?utm_campaign=21098765432&utm_source=21098765432", ("21098765432", "_masked_", "")),
    ],
)  # fmt: skip
def test_a_campaign_is_read(url, expected):
    assert campaign_of(url, UrlRules()) == expected


@pytest.mark.parametrize(
    "name",
    "1234567 120208947562310123 us_21098765432 21098765432_987654321 q4-1234567 cid_21098765432 g21098765432".split(),
)
def test_a_campaign_keeps_its_number(name):
    assert campaign_of(f"/?utm_campaign={name}", UrlRules()).campaign == name


@pytest.mark.parametrize(
    "name",
    "%2B4791234567 +4791234567 07700900123 555-123-4567 555-1234567 user-48213777 uid=48213777 tel_5551234567".split(),
)
def test_a_campaign_keeps_no_persons_number(name):
    assert not re.search(r"\d", campaign_of(f"/?utm_campaign={name}", UrlRules()).campaign)


def test_a_parameter_that_the_operator_drops_is_not_read():
    rules = UrlRules(drop_parameters=("utm_campaign",))
    assert campaign_of("/?utm_campaign=a&utm_source=b", rules) == ("", "b", "")


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("/?s=Green+Tea", "green tea"),
        ("/search?page=2&q=caf%C3%A9#x", "café"),
        ("/search?q=jane+doe@example.com", "jane _masked_"),
        ("/search/green%20tea", "green tea"),
        ("/search?q=", ""),
        ("/shop?page=2", ""),
    ],
)
def test_the_words_are_kept_only_when_asked_for(url, words):
    assert search_of(url, keep_words=True) == words
    assert search_of(url, keep_words=False) == ("_masked_" if words else "")
