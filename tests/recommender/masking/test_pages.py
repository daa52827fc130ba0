import importlib.util
import random
import re
import string
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.masking.pages import OpenPages, masked, sensitive_parts
from recommender.urls import MASK, UrlRules, clean

RULES = UrlRules(hash_routes=True)
ID = "550e8400-e29b-41d4-a716-446655440000"


def stored(url, opened=(), rules=RULES):
    return masked(clean(url, rules), rules, OpenPages(opened))


@pytest.mark.parametrize(
    ("form", "secrets"),
    [
        ("/document/d/{}/edit", [ID, "1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms", "Plans-8f14e45fceea167a5a36"]),
        ("/#/board/{}", [ID]),
        ("/share/{}", ["a7Kd9x", "SunnyTiger42"]),
        ("/docs/search/{}", ["chest-pain"]),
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
    assert not sensitive_parts(page, RULES)


@pytest.mark.parametrize(
    "page",
    """/lightroom-presets/AB123456 /docs/tokenizers/PreTrainedTokenizerFast /secretary-desks/XK4T92LM
    /designing/a1b2c3d4 /magic-cards/MTG12345 /wedding-invitations/WD203911 /docs/token/PreTrainedTokenizerFast
    /catalogin/3d4k5x /api/auth/OAuth2PasswordBearer /security/password/BCryptPasswordEncoder.html
    /reference/auth/getIdToken /item/214821026 /products/21482102655.html /item.php?id=214821026
    /show?product_id=214821026 /docs/query/aggregation /en/guide/lookup/tables
    /verifone/VX520CTLS
    /wiki?topic=GettingStartedWithTheApi""".split(),
)
def test_an_ordinary_page_needs_no_crawl_to_keep_its_name(page):
    assert stored(page) == page


def test_the_pages_of_real_manuals_stay_apart():
    """The names are those of the installed libraries' classes and functions, under the words most like a secret's."""
    files = [path for name in ("cryptography", "redis", "mitmproxy", "httpx") for path in sources_of(name)]
    names = {name for path in files for name in re.findall(r"^ *(?:class|def) ([A-Za-z]\w+)", path.read_text(), re.M)}
    assert len(names) > 3000
    for folder, most in {"tokenizers": 0.005, "presets": 0.005, "query": 0.005, "auth": 0.03, "reset": 0.03}.items():
        pages = {f"/docs/{folder}/{name}" for name in names}
        assert sum(stored(page) != page for page in pages) <= most * len(pages)
        assert {stored(page, pages) for page in pages} == pages


def sources_of(package):
    return Path(importlib.util.find_spec(package).origin).parent.rglob("*.py")


@pytest.mark.parametrize(
    "form",
    """/reset/{} /accounts/password_reset/MQ/{}/ /resetPassword/{} /resetpassword/{} /my-account/lost-password/{}
    /verify-email/{} /users/confirmation/{} /invite/{} /magic-link/{} /sign-in/{} /api/token/{} /share/{}
    /shared/{}/view /index.php?lost-password/{}/ /#/activate/{} /setnewpassword/{} /teaminvite/{}
    /refreshtoken/{}""".split(),
)
def test_a_credential_is_masked_however_many_opened_it(form):
    for secret in (ID, "a7Kd9x", "k3j9x0ab", "Ab3dE9fG2hJ4kL", "qzvhwkdnrtplxmcbfgsj", "eyJhbGciOiJIUzI1NiJ9.e30.c2ln"):
        page = clean(form.format(secret), RULES)
        everything = {name for part in sensitive_parts(page, RULES) for name in (*part.pages, part.family)}
        assert masked(page, RULES, OpenPages(popular=everything)) == form.format(MASK)
        assert stored(page, {page}) == page


@pytest.mark.parametrize("folder", ["reset", "confirm-your-email", "share"])
@pytest.mark.parametrize("length", [8, 12, 16, 22, 43])
def test_short_tokens_are_masked_after_a_word_that_announces_them(folder, length):
    rng = random.Random(length)
    for signs in (string.ascii_letters + string.digits, "0123456789abcdef" if length > 8 else "abcdefghijk23456789"):
        tokens = ["".join(rng.choices(signs, k=length)) for _ in range(300)]
        assert sum(stored(f"/{folder}/{token}") == f"/{folder}/{MASK}" for token in tokens) >= (
            297 if length > 8 else 280
        )


def test_an_open_page_keeps_its_id():
    for page in (f"/p/{ID}", f"/item?id={ID}", "/search/help", "/shared/Ab3dE9fG2hJ4kL", "/plants?family=roses"):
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
