from recommender.analysis.faults.broken_links import BrokenLink, broken_links, linking_pages
from recommender.catalog.page import Link, Page
from tests.rigs.history import catalog_of, page, table, view, walks


def test_a_broken_link_goes_when_it_is_mended():
    views = walks(range(3), "/gone", source="/", status=404)
    assert broken_links(table(views), {}) == [BrokenLink("/", "/gone", "", 3, False)]
    assert broken_links(table(views[:2]), {}) == []
    assert broken_links(table([*views, view(9, "/gone")]), {}) == []
    assert broken_links(table(views), catalog_of(page("/", "/other"))) == []


def test_a_click_counts_where_the_error_page_has_no_tracker():
    home = Page(url="/", public=True, links=(Link("x1", "/gone", "Prices", "", True),))
    catalog = catalog_of(home, page("/gone", public=False, refusal="answers 404"))
    views = [view(1, "/", clicks=("x1",)), view(2, "/", clicks=("y1",)), view(3, "/")]
    assert broken_links(table(views), catalog) == [BrokenLink("/", "/gone", "Prices", 1, True)]


def test_the_crawl_alone_finds_missing_pages_and_the_public_pages_that_link_to_them():
    catalog = catalog_of(
        page("/a", "/soft /gone /gone", menu="/old"),
        page("/b", menu="/gone"),
        page("/draft", "/gone", public=False, refusal="not linked or listed"),
        page("/old", public=False, refusal="redirects", same_as="/gone-too"),
        page("/gone", public=False, refusal="answers 404"),
        page("/gone-too", public=False, refusal="answers 410"),
        page("/soft", public=False, refusal="says that it was not found"),
        page("/listed", public=False, refusal="answers 404"),
        page("/shut", public=False, refusal="answers 403"),
    )
    assert list(linking_pages(catalog).items()) == [
        ("/gone", ["/a", "/b"]),
        ("/gone-too", ["/a"]),
        ("/soft", ["/a"]),
        ("/listed", []),
    ]
