from recommender.catalog.page import About, Page, Role
from recommender.settings import Goal
from recommender.store import catalog
from recommender.store.views import log
from tests.rigs.dashboard import Dashboard
from tests.rigs.history import walks


def test_the_steps_of_a_goal_come_after_the_pages_that_are_news(store, site_store):
    roles = {"/bag": Role.BASKET, "/join": Role.SERVICE, "/about": Role.SERVICE}
    pages = [Page(url=url, public=True, about=About(role=role)) for url, role in roles.items()]
    catalog.CatalogWriter(site_store).save(pages)
    trails = {
        "/guide /bag /join /form /thanks": 20,
        "/guide /en/checkout/guest /form /thanks": 15,
        "/about /form /thanks": 10,
        "/form": 2,
        "/guide": 20,
        "/about": 40,
        "/news": 30,
    }
    for number, (trail, count) in enumerate(trails.items()):
        log.append(site_store, walks(range(100 * number, 100 * number + count), trail))
    dashboard = Dashboard(store, site_store, goals={"Ordered": Goal(page="/thanks")})
    listed = [row["page"] for row in dashboard.data("goals")["tables"]["pages_that_lead_to_it"]]
    assert listed[:3] == ["/guide", "/about", "/news"]
    assert set(listed[3:]) == {"/bag", "/join", "/form", "/en/checkout/guest"}
