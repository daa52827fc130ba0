import pytest
from bs4 import BeautifulSoup

from footpath.dashboard.pages import PAGES, fixes, site_map
from recommender.settings import Goal
from recommender.store import catalog
from recommender.store.views import log
from tests.rigs.dashboard import Dashboard
from tests.rigs.history import page, view, walks


@pytest.fixture
def dashboard(store, site_store):
    return Dashboard(store, site_store)


def test_journeys_and_the_report_agree_on_where_visits_end(dashboard, site_store):
    log.append(site_store, [*walks([1], "/a /b /a"), *walks([2], "/a /a /c"), *walks([3], "/b /a")])
    report = dashboard.data("pages", url="/a")
    assert report["figures"]["exits"] == report["tables"]["went_to"][0]["share"] == 0.5
    assert "Of 4 arrivals at /a, 50% ended the visit" in dashboard.data("journeys", url="/a")["finding"]


def test_a_page_that_is_nearly_named_is_offered(dashboard, site_store):
    log.append(site_store, walks([1], "/study/fees/ /staff/ /contact-us"))
    catalog.CatalogWriter(site_store).save([page("/contact-us", title="Get in touch")])
    for text, url in {"/staff": "/staff/", "Get in touch": "/contact-us", "/study/feez": "/study/fees/"}.items():
        for name in ("pages", "journeys"):
            assert dashboard.data(name, url=text)["tables"]["did_you_mean"][0]["page"] == url


def test_a_long_table_says_so_and_opens_whole(dashboard, site_store):
    log.append(site_store, [one for n in range(12) for one in walks([n], f"/a /p{n}")])
    assert 'href="pages?url=/a&amp;table=went_to">Show all 12' in dashboard.text("pages", url="/a")
    assert dashboard.text("pages", url="/a", table="went_to").count("pages?url=/p") == 12


def test_a_broken_links_report_names_the_pages_that_hold_it(dashboard, site_store):
    failed = [view(1, "/gone", source="/a", status=404), view(2, "/gone", referrer="blog.example", status=404)]
    log.append(site_store, [view(1, "/a"), *failed])
    catalog.CatalogWriter(site_store).save([page("/a", "/gone"), page("/b", "/gone")])
    rows = dashboard.data("pages", url="/gone")["tables"]["linked_from"]
    assert {row["place"]: row["times"] for row in rows} == {"/a": 1, "blog.example": 1, "/b": 0}


def test_a_sample_of_a_large_log_is_scaled_and_says_so(dashboard, site_store, monkeypatch):
    for module, name in (site_map, "_MOST_VIEWS"), (site_map, "_SAMPLED_VIEWS"), (fixes, "_MOST_VIEWS"):
        monkeypatch.setattr(module, name, 100)
    log.append(site_store, [*walks(range(60), "/ /dull /", active_ms=1000), view(60, "/x"), view(61, "/y")])
    rows = dashboard.data("map")["tables"]["hierarchy"]
    assert {row["page"]: row["own_views"] for row in rows if row["page"]} == {"/": 120, "/dull": 60, "/x": 1, "/y": 1}
    found = dashboard.data("fixes")
    assert found["tables"]["backed_out_of"][0]["visitors"] == 60
    assert "one visitor in 2" in found["notes"][0]


def test_searching_the_log_again_keeps_to_the_one_page(dashboard, site_store):
    log.append(site_store, [view(1, "/study/"), view(2, "/study/fees")])
    form = BeautifulSoup(dashboard.text("log", page="/study/", exact="1"), "html.parser").select_one("form.fields")
    sent = {one["name"]: one["value"] for one in form.select("input")}
    sent |= {one.parent["name"]: one["value"] for one in form.select("option[selected]")}
    assert dashboard.data("log", **sent)["total"] == 1
    assert dashboard.data("log", page="/study/", exact="0")["total"] == 2


@pytest.mark.slow
@pytest.mark.parametrize("name", [one.name for one in PAGES if one.dated])
def test_every_page_answers_when_the_dates_hold_only_a_reload(store, site_store, name):
    log.append(site_store, [view(1, "/a", 86_390), view(1, "/a", 86_410)])
    dashboard = Dashboard(store, site_store, goals={"A": Goal(page="/a")}, funnels={"F": ("/a", "/b")})
    for own in [{}, *[{"url": "/a"}, {"url": "/b"}] * (name in ("pages", "journeys"))]:
        assert dashboard.text(name, range="1d", **own)
