import pytest

from footpath.dashboard.pages import PAGES, SHARED_PAGES, choices
from recommender.catalog.page import Page
from recommender.store import sharing
from recommender.store.catalog import CatalogWriter
from recommender.store.views import log
from tests.rigs.dashboard import Dashboard
from tests.rigs.history import walks


@pytest.fixture
def dashboard(store, site_store):
    common, lone = walks([1, 2, 3], "/a /b", remembered=True), walks([1, 4], "/b /divorce /a", remembered=True)
    log.append(site_store, [*common, *lone, *walks(range(10, 20), "/divorce")])
    CatalogWriter(site_store).save([Page(url="/divorce", public=False, refusal="needs a login")])
    sharing.mark(site_store)
    return Dashboard(store, site_store)


def test_the_overview_has_only_what_three_people_have_in_common(dashboard):
    tables = dashboard.data("overview")["tables"]
    assert tables["pages"] == [{"page": "/a", "people": 4}, {"page": "/b", "people": 4}]
    assert tables["steps"] == [{"from": "/a", "to": "/b", "people": 3}]
    assert dashboard.data("overview", visited="/divorce")["tables"] == tables


@pytest.mark.parametrize("page", [*PAGES, choices.PAGE], ids=lambda page: page.name)
def test_no_page_shows_one_persons_reading_in_any_form(dashboard, page):
    parameters = {"reason": "needs a login"} if page.name == "health" else {}
    status = 200 if page.name in [one.name for one in SHARED_PAGES] else 403
    for name, as_json in (page.name, False), (page.name, True), (f"{page.name}.csv", False):
        answer = dashboard.frame.answer(name, parameters, None, as_json)
        assert (answer.status_code, b"divorce" in answer.body) == (status, False)
