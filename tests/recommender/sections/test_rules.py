import time
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.catalog.page_index import PageIndex
from recommender.learner.fitting import fit
from recommender.sections.news import LATEST_LIMIT
from recommender.sections.rules import Rules, exactly
from recommender.settings import Rule, Settings
from recommender.suggester import Suggester
from recommender.urls import PathPatterns
from recommender.view import DAY_SECONDS
from tests.recommender.test_suggester import ME, shown, suggester
from tests.rigs.blog import MENU, POSTS, blog, subject_of, text_of
from tests.rigs.history import article, catalog_of, page, table, walks

NOW = datetime(2026, 6, 30, 23, tzinfo=UTC)
AGES = {"/roses-0/": 3, "/roses-1/": 7, "/roses-2/": 8, "/roses-3/": 400, "/roses-4/": 900, "/roses-5/": 901}


@pytest.fixture(scope="module")
def snapshot():
    dated = [
        article(url, text_of(url), "", MENU, about={"date": str((NOW - timedelta(days)).date())})
        for url, days in AGES.items()
    ]
    catalog = blog(*dated, page("/old", public=False, same_as="/bread-0/"))
    return fit(table(walks(range(1, 9), "/bread-0/ /bread-1/ /bread-2/")), catalog, Settings())


def ruled(snapshot, *rules, **settings):
    return Suggester(snapshot, Settings(rules=rules, **settings))


def subjects(urls):
    return [subject_of(url) for url in urls]


def plain(source, url):
    return [item.url for item in source.plain(url)]


@pytest.mark.parametrize("url", ["/bread-0/", "/old", "/BREAD-0", "/bread-unknown"])
def test_only_keeps_every_list_to_a_part_and_fills_it(snapshot, url):
    source = ruled(snapshot, Rule("/bread*", only=("/stars*",)))
    assert subjects(shown(source, url)) == subjects(plain(source, url)) == ["stars"] * 4
    assert subjects(shown(source, f"/bread-3/ {url}", ME, "for-you")) == ["stars"] * 4


def test_a_page_that_was_not_found_has_its_rules(snapshot):
    source = ruled(snapshot, Rule("/bread*", only=("/stars*",)))
    assert subjects(item.url for item in source.sections(["/bread-00/"], missing=True)[0].items) == ["stars"] * 4


def test_other_pages_keep_their_lists_whichever_is_asked_first(snapshot):
    rules = Rule("/bread-0/", only=("/stars*",)), Rule("/old", pin=("/about/",)), Rule("/new/a", only=("/bikes*",))
    source, usual = ruled(snapshot, *rules), ruled(snapshot)
    assert next(iter(shown(source, "/old"))) == "/about/"
    assert subjects(shown(source, "/bread-0/")) == ["stars"] * 4
    assert subjects(plain(source, "/new/a")) == ["bikes"] * 4
    for url in ("/new/b", "/bread-1/", "/"):
        assert plain(source, url) == plain(usual, url)
        assert source.sections([url]) == usual.sections([url])


def test_a_remembered_visitors_list_follows_the_page():
    views = walks([ME], "/bread-0/ /bread-1/", remembered=True)
    source = suggester(views, blog(), rules=(Rule("/about/", only=("/stars*",)),))
    usual = shown(source, "/contact/", ME, "for-you")
    assert set(subjects(shown(source, "/about/", ME, "for-you"))) == {"stars"} != set(subjects(usual))
    assert shown(source, "/contact/", ME, "for-you") == usual


def test_a_ban_beats_a_pin_which_beats_only_and_age(snapshot):
    rules = (
        Rule("/bread*", pin=("/roses-4/", "/bikes-1/"), only=("/stars*", "/bread*"), max_age_days=30),
        Rule("/bread-0/", ban=("/bikes-1/", "/contact/", "/stars-0/"), only=("/stars-0/", "/stars-1/", "/bikes*")),
    )
    source = ruled(snapshot, *rules, pin=("/contact/", "/about/"))
    assert list(shown(source, "/bread-0/")) == plain(source, "/bread-0/") == ["/roses-4/", "/about/", "/stars-1/"]
    assert list(shown(source, "/bread-1/")) == ["/roses-4/", "/bikes-1/", "/contact/", "/about/"]


def test_a_banned_page_gives_up_its_place_and_its_mark(snapshot):
    source = ruled(snapshot, Rule("/bread-0/", ban=("/bread*",)))
    assert len(found := subjects(shown(source, "/bread-0/"))) == 4
    assert "bread" not in found
    views, catalog = walks(range(1, 20), "/a /b"), catalog_of(page("/a", "/b"), page("/b"))
    assert suggester(views, catalog).to_mark(["/a"]) == ["/b"]
    assert suggester(views, catalog, rules=(Rule("/a", ban=("/b",)),)).to_mark(["/a"]) == []


def test_age_follows_the_clock_and_spares_undated_pages(snapshot, monkeypatch):
    source = ruled(snapshot, Rule("*", only=("/roses*",), max_age_days=7), Rule("*", max_age_days=500))
    for days, left in [(0, "016"), (1, "06"), (5, "6")]:
        monkeypatch.setattr(time, "time", lambda days=days: NOW.timestamp() + days * DAY_SECONDS)
        expected = [f"/roses-{number}/" for number in left]
        assert sorted(shown(source, "/bread-0/")) == sorted(plain(source, "/bread-0/")) == expected


def test_a_part_with_no_content_is_offered_as_it_is(snapshot):
    assert len(found := shown(ruled(snapshot, Rule("*", only=("/category",))), "/about/")) == 4
    assert all(url.startswith("/category/") for url in found)


def test_news_of_a_part_is_found_behind_the_sites_latest():
    now = time.time()
    busy = [page(f"/busy/{number}", appeared=now - 60) for number in range(LATEST_LIMIT)]
    catalog = catalog_of(page("/quiet/a"), page("/quiet/b", appeared=now - 600), *busy)
    source = suggester([], catalog, rules=(Rule("/quiet", only=("/quiet",)),))
    assert shown(source, "/quiet/a", section="news") == {"/quiet/b": "new"}


def test_a_pinned_page_needs_no_link():
    catalog = blog(article("/thanks/", text_of("/bread-9/"), "", MENU))
    assert shown(suggester([], catalog, rules=(Rule("/bread*", pin=("/thanks/",)),)), POSTS[0])["/thanks/"] == "pinned"


URLS = ["/", "/?p=1", "/?p=1&q=a+b", "/a", "/a/", "/a?p=1", "/a/b", "/ab", "/a*", "/a$", "/a[b]", "/%C3%A5", "/a?p=*"]
INDEX = PageIndex.of(catalog_of(*map(page, URLS), page("/b", href="/a/b.html")), ())


@pytest.mark.parametrize("url", URLS)
def test_an_exact_pattern_covers_one_page(url):
    rules = Rules(INDEX, [Rule(exactly(url), ban=("/x",))])
    assert [INDEX.urls[page] for page in rules.covered(exactly(url))] == [url]
    assert [other for other in URLS if rules.matching(other, None)] == [url]


@given(st.sampled_from("/*"), st.lists(st.sampled_from([*"/*$?&abå[]!", "p=1", "q=a%20b", "%2A", "&amp;"]), max_size=5))
def test_the_quick_search_finds_what_trying_each_page_does(start, parts):
    if not (pattern := start + "".join(parts)).endswith("?$"):
        rules, covered = Rules(INDEX, [Rule(pattern, ban=("/x",))]), PathPatterns([pattern], home_alone=True)
        expected = {number for number, url in [*enumerate(INDEX.urls), *INDEX.hrefs.items()] if url in covered}
        assert set(rules.covered(pattern).tolist()) == expected
        assert {page for page, url in enumerate(INDEX.urls) if rules.matching(url, page)} == expected
