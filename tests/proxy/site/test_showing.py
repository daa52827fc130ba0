from types import SimpleNamespace

import pytest

from proxy.site.showing import lost_a_parameter, shows_on, verifiable_title
from recommender.catalog.page import About
from recommender.learner.fitting import fit
from recommender.settings import Settings
from recommender.suggester import Suggester
from recommender.urls import PathPatterns, clean
from tests.rigs.history import catalog_of, page, table

CATALOG = catalog_of(
    page("/", "/a /banned /quiet /cart /docs/checkout /en"),
    page("/copy", "/", same_as="/a"),
    page("/pay", public=False, same_as="/a"),
    page("/members", public=False),
    page("/en", about=About(language="en")),
    page("/app/1", title="App"),
    page("/app/2", title="App"),
    bare="/a /a?id=1 /banned /quiet /cart /de/checkout/ /docs/checkout",
)
SETTINGS = Settings(hide_panel=("/quiet", "/old/*"), drop_parameters=("sort",))
SUGGESTER = Suggester(fit(table([]), CATALOG, SETTINGS).without((), ["/banned"]), SETTINGS)
SERVED = SimpleNamespace(settings=SETTINGS, hidden=PathPatterns(SETTINGS.hide_panel), suggester=SUGGESTER)


def shows(address, status=200):
    return shows_on(SERVED, address, clean(address, SETTINGS.url_rules()), status)


@pytest.mark.parametrize("address", ["/a", "/a?id=1", "/a?utm_source=x", "/copy", "/banned", "/docs/checkout"])
def test_a_public_page_shows_it(address):
    assert shows(address)


@pytest.mark.parametrize("address", ["/members", "/unknown", "/a?id=2", "/pay", "/quiet", "/cart", "/de/checkout/"])
def test_no_other_does(address):
    assert not shows(address)


def test_a_dropped_parameter_may_select_another_page_unless_it_is_known_not_to():
    harmless = ["/a", "/a?utm_source=x&gclid=1&fbclid=2", "/a?id=1&ref=x", "/a?sort=up"]
    doubtful = ["/search?s=tea", "/a?token=x", "/a?edit", "/a?id=1&user=2"]
    rules = SETTINGS.url_rules()
    assert [url for url in harmless + doubtful if lost_a_parameter(SERVED, url, clean(url, rules))] == doubtful


def test_of_the_errors_only_not_found_shows_it_and_the_setting_still_hides_it():
    assert [status for status in (401, 403, 404, 410, 500) if shows("/a", status)] == [404, 410]
    assert shows("/unknown?s=x", 404)
    assert not shows("/old/page", 404)


def test_a_title_in_another_language_than_the_visitors_tells_nothing():
    assert [verifiable_title(SUGGESTER.context, "/en", tag) for tag in ("EN-us", "de")] == ["Title of /en", ""]


def test_a_title_that_pages_share_tells_nothing():
    assert [verifiable_title(SUGGESTER.context, url) for url in ("/copy", "/app/1", "/new")] == ["Title of /a", "", ""]


def test_a_heading_is_not_what_a_browser_compares_and_a_wrong_language_is_no_other_page():
    pages = [page(f"/{name}", title="Portal", about=About(heading=name)) for name in ("a", "b")]
    french = page("/c", title="Seigle", about=About(language="fr", declared="en"))
    context = Suggester(fit(table([]), catalog_of(*pages, french), SETTINGS), SETTINGS).context
    assert [verifiable_title(context, url, "en") for url in ("/a", "/c")] == ["", "Seigle"]
