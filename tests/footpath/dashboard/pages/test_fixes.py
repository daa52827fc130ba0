import pytest

from recommender.store import catalog
from recommender.store.views import log
from tests.rigs.dashboard import Dashboard
from tests.rigs.history import page, view


@pytest.mark.parametrize("visitors", [0, 1])
def test_what_the_crawl_found_missing_is_listed_with_its_links_whoever_came(store, site_store, visitors):
    missing = {"/gone": "answers 404", "/soft": "says that it was not found", "/listed": "answers 410"}
    pages = [page(url, public=False, refusal=refusal) for url, refusal in missing.items()]
    catalog.CatalogWriter(site_store).save([page("/a", "/gone /soft"), page("/b", "/gone"), *pages])
    log.append(site_store, [view(1, "/gone", source="/a", status=404)] * visitors)
    dashboard = Dashboard(store, site_store)
    rows = dashboard.data("fixes")["tables"]["broken_links"]
    assert [(row["page"], row["visitors"]) for row in rows] == [("/gone", visitors), ("/soft", 0), ("/listed", 0)]
    assert [[url for url in ("/a", "/b") if f"({url})" in row["evidence"]] for row in rows] == [
        ["/a", "/b"],
        ["/a"],
        [],
    ]
    assert "It answers 200, but says that it was not found." in dashboard.text("fixes")
