import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender import suggester as suggester_module
from recommender.catalog.page import About, Role
from recommender.impressions import item_id
from recommender.learner.fitting import fit
from recommender.sections import LABELS
from recommender.settings import Settings
from recommender.snapshot import Snapshot
from recommender.suggester import Item, Suggester
from tests.rigs.history import article, catalog_of, page, table, view, walks

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
NAMES = {text: name.removeprefix("reason_") for name, text in LABELS.items()}
ME = 2**64 - 1


def suggester(views, catalog, **settings):
    settings = Settings(**settings)
    return Suggester(Snapshot.from_bytes(fit(table(views), catalog, settings).to_bytes()), settings)


def shown(source, trail, visitor=None, section="next"):
    """Each suggested URL, in order, with the name of its reason."""
    sections = {found.id: found.items for found in source.sections(trail.split(), visitor)}
    return {item.url: NAMES.get(item.reason, item.reason) for item in sections.get(section, [])}


def reads(visitor, seconds, **fields):
    return [view(visitor, f"/{name}", active_ms=time * 1000, **fields) for name, time in seconds.items()]


@pytest.mark.parametrize("views", [[], walks([1, 2, 3], "/a /b")])
def test_without_a_catalog_there_is_nothing_to_suggest(views):
    source = suggester(views, {})
    assert source.sections(["/a"], 1) == source.sections([]) == list(source.plain("/a")) == []


def test_without_words_content_links_lead_and_the_menu_is_left_out():
    others = [page(url, menu="/ /about") for url in ("/x", "/y", "/near", "/about", "/")]
    catalog = catalog_of(page("/a", "/y /x /a /unknown", "/about /near"), *others)
    found = shown(suggester([], catalog), "/a")
    assert list(found.items()) == [(url, "linked") for url in ("/y", "/x", "/near")]


def test_a_link_in_the_text_counts_as_content_though_the_menu_has_it_too():
    catalog = catalog_of(
        page("/a", "/apply", "/near /apply"), *(page(url, menu="/apply") for url in ("/near", "/x", "/y"))
    )
    assert list(shown(suggester([], catalog | catalog_of(bare="/apply")), "/a")) == ["/apply", "/near"]


@pytest.mark.parametrize("links", [1, 2, 3, 10, 100])
def test_three_visitors_show_the_way(links):
    others = " ".join(f"/{number}" for number in range(links))
    catalog = catalog_of(page("/a", f"{others} /b"), page("/b", f"{others} /c"), bare=f"{others} /c")
    source = suggester(walks([1, 2, 3], "/a /b /c"), catalog)
    assert sorted(list(shown(source, "/a").items())[:2]) == [("/b", "often_next"), ("/c", "destination")]
    assert next(iter(shown(source, "/a /b").items())) == ("/c", "often_next")


def test_one_eager_client_neither_leads_nor_is_called_often():
    views = walks([1], "/a /spam " * 500, source="/a") + walks([2, 3], "/a /b")
    found = shown(suggester(views, catalog_of(bare="/a /b /spam")), "/a")
    assert list(found.items()) == [("/b", "often_next"), ("/spam", "ahead")]


def test_nothing_is_said_of_what_one_visitor_did():
    views = [view(1, "/a"), view(1, "/typed"), view(2, "/a"), view(2, "/clicked", source="/a")]
    found = shown(suggester(views, catalog_of(bare="/a /typed /clicked")), "/a")
    assert found == {"/typed": "ahead", "/clicked": "ahead"}


def test_on_a_site_where_every_view_is_short_they_count_as_read():
    views = [one for visitor in range(1, 9) for one in reads(visitor, {"a": 1, "b": 1})]
    assert shown(suggester(views, catalog_of(bare="/a /b")), "/a") == {"/b": "often_next"}


def test_a_chain_that_nobody_walked_is_not_called_a_destination():
    views = walks([1, 2], "/a /b") + walks([3, 4], "/b /c")
    assert shown(suggester(views, catalog_of(bare="/a /b /c")), "/a").get("/c") != "destination"


def test_history_breaks_a_tie():
    views = walks([1, 2], "/a /p /x") + walks([3, 4], "/b /q /y") + walks([5, 6], "/hub /x") + walks([7, 8], "/hub /y")
    source = suggester(views, catalog_of(bare="/x /y"))
    assert list(shown(source, "/a /hub /hub /hub")) == ["/x", "/y"]
    assert list(shown(source, "/b /hub")) == ["/y", "/x"]


def test_an_earlier_page_is_named_only_if_public_and_to_a_remembered_visitor():
    views = walks([1, 2], "/a /b /c")
    source = suggester(views, catalog_of(page("/a", title="{0} {title"), bare="/c"))
    assert shown(source, "/a /new", ME) == {"/c": "People go there after {0} {title"}
    assert shown(source, "/a /new")["/c"] in ("ahead", "same_readers")
    assert shown(suggester(views, catalog_of(page("/a", public=False), bare="/c")), "/a /new", ME) == {"/c": "ahead"}


def test_an_unknown_page_gets_popular_pages_or_else_the_home_page_links():
    catalog = catalog_of(page("/", "/b"), page("/b", "/a"), bare="/a")
    assert list(shown(suggester(walks([1, 2, 3], "/a"), catalog), "/new").items()) == [
        ("/a", "popular"),
        ("/b", "home"),
    ]
    assert shown(suggester(walks([1], "/a /a /a"), catalog), "/new") == {"/b": "home"}


def test_an_alias_shares_its_links_and_hides_its_canonical_page():
    pages = (
        page("/list", "/a"),
        page("/list2", "/list /list /b", same_as="/list"),
        page("/old", same_as="/list", public=False),
    )
    source = suggester([], catalog_of(*pages, bare="/a /b"))
    assert [list(shown(source, url)) for url in ("/list", "/list2", "/old")] == [["/a", "/b"]] * 3


def test_items_have_the_address_and_the_operators_words():
    catalog = catalog_of(page("/a", "/b /open-day"), page("/b", href="/b/index.html"), page("/open-day", title=""))
    assert list(suggester([], catalog, labels={"reason_linked": "Lien {"}).plain("/a")) == [
        Item("/b/index.html", "Title of /b", "Lien {", id=item_id("/b", 0, "next", "reason_linked")),
        Item("/open-day", "Open day", "Lien {", id=item_id("/open-day", 1, "next", "reason_linked")),
    ]


@pytest.mark.parametrize(
    ("dates", "titles"),
    [
        ({"/may/a": "2026-05-04", "/may/b": "2026-05-11"}, ["Talk (2026-05-04)", "Talk (2026-05-11)"]),
        ({"/may/a": "2026-05-04", "/june/a": "2026-05-04"}, ["Talk (In May)", "Talk (In June)"]),
        ({"/may/on-bees": "", "/may/on-ants": ""}, ["Talk (On bees)", "Talk (On ants)"]),
    ],
)
def test_pages_of_one_title_are_told_apart(dates, titles):
    months = [page(f"/{name.lower()}/", title=f"In {name}", about=About(role=Role.LISTING)) for name in ("May", "June")]
    talks = [article(url, "", title="Talk", about={"date": date}) for url, date in dates.items()]
    source = suggester([], catalog_of(page("/a", " ".join(dates)), *months, *talks))
    assert [item.title for item in source.plain("/a")] == titles


@pytest.fixture
def tastes():
    views = reads(1, {"a": 90, "b": 5, "gem": 90, "dull": 5}) + reads(2, {"a": 5, "b": 90, "gem": 5, "dull": 90})
    return views + reads(ME, {"a": 90, "b": 5}, remembered=True), catalog_of(
        page("/", "/gem"), page("/gem", "/a /b /dull"), bare="/a /b /dull"
    )


def test_a_like_minded_visitors_favourite_is_suggested_even_if_next_has_it(tastes):
    source = suggester(*tastes)
    assert shown(source, "/", ME, "for-you") == {"/gem": "enjoyed"}
    assert "/gem" in shown(source, "/", ME)
    assert shown(source, "/", None, "for-you") == {}


def test_a_page_once_seen_is_not_for_you(tastes):
    views, catalog = tastes
    assert shown(suggester(views, catalog), "/gem /", ME, "for-you") == {}
    assert shown(suggester([*views, view(ME, "/gem", remembered=True)], catalog), "/", ME, "for-you") == {}


def test_a_newcomer_gets_pages_that_hold_many_and_that_next_lacks():
    views = [one for visitor in range(1, 9) for one in reads(visitor, {"a": 90}) + reads(visitor + 10, {"gem": 90})]
    views += [one for visitor in range(21, 33) for one in reads(visitor, {"dull": 2})]
    source = suggester(views, catalog_of(page("/", "/a"), bare="/a /gem /dull"), suggestions=1)
    assert list(shown(source, "/", 99)) == ["/a"]
    assert shown(source, "/", 99, "for-you") == {"/gem": "interesting"}


def test_plain_answers_the_same_after_its_cache_overflows(monkeypatch):
    monkeypatch.setattr(suggester_module, "CACHED_PAGES", 2)
    source = suggester([], catalog_of(page("/a", "/b"), page("/b", "/c"), page("/c", "/a")))
    first = source.plain("/a")
    assert source.plain("/a") is first
    assert [source.plain(url)[0].url for url in ("/b", "/c")] == ["/c", "/a"]
    assert source.plain("/a") is not first
    assert source.plain("/a") == first


urls = st.sampled_from([f"/{number}" for number in range(8)])
targets = st.lists(urls, max_size=5).map(" ".join)
any_page = st.builds(page, urls, targets, targets, st.booleans(), same_as=st.just("") | urls)
any_view = st.builds(
    view,
    st.integers(1, 4),
    urls,
    st.integers(0, 4000),
    source=st.none() | urls,
    back=st.booleans(),
    remembered=st.booleans(),
    status=st.sampled_from([200, 200, 404]),
    active_ms=st.none() | st.integers(0, 2**32 - 1),
)


@pytest.mark.slow
@given(st.lists(any_page, max_size=12), st.lists(any_view, max_size=40), st.lists(urls, min_size=1, max_size=4))
def test_only_public_unseen_pages_are_ever_suggested(pages, views, trail):
    catalog = catalog_of(*pages)
    source = suggester(views, catalog, suggestions=2)
    merged = fit(table(views), catalog, Settings()).pages.merged_numbers()
    for visitor in (None, 1, 2):
        for section in source.sections(trail, visitor):
            numbers = {merged[item.url] for item in section.items}
            assert 1 <= len(numbers) == len(section.items) <= 2
            assert all(catalog[item.url].public for item in section.items)
            assert numbers.isdisjoint(map(merged.get, trail))
        assert list(shown(source, " ".join(trail), visitor)) == list(shown(source, " ".join(trail)))
    assert [item.url for item in source.plain(trail[-1])] == list(shown(source, trail[-1]))
