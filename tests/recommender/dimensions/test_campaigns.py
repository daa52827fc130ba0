import pytest

from recommender.dimensions.campaigns import campaign_of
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
        ("/?gclid=abc&utm_source=own", ("", "own", "")),
    ],
)  # fmt: skip
def test_a_campaign_is_read(url, expected):
    assert campaign_of(url, UrlRules()) == expected


def test_a_parameter_that_the_operator_drops_is_not_read():
    rules = UrlRules(drop_parameters=("utm_campaign",))
    assert campaign_of("/?utm_campaign=a&utm_source=b", rules) == ("", "b", "")
