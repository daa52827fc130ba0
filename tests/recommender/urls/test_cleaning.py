import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.masking.pages import OpenPages, masked
from recommender.urls import MASK, MAX_PAGE_LENGTH, UrlRules, clean, search_words

RULES = UrlRules()
ROUTES = UrlRules(hash_routes=True)


def stored(url):
    return masked(clean(url, RULES), RULES)


@pytest.mark.parametrize(
    ("url", "page"),
    [
        ("https://example.org", "/"),
        ("https://ada:pw@example.org:8443/a#part", "/a"),
        ("/docs/index.html", "/docs/"),
        ("/docs/index.htm?page=2", "/docs/?page=2"),
        ("/a/./b/%2e%2e/c", "/a/c"),
        ("//other.example/a", "/other.example/a"),
        ("/\\other.example", "/other.example"),
        ("/café menu", "/caf%C3%A9%20menu"),
        ("/caf%c3%a9/%7Eada", "/caf%C3%A9/~ada"),
        ("/100%", "/100%25"),
        ("/shop?size=m&product=5&utm_source=mail&fbclid=1&product=5", "/shop?product=5&size=m"),
        ("/cart;jsessionid=A1B2?page=2", "/cart?page=2"),
        ("/a;access_token=abc/b", "/a/b"),
        ("/a/..;sid=1/b", "/b"),
        ("/(S(lit3py55t21z5v55))/a.aspx", "/a.aspx"),
        ("/people/ada@example.org/posts", f"/people/{MASK}/posts"),
        ("/people/ada%40example.org", f"/people/{MASK}"),
        ("/people/ada%2540example.org", f"/people/{MASK}"),
        ("/go/eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln", f"/go/{MASK}"),
        ("/reset/MQ/c4x9ab-0123456789abcdef0123456789abcdef/", f"/reset/MQ/{MASK}/"),
        ("/invite/550e8400-e29b-41d4-a716-446655440000", f"/invite/{MASK}"),
        ("/reset-Ab3dE9fG2hJ4kL", f"/{MASK}"),
    ],
)
def test_a_url_becomes_its_page(url, page):
    assert stored(url) == page


@pytest.mark.parametrize(
    "page",
    [
        "/myindex.html",
        "/wiki?title=Main_Page",
        "/events?day=2027-01-31&lang=en-US",
        "/?research=5",
        "/tools?assessment=5&tokenizer=bert",
        "/shop?goodsNo=21482102655",
        "/orders/550e8400-e29b-41d4-a716-446655440000",
        "/blog/how-to-reset-a-router-in-2026",
        "/password/reset/done",
        "/npm/react@18.2.0/",
        "/img/logo@2x.png",
        "/@ada/a-post",
    ],
)
def test_numbers_slugs_and_other_ids_stay(page):
    assert clean(page, RULES) == page


@pytest.mark.parametrize(
    "pair",
    [
        *(f"{name}=abc" for name in ("token", "PHPSESSID", "userId", "authkey", "passcode", "_hsenc")),
        "to=ada@example.org",
        "x=two+words",
        "x=1700000000000",
        "x=555-123-4567",
        "x=4111-1111-1111-1111",
        "x=deadbeefdeadbeefdeadbeefdeadbeef",
        "x=Ab3dE9fG2hJ4kL",
        "next=account/reset/abcdef123",
        "ada@example.org",
    ],
)
def test_parameters_that_could_be_personal_go(pair):
    assert stored(f"/a?{pair}&product=5") == "/a?product=5"


@pytest.mark.parametrize(
    ("url", "page"),
    [
        ("/index.php?title=Oolong_(tea)", "/index.php?title=Oolong_%28tea%29"),
        ("/index.php?title=C++", "/index.php?title=C%2B%2B"),
        ("/index.php?title=C%2b%2b", "/index.php?title=C%2B%2B"),
        ("/w?lang=C%23", "/w?lang=C%23"),
        ("/index.php?title=Who's_there%3F", "/index.php?title=Who%27s_there%3F"),
        ("/?tag=green+tea", "/?tag=green%20tea"),
        ("/?category_name=tea", "/?category_name=tea"),
        ("/?page=/about/", "/?page=/about/"),
        ("/?title=" + "Long_" * 20, "/?title=" + "Long_" * 20),
        ("/?q=node/12", "/?q=node/12"),
        ("/index.php?thread/135-green-tea/&pageNo=2&t=x+y", "/index.php?thread/135-green-tea/&pageNo=2"),
        ("/forum/index.php?/topic/7-pots/", "/forum/index.php?/topic/7-pots/"),
        ("/index.php?threads/pots.7/page-2", "/index.php?threads/pots.7/page-2"),
        ("/wiki.cgi?GreenTea", "/wiki.cgi?GreenTea"),
        ("/index.php?lost-password/Ab3dE9fG2hJ4kL/", f"/index.php?lost-password/{MASK}/"),
        ("/index.php?title=ada@example.org", "/index.php"),
        *((f"/?{flag}", "/") for flag in ("amp", "fbclid", "1700000000", "12,40", "http://other.example/a")),
        ("/post?print", "/post"),
    ],
)
def test_pages_that_a_query_names_stay_different(url, page):
    assert stored(url) == masked(page, RULES) == page


@pytest.mark.parametrize("page", ["/issues/new?title=my%20bad%20knee", "/wais.pl?knee"])
def test_words_that_may_have_been_typed_stay_only_on_an_open_page(page):
    assert clean(page, RULES) == masked(page, RULES, OpenPages({page})) == page
    assert masked(page, RULES) == page.partition("?")[0]


@pytest.mark.parametrize(
    ("url", "page", "words"),
    [
        ("/?s=zip", f"/?s={MASK}", "zip"),
        ("/shop?searchTerm=red+pot&page=2", f"/shop?page=2&searchTerm={MASK}", "red pot"),
        ("/index.php?search=tea&title=Special:Search", f"/index.php?search={MASK}&title=Special:Search", "tea"),
        ("/search.html?q=zip", "/search.html", "zip"),
        ("https://find.org/search/green+tea/", f"/search/{MASK}/", "green tea"),
        ("/search/shoes?q=red", f"/search/{MASK}?q={MASK}", "red"),
        ("/docs/query/aggregation", "/docs/query/aggregation", None),
        ("/docs/search/chest+pain", f"/docs/search/{MASK}", "chest pain"),
        ("/search/page/2", "/search/page/2", None),
        ("/?s=", "/", None),
        ("/post?s=20", "/post", None),
        ("/post?highlight=zip", "/post", None),
    ],
)
def test_a_search_is_a_page_of_its_own_without_its_words(url, page, words):
    assert (stored(url), search_words(url)) == (page, words)


@pytest.mark.parametrize("url", ["mailto:a@b.org", "javascript:go()", "http://", "/\ud800", "/" + "a" * 2000])
def test_some_urls_name_no_page(url):
    assert clean(url, RULES) is None


def test_settings_adjust_both_ways():
    assert clean("/?q=two+words&page=2", UrlRules(("q",), ("page",))) == "/?q=two%20words"
    assert clean("/?id=1&page=2", UrlRules(("id",), ("*",))) == "/?id=1"


def test_hash_routes_are_cleaned_like_paths():
    assert clean("/#/team?token=abc", RULES) == "/"
    assert clean("/#!/team?token=abc&page=2", ROUTES) == "/#/team?page=2"
    assert clean("/#section", ROUTES) == clean("/#/", ROUTES) == "/"


PIECES = [
    *"//?&=#;%.+\\ (|é", "..", "%2e", "%2F", "%25", "%40", "@", "index.html", ";sid=1", "/(S(a))", "(a))", "reset",
    "Ab3dE9fG2hJ4kL", "a.org", "page=2", "token", "eyJhbGciOiJI", "#/", "#!/", MASK,
    "?", "?title=", "?s=", "index.php?", "++", "%2B", "search",
]  # fmt: skip
URLS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=14).map(lambda pieces: "/" + "".join(pieces))


@pytest.mark.slow
@settings(max_examples=1000)
@given(URLS, st.sampled_from([RULES, ROUTES, UrlRules(("token", "page"))]))
def test_a_page_is_a_safe_link_that_cleans_to_itself(url, rules):
    page = clean(url, rules)
    assert page is not None
    assert clean(page, rules) == clean("https://example.org" + page, rules) == page
    assert page.startswith("/")
    assert not page.startswith(("//", "/\\"))
    assert len(page) <= MAX_PAGE_LENGTH
    assert all(" " < sign < "\x7f" and sign not in '<>"' for sign in page)


@given(st.permutations(["a=1", "b=two", "token=x", "a=2"]))
def test_the_order_of_parameters_does_not_matter(pairs):
    assert clean("/?" + "&".join(pairs), RULES) == "/?a=1&a=2&b=two"
