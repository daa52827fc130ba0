import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.masking.pages import masked, vouchers
from recommender.urls import MASK, UrlRules, clean

RULES = UrlRules(hash_routes=True)
ID = "550e8400-e29b-41d4-a716-446655440000"


def stored(url, opened=(), rules=RULES):
    return masked(clean(url, rules), rules, opened)


@pytest.mark.parametrize(
    ("form", "secrets"),
    [
        ("/document/d/{}/edit", [ID, "1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms", "Plans-8f14e45fceea167a5a36"]),
        ("/#/board/{}", [ID]),
        ("/share/{}", ["a7Kd9x"]),
        ("/s/{}", ["k3j9x0ab", "chest%20pain"]),
        ("/search/{}/page/2", ["divorce", "chest+pain"]),
        ("/de/suche/{}", ["k%C3%BCndigung"]),
        ("/people/{}", ["555-123-4567", "+4722334455", "(555)%20123-4567", "078-05-1120", "19900101-1234"]),
        ("/people/{}/file", ["123456789", "AB123456C", "12345678Z", "user_5551234567", "GB29NWBK60161331926819"]),
        ("/phone/{}", ["22334455"]),
    ],
)
def test_secrets_in_a_path_are_masked(form, secrets):
    assert {stored(form.format(secret)) for secret in secrets} == {form.format(MASK)}


@pytest.mark.parametrize("query", ["first=jane&last=doe", "vorname=jana", "n=078051120", f"id={ID}", "passport=X12"])
def test_secrets_in_a_query_go(query):
    assert stored(f"/thanks?{query}&step=2") == "/thanks?step=2"


@pytest.mark.parametrize(
    "page",
    """/product/1234567 /2024/01/31/a-post /news/2024-01-31-1200 /notes/xdotool-2.20110530.html /book/9780141036144
    /docs/GettingStartedWithTheApi /docs/XMLHttpRequest /wiki/2005-2006_season /research/tea /binary-search/trees
    /search /search/page/2 /de/schwerpunktprogramme /de/geschwindigkeitsbeschraenkung /images/KSC-95EC-0423.html
    /news/a-long-title-here-1234567890 /list?first=10&last=20 /shop?product=green-tea-bags""".split(),
)
def test_different_pages_stay_different(page):
    assert stored(page) == page
    assert not vouchers(page, RULES)


def test_an_open_page_keeps_its_id():
    for page in (f"/p/{ID}", f"/item?id={ID}", "/search/help", "/shared/Ab3dE9fG2hJ4kL", "/plants?family=roses"):
        assert page in vouchers(page, RULES)
        assert stored(page, {page}) == page != stored(page)
    assert stored(f"/p/{ID}?last=doe&page=2", {f"/p/{ID}"}) == f"/p/{ID}?page=2"
    assert stored("/a?last=week", rules=UrlRules(("last",))) == "/a?last=week"


@pytest.mark.parametrize("signs", [string.ascii_letters, string.ascii_lowercase, string.ascii_uppercase, "abcdef"])
def test_nearly_every_drawn_token_is_masked(signs):
    rng = random.Random(0)
    tokens = ("".join(rng.choices(signs + string.digits, k=24)) for _ in range(300))
    assert sum(stored(f"/x/{token}") == f"/x/{MASK}" for token in tokens) >= 297


@given(st.lists(st.sampled_from([*"//?&=-#", "#/", ID, "search", "share", "s", "5551234", "last=doe", "id=", "tea"])))
def test_a_masked_page_is_clean_and_stays_as_it_is(pieces):
    page = stored("/" + "".join(pieces[:12]))
    assert stored(page) == page
    assert ID not in page.partition("?")[0]
