"""Goals and funnels, from their forms to their figures."""

import pytest

from recommender.catalog.page import Link, Page
from recommender.settings import Goal
from recommender.store import catalog
from recommender.store.views import log
from tests.rigs.dashboard import Dashboard
from tests.rigs.history import page, view, walks


@pytest.fixture
def dashboard(store, site_store):
    return Dashboard(store, site_store, goals={"Fixed": Goal(page="/b")}, funnels={"Old": ("/a", "Gone")})


def add(dashboard, name, kind, pattern):
    return dashboard.data("goals", {"action": "add", "name": name, "kind": kind, "pattern": pattern})


def reached(dashboard):
    return {row["goal"]: row["visits"] for row in dashboard.data("goals")["tables"]["goals"]}


def test_goals_of_each_kind_count_past_views(dashboard, site_store):
    links = (Link("out-0", "https://www.shop.example/cart", "Buy", "", True),)
    catalog.CatalogWriter(site_store).save([Page(url="/a", public=True, links=links)])
    views = [
        view(1, "/a", clicks=("out-0",), scrolls=0),  # as format 1 has it
        view(2, "/c", clicks=("out-0",), targets=(), events=("Sign up",)),
        view(3, "/c", targets=("https://shop.example/", "/files/a.pdf")),
        *walks([4], "/ /b /b/c"),
        view(5, "/b"),
        view(6, "/b", status=404),
    ]
    log.append(site_store, views)
    add(dashboard, "Shop", "link", "shop.example")
    add(dashboard, "File", "link", "*.pdf")
    add(dashboard, "Led to b", "link", "/b$")
    add(dashboard, " Signed  up ", "event", "sign up")
    add(dashboard, "Home", "page", "https://example.org/")
    assert reached(dashboard) == {"Fixed": 2, "Shop": 2, "File": 1, "Led to b": 1, "Signed up": 1, "Home": 1}
    dashboard.data("goals", {"action": "remove", "goal": "Shop"})
    assert "Shop" not in reached(dashboard)


def test_a_funnel_takes_its_steps_in_order_within_one_visit(dashboard, site_store):
    views = [*walks([1], "/a /x /b"), *walks([2], "/b /a"), *walks([3], "/b /a /b"), *walks([4], "/a /a")]
    views += [view(5, "/a", 0), view(5, "/b", 5000), view(6, "/a"), view(6, "/b", events=("x", "y"))]
    log.append(site_store, views)
    add(dashboard, "X", "event", "x")
    add(dashboard, "Y", "event", "y")
    dashboard.data("goals", {"action": "add_funnel", "name": "Buy", "steps": "/a > Fixed > Y → X"})
    tables = dashboard.data("goals", steps="/a > /a")["tables"]
    assert [(row["visits"], row["lost"], row["drop"]) for row in tables["funnel_buy"]] == [
        (6, None, None),
        (3, 3, 0.5),
        (1, 2, 2 / 3),
        (1, 0, 0),
    ]
    assert [row["visits"] for row in tables["funnel"]] == [6, 0]
    assert "has “X” as a step" in dashboard.error("goals", {"action": "remove", "goal": "X"})
    assert "&#39;Gone&#39; is neither" in dashboard.text("goals")


def test_mistakes_get_advice(dashboard):
    for posted, advice in [
        ({"name": "Fixed", "kind": "page", "pattern": "/x"}, "exists already"),
        ({"name": "a > b", "kind": "page", "pattern": "/x"}, "may not"),
        ({"name": "", "kind": "page", "pattern": "/x"}, "from 1 to 60"),
        ({"name": "N", "kind": "page", "pattern": "thanks"}, "not a path pattern"),
        ({"name": "N", "kind": "event", "pattern": " "}, "which event"),
        ({"action": "add_funnel", "name": "N", "steps": "/a"}, "from 2 to 8"),
        ({"action": "add_funnel", "name": "N", "steps": "/a > Nope"}, "neither"),
        ({"action": "remove", "goal": "Fixed"}, "not in the settings"),
    ]:
        assert advice in dashboard.error("goals", {"action": "add"} | posted)


def test_the_holdouts_lift_on_each_goal(dashboard, site_store):
    views = []
    for visitor in range(1200):
        held_out = visitor % 2 == 0
        trail = "/ /b" if visitor // 2 % 10 < (2 if held_out else 4) else "/"
        views += walks([visitor], trail, holdout=0.5, held_out=held_out)
    log.append(site_store, views)
    for filters in {}, {"goal": "Fixed"}:
        [row] = dashboard.data("suggestions", **filters)["tables"]["lift_on_each_goal"]
        assert (row["verdict"], row["held_out"], row["lift_in_points"]) == ("The panel helps", 0.2, pytest.approx(20))


def test_a_step_has_a_pages_title_only_if_it_counts_that_page_alone(dashboard, site_store):
    catalog.CatalogWriter(site_store).save([page("/study/", title="Study"), page("/apply", title="Apply")])
    log.append(site_store, [*walks([1], "/study/ /apply"), *walks([2], "/study/fees /apply"), view(3, "/study/law")])
    for step, title, pages, visits in ("/study/", "“Study” and 2 more pages", 3, 3), ("/study/$", "Study", 1, 1):
        first = dashboard.data("goals", steps=f"{step} > /apply")["tables"]["funnel"][0]
        assert (first["step"], first["pages"], first["visits"]) == (step, pages, visits)
        assert f"<span>{title}</span>" in dashboard.text("goals", steps=f"{step} > /apply").replace("<wbr>", "")


@pytest.mark.parametrize("is_crawled", [True, False])
def test_the_goals_own_link_is_among_those_that_lead_to_it(store, site_store, is_crawled):
    links = (Link("out-0", "https://shop.example/cart", "Buy", "", True), Link("b-0", "/b", "More", "", True))
    catalog.CatalogWriter(site_store).save([Page(url="/a", public=True, links=links)] * is_crawled)
    left = {"clicks": ("out-0",), "targets": ("https://shop.example/cart",)}
    log.append(site_store, [*walks([1, 2], "/a", **left), view(3, "/a"), view(3, "/b", source="/a", link="b-0")])
    report = Dashboard(store, site_store, goals={"Shop": Goal(link="shop.example")}).data("pages", url="/a")
    rows = report["tables"]["links_that_lead_to_the_goal"]
    assert [(row["leads_to"], row["taken"], row["chance"]) for row in rows] == [
        ("https://shop.example/cart", 2, 1),
        ("/b", 1, 0),
    ]


def test_a_rarely_taken_link_to_the_goals_page_comes_first(dashboard, site_store):
    log.append(site_store, [*walks([0], "/a /b"), *walks(range(1, 40), "/a /c /b"), *walks([40], "/a /c")])
    rows = dashboard.data("pages", url="/a")["tables"]["links_that_lead_to_the_goal"]
    assert (rows[0]["leads_to"], rows[0]["low"]) == ("/b", 1)
