import subprocess
import sys

import pytest

from recommender.catalog.page import Link, Note, Page
from recommender.store import catalog

PAGE = Page(url="/", public=True, title="Home", links=(Link("0-0", "/a", "A", "", True),))


def test_the_version_ignores_notes_status_and_repeats(site_store):
    writer = catalog.CatalogWriter(site_store)
    writer.save([PAGE])
    version = catalog.version(site_store)
    writer.save([PAGE], {"/": Note(checked=1)})
    writer.set_status(catalog.Status(public=1))
    assert (catalog.load(site_store), catalog.version(site_store)) == ({"/": PAGE}, version)
    assert catalog.status(site_store).public == 1
    writer.forget(["/"])
    assert (catalog.load(site_store), catalog.version(site_store)) == ({}, version + 1)


def test_a_writer_with_an_old_login_cannot_write(site_store):
    old = catalog.CatalogWriter(site_store, "with a login")
    catalog.CatalogWriter(site_store, "without")
    with pytest.raises(catalog.SupersededError):
        old.save([PAGE])
    assert catalog.load(site_store) == {}


def test_checks_are_rate_limited_and_bounded(site_store, monkeypatch):
    monkeypatch.setattr(catalog, "MAX_CHECKS", 2)
    for page in ("/a", "/a", "not a page", "/b", "/c"):
        catalog.request_check(site_store, page)
    assert catalog.take_checks(site_store, 10) == ["/a", "/b"]
    catalog.request_check(site_store, "/a")
    assert catalog.take_checks(site_store, 10) == []
    monkeypatch.setattr(catalog, "CHECK_PAUSE_SECONDS", 0)
    catalog.request_check(site_store, "/a")
    assert catalog.take_checks(site_store, 10) == ["/a"]


def test_it_is_light_enough_for_the_proxy():
    code = "import sys, recommender.store.catalog; print({'bs4', 'httpx', 'polars', 'lxml'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_log_of_changes_is_whole_or_says_that_it_is_not(site_store):
    writer = catalog.CatalogWriter(site_store)
    empty = catalog.version(site_store)
    writer.save([PAGE])
    writer.save([PAGE, Page(url="/a", public=True)])
    writer.forget(["/"])
    assert catalog.changed_since(site_store, empty) == (empty + 3, ["/a", "/"])
    assert catalog.changed_since(site_store, empty + 2) == (empty + 3, ["/"])
    assert catalog.changed_since(site_store, empty + 4) is None

    for start in range(0, catalog.MAX_CHANGES, 500):
        writer.save([Page(url=f"/{number}", public=True) for number in range(start, start + 500)])
    assert catalog.changed_since(site_store, empty + 2) is None
    assert len(catalog.changed_since(site_store, empty + 3)[1]) == catalog.MAX_CHANGES

    before = catalog.version(site_store)
    catalog.CatalogWriter(site_store, "another login")
    assert catalog.changed_since(site_store, before) is None
    assert catalog.changed_since(site_store, before + 1) == (before + 1, [])
