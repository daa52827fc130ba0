from hypothesis import given
from hypothesis import strategies as st

from recommender.catalog.page import About
from recommender.catalog.page_index import PageIndex
from tests.rigs.history import catalog_of, page


def merges(*pages):
    index = PageIndex.of(catalog_of(*pages), [])
    return {url: index.urls[number] for url, number in index.merged_numbers().items() if index.urls[number] != url}


def test_a_chain_ends_at_its_last_public_page():
    assert merges(
        page("/a", same_as="/b"),
        page("/b", same_as="/c", public=False),
        page("/c", same_as="/private"),
        page("/private", same_as="/unknown", public=False),
    ) == {"/a": "/c", "/b": "/c"}


def test_a_cycle_is_one_page():
    cycle = [page("/c", same_as="/d"), page("/d", same_as="/b"), page("/b", same_as="/c", public=False)]
    assert merges(page("/a", same_as="/d"), *cycle) == {"/a": "/c", "/b": "/c", "/d": "/c"}


def test_pages_with_one_address_are_one_page():
    assert merges(page("/a", href="/b"), page("/b")) == {"/b": "/a"}


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 8)), max_size=8))
def test_merging_is_onto_public_pages_final_and_in_any_order(drawn):
    pages = [page(f"/{number}", public=public, same_as=f"/{to}") for number, (public, to) in enumerate(drawn)]
    found = merges(*pages)
    assert all(catalog_of(*pages)[target].public and target not in found for target in found.values())
    assert merges(*reversed(pages)) == found


def test_where_all_pages_have_one_title_and_heading_the_next_heading_names_them():
    names = {"/a": "Pumps", "/b": "Valves", "/c": "History"}
    pages = [page(url, title="Acme", about=About(heading="Acme", subheading=name)) for url, name in names.items()]
    assert list(PageIndex.of(catalog_of(*pages), ()).titles.values()) == list(names.values())
