"""A goal or a step counts the same however it is written, and one that cannot count says why."""

import html

import pytest

from recommender.settings import Goal
from recommender.store.views import log
from tests.rigs.dashboard import Dashboard
from tests.rigs.history import view, walks


@pytest.fixture(autouse=True)
def views(site_store):
    paid = [*walks([1], "/ /buy?status=success"), *walks([2], "/ /buy?plan=team&status=success")]
    others = [*walks([3], "/ /buy /docs/ /docs/more"), *walks([4], "/ /docs/more /caf%C3%A9?title=Green%20tea")]
    left = [view(5, "/", events=(), targets=("/files/a.pdf", "https://shop.test/cart")), view(6, "/typo", status=404)]
    log.append(site_store, [*paid, *others, *left])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "typed", "visits"),
    [
        ("page", "/buy?status=success", 2),
        ("page", "/buy?status=success&plan=team", 1),
        ("page", "/buy?status=*", 2),
        ("page", "/buy?status=success#receipt", 2),
        ("page", "/café?title=Green+tea", 1),
        ("page", "/docs/index.html", 1),
        ("page", "/buy/index.html?status=success", 2),
        ("page", "https://www.{site}/buy?utm_source=mail&status=success&fbclid=1", 2),
        ("page", "{site}/docs/*", 2),
        ("link", "https://{site}/files/a.pdf", 1),
        ("link", "HTTP://WWW.{site}:8080/files/*.pdf", 1),
        ("link", "www.{site}/buy?status=success", 2),
        ("link", "/files/a.pdf#page=2", 1),
        ("link", "https://www.shop.test/cart?utm_source=us", 1),
    ],
)
def test_a_goal_counts_however_it_is_written(store, site_store, kind, typed, visits):
    typed = typed.format(site=site_store.name)
    in_settings = {"Set": Goal(**{kind: typed})} if kind == "link" or typed.startswith("/") else {}
    dashboard = Dashboard(store, site_store, goals=in_settings, funnels={"Set": ("/", typed)} if kind == "page" else {})
    assert "warning" not in dashboard.data("goals", {"action": "add", "name": "New", "kind": kind, "pattern": typed})
    found = dashboard.data("goals", steps=f"/ > {typed if kind == 'page' else 'New'}")
    assert {row["visits"] for row in found["tables"]["goals"]} == {visits}
    assert {rows[1]["visits"] for name, rows in found["tables"].items() if name.startswith("funnel")} == {visits}
    assert dashboard.data("overview", goal="New")["figures"]["visits"] == visits


def test_a_link_to_the_home_page_is_not_every_link(store, site_store):
    goals = {"Path": Goal(link="/"), "Address": Goal(link=f"https://{site_store.name}")}
    assert [row["visits"] for row in Dashboard(store, site_store, goals=goals).data("goals")["tables"]["goals"]] == [
        0,
        0,
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "typed", "advice"),
    [
        ("page", "/buy?state=done", "parameter “state” is not stored"),
        ("page", "/buy?utm_campaign=winter", "parameter “utm_campaign” is not stored"),
        ("link", "https://{site}/buy?status=success&token=*", "parameter “token” is not stored"),
        ("page", "/#/thanks", "hash_routes"),
        ("page", "/docs/mroe", "Did you mean /docs/more?"),
        ("page", "/typo", "No stored visit has opened /typo"),
        ("link", "shop.tset", "No stored visit has taken a link to shop.tset"),
        ("event", "Sing up", "No stored visit has sent the event “Sing up”"),
    ],
)
def test_a_goal_or_step_that_nothing_can_meet_says_so(store, site_store, kind, typed, advice):
    typed = typed.format(site=site_store.name)
    from_settings = Dashboard(store, site_store, goals={"Set": Goal(**{kind: typed})})
    for page in ("goals", "overview"):
        assert advice in " ".join(from_settings.data(page)["notes"])
    dashboard = Dashboard(store, site_store)
    if kind == "page":
        assert advice in html.unescape(dashboard.text("goals", steps=f"/ > {typed}"))
        assert advice in " ".join(dashboard.data("goals", steps=f"/ > {typed}")["notes"])
        assert (
            advice in dashboard.data("goals", {"action": "add_funnel", "name": "F", "steps": f"/>{typed}"})["warning"]
        )
    assert (
        advice in dashboard.data("goals", {"action": "add", "name": "New", "kind": kind, "pattern": typed})["warning"]
    )
