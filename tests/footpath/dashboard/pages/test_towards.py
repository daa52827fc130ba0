import re

import pytest

from footpath.dashboard.pages import PAGES
from recommender.settings import Goal
from recommender.store.views import log
from tests.rigs.dashboard import Dashboard
from tests.rigs.history import walks


@pytest.fixture
def dashboard(store, site_store):
    log.append(site_store, walks([1, 2], "/ /a /b"))
    for name in site_store.name, "other.example":
        store.add_site(name)
    return Dashboard(store, site_store, goals={"A": Goal(page="/a"), "B": Goal(page="/b")})


@pytest.mark.slow
def test_the_goal_is_carried_from_every_page_but_not_to_another_site(dashboard):
    for page in PAGES:
        text = dashboard.text(page.name, towards="B")
        assert 'href="goals?towards=B"' in text
        assert f'href="{page.name}?site=other.example"' in text
        assert all(
            form.count('name="towards"') == 1 for form in re.findall("<form (?![^>]*post).*?</form>", text, re.S)
        )


def test_a_page_forgets_a_removed_goal_and_the_api_refuses_it(dashboard):
    text = dashboard.text("goals", towards="Gone")
    assert "reached “A”" in text
    assert "Gone" not in text
    assert "There is no goal 'Gone'" in dashboard.error("goals", towards="Gone")
