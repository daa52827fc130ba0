import pytest

from footpath.dashboard.data import directory_loader
from footpath.dashboard.data.directory import Directory
from footpath.dashboard.data.directory_loader import DirectoryLoader
from recommender.catalog.page import Page
from recommender.catalog.page_index import PageIndex
from recommender.impressions import page_key
from recommender.store import catalog
from tests.rigs.dashboard import Dashboard


def story(name, **fields):
    return Page(**{"url": f"/{name}", "public": True, "title": f"On {name} | The Lantern"} | fields)


@pytest.fixture
def writer(site_store, monkeypatch):
    """Of a catalog that counts as large, and is not indexed again."""
    monkeypatch.setattr(directory_loader, "_SMALL_CATALOG", 0)
    monkeypatch.setattr(directory_loader, "rest_after", lambda *_: 1e9)
    writer = catalog.CatalogWriter(site_store)
    writer.save([story(name) for name in ("ants", "bees", "cats", "dogs", "eels", "figs", "gnus")])
    return writer


def test_a_change_costs_no_reading_or_indexing_of_the_rest(site_store, writer, monkeypatch):
    loader = DirectoryLoader(site_store)
    first = loader.load()
    writer.save([story("hens"), story("ants", title="On wasps | The Lantern"), story("bees", public=False)])
    writer.forget(["/cats"])
    whole = Directory(catalog.load(site_store), 0)
    monkeypatch.delattr(catalog, "load")

    patched = loader.load()
    assert patched.index is first.index
    assert (patched.catalog, patched.titles, patched.unindexed) == (whole.catalog, whole.titles, ["/hens"])
    assert patched.pages_by_key[page_key("/hens")] == "/hens"
    assert "/hens" not in {*first.catalog, *first.titles}
    assert not loader.is_stale()

    monkeypatch.setattr(directory_loader, "_SMALL_CATALOG", 100)
    assert loader.is_stale()
    assert list(loader.load().index.urls) == list(whole.index.urls)


def test_an_emptied_catalog_is_read_again(site_store, writer):
    loader = DirectoryLoader(site_store)
    loader.load()
    catalog.CatalogWriter(site_store, "other terms").save([story("hens")])
    assert list(loader.load().catalog) == ["/hens"]


def test_a_pin_of_a_page_that_is_not_indexed_yet_gets_no_warning(store, site_store, writer):
    dashboard = Dashboard(store, site_store)
    dashboard.data("suggestions")
    writer.save([story("hens")])
    assert "warning" not in dashboard.data("suggestions", {"action": "add", "kind": "pin", "pattern": "/hens"})
    assert "warning" in dashboard.data("suggestions", {"action": "add", "kind": "pin", "pattern": "/owls"})


def test_spellings_are_merged_as_the_models_merge_them():
    pages = [
        story("faq"),
        story("FAQ/", title="Other"),
        story("copy", same_as="/faq"),
        story("old", public=False, same_as="/faq"),
        story("self", same_as="/gone"),
        story("twin", href="/self"),
        story("private", public=False),
    ]
    known = {page.url: page for page in pages}
    urls = [spelled for url in known for spelled in (url, url.title(), url.upper() + "/")]
    index = PageIndex.of(known, urls)
    merged = {url: index.urls[page] for url, page in index.merged_numbers().items() if index.urls[page] != url}
    assert Directory(known, 0).aliases(urls) == merged
