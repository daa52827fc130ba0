"""On simulated visits, a planted link ranks first, and with none planted nothing is claimed."""

import random

import pytest

from recommender.settings import Goal
from recommender.store.views import log
from tests.rigs.dashboard import Dashboard
from tests.rigs.history import view

PAGES = 8


def visits(plant, tracked, seed):
    """Each page has two links to each of three others. The planted one makes its takers keen for the whole visit."""
    chance, views = random.Random(seed), []
    for visitor in range(2500):
        page, keen = chance.randrange(PAGES), False
        views.append(view(visitor, f"/p{page}"))
        while chance.random() < 0.7:
            source = f"/p{page}"
            if chance.random() < (0.4 if keen else 0.05):
                views.append(view(visitor, "/thanks", source=source))
                break
            number = chance.randrange(6)
            link, page = f"p{page}-{number}", (page + 1 + number // 2) % PAGES
            keen |= plant and link in ("p3-2", *["p3-3"] * (not tracked))
            views.append(view(visitor, f"/p{page}", source=source, link=link if tracked else None))
    return views


@pytest.mark.slow
@pytest.mark.parametrize(("plant", "tracked"), [(True, True), (True, False), (False, True)])
def test_what_leads_to_a_goal(store, site_store, plant, tracked):
    log.append(site_store, visits(plant, tracked, 0))
    dashboard = Dashboard(store, site_store, goals={"Paid": Goal(page="/thanks")})
    found = dashboard.data("fixes")["goal_links"]
    if not plant:
        assert found == dashboard.data("fixes")["tables"]["lead_to_a_goal"] == []
        return
    assert (found[0]["page"], found[0]["link"], found[0]["target"]) == ("/p3", "p3-2" if tracked else None, "/p5")
    assert "association, not cause" in dashboard.text("fixes")
    goal, best, *others = dashboard.data("pages", url="/p3")["tables"]["links_that_lead_to_the_goal"]
    assert (goal["leads_to"], goal["chance"], best["leads_to"]) == ("/thanks", 1, "/p5")
    assert best["chance"] == pytest.approx(found[0]["chance"])
    assert best["low"] > max(other["chance"] for other in others)
