import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.catalog import words
from recommender.catalog.page import Link, Page
from recommender.library.collection import Collection, Entry, Place
from recommender.library.follower import Library, Source
from recommender.site import Site, as_guest
from recommender.store.catalog import CatalogWriter
from recommender.urls import UrlRules
from tests.rigs.history import article

WORDS = st.sampled_from(["tea", "Tea", "JSONDecodeError", "café", "東京", "x_y", "soup"])
TEXTS = st.lists(WORDS, max_size=5).map(" ".join)


@given(st.lists(TEXTS, max_size=8), TEXTS, st.sets(st.integers(0, 7)))
def test_a_search_finds_just_the_read_pages_that_have_every_word(texts, asked, read):
    places = {Place("a", f"/{number}"): text for number, text in enumerate(texts)}
    entries = {place: Entry("", "", words.bag(text), 0, (), ()) for place, text in places.items()}
    among, wanted = {Place("a", f"/{number}") for number in read}, set(words.words(asked))
    expected = {
        place for place, text in places.items() if wanted and place in among and wanted <= set(words.words(text))
    }
    assert sorted(Collection(entries, {}, frozenset()).find(asked, among)) == sorted(expected)
    # The same as a small change to a larger collection, in which these pages had other words.
    others = {Place("b", f"/{number}"): Entry("", "", words.bag("tea"), 0, (), ()) for number in range(100)}
    old = dict.fromkeys(among, Entry("", "", words.bag(asked), 0, (), ()))
    changed = Collection(others | entries, {}, frozenset(), Collection(others | old, {}, frozenset()))
    assert sorted(changed.find(asked, among)) == sorted(expected)


@pytest.fixture
def sites(store):
    wiki, manual = (f"{uuid.uuid4().hex}.example" for _ in range(2))
    listed = as_guest([Site.at(f"https://{wiki}/"), Site.at(f"https://{manual}/docs/")])
    library = Library(Source(site, store.site(site.name), UrlRules()) for site in listed)
    writers = [CatalogWriter(store.site(site.name)) for site in listed]
    for writer in writers:
        writer.set_gate("")
        writer.save([article(f"/docs/{n}", f"the filler{n} and more{n} of it", title=f"Filler{n}") for n in range(20)])
    return library, wiki, manual, *writers


def test_pages_are_related_across_sites_by_subject_and_by_links(sites):
    library, wiki, manual, wikis, manuals = sites
    runbook = article("/runbook", "run vacuum on the bloated table, as autovacuum is behind", title="Disk full")
    runbook.links = (Link("", f"https://{manual}/docs/3#part", "see this", "", True),)
    wikis.save(
        [runbook, article("/twin", "vacuum the bloated table"), article("/lunch", "the soup of it", title="Lunch")]
    )
    manuals.save(
        [article(url, "vacuum frees a bloated table; autovacuum does too") for url in ("/docs/vacuum", "/blog")]
    )
    collection = library.current()
    assert list(collection.related(Place(wiki, "/runbook"))) == [(manual, "/docs/vacuum"), (manual, "/docs/3")]
    assert list(collection.related(Place(wiki, "/lunch"))) == []


def test_a_link_whose_text_promises_the_subject_is_a_lead(sites):
    library, wiki, manual, wikis, manuals = sites
    wikis.save([article("/runbook", "run vacuum when vacuum is behind")])
    names = "vacuum", "select", *(f"command{n}" for n in range(50))
    links = tuple(Link("", f"/docs/{name}", name, "", True) for name in names)
    manuals.save([Page(url="/docs/", public=True, links=links)])
    assert library.current().leads(Place(wiki, "/runbook")) == [(manual, "/docs/vacuum")]
    assert not library.current().is_fetched(Place(manual, "/docs/vacuum"))
    manuals.save([Page(url="/docs/vacuum", public=False)])
    assert library.current().is_fetched(Place(manual, "/docs/vacuum"))


def test_it_follows_edits_withdrawals_redirects_and_logins(sites, store):
    library, wiki, _, wikis, _ = sites
    page = Place(wiki, "/a")
    wikis.save([article("/a", "tea"), Page(url="/old", public=False, same_as="/a")])
    assert (first := library.current()).find("tea", {page}) == [page] == [first.resolved(Place(wiki, "/old"))]
    assert library.current() is first
    wikis.save([article("/a", "soup")])
    assert [library.current().find(word, {page}) for word in ("tea", "soup")] == [[], [page]]
    wikis.save([Page(url="/a", public=False)])
    assert (library.current().find("soup", {page}), library.current().restricted) == ([], set())
    CatalogWriter(store.site(wiki), "with a login")
    assert library.current().restricted == {wiki}
    assert not [place for place in library.current().entries if place.site == wiki]
