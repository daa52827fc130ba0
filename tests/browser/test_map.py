import re

import pytest
from playwright.sync_api import expect

from recommender.sections import LABELS
from tests.browser.steps import PANEL, PHONE, axe_finds
from tests.rigs.origin import Answer, page
from tests.rigs.product import until, walk

MARKUP = "<img src=x onerror=alert(1)>"
STORIES = {f"/archive/{number}": page(f"Story {number}") for number in range(1, 41)}


def nodes(running, **query):
    return running.client().get("/_footpath/map", params=query).raise_for_status().json()["nodes"]


@pytest.fixture(scope="module")
def site(module_origin):
    return module_origin(
        {
            "/": page("Home", "/shop", "/archive", "/markup", "/members"),
            "/shop": page("Shop", "/shop/cups", "/shop/tea"),
            "/shop/tea": page("Tea"),
            "/shop/cups": page("Cups"),
            "/archive": page("Archive", *STORIES),
            "/markup": page(MARKUP.replace("<", "&lt;")),
            "/members": Answer(page("Members"), 403),
            **STORIES,
        }
    )


@pytest.fixture(scope="module")
def running(module_start, site):
    running = module_start("serve", site.url)
    for number in range(10):
        walk(running.client(number), "/", "/shop", "/shop/tea", "/members")
    until(lambda: nodes(running, url="/", node="/archive", **{"from": 39}))
    until(lambda: [entry.get("grade", 0) for entry in nodes(running, url="/shop", node="/shop")][1:] == [3])
    return running


def open_map(tab, *trail):
    for url in trail:
        tab.goto(url)
        tab.wait_for_selector(PANEL)
    tab.get_by_role("tab", name=LABELS["map"]).click()
    tab.wait_for_selector("[role=tree]")


def item(tab, name):
    return tab.get_by_role("treeitem", name=re.compile(rf"^{re.escape(name)}( \(.* next\))?$"))


def test_the_map_loads_when_opened_and_says_where_i_am_have_been_and_may_go(running, visitor):
    tab, asked = visitor(running), []
    tab.on("request", lambda request: "/_footpath/map" in request.url and asked.append(request.url))
    open_map(tab, "/archive/35", "/", "/shop")
    assert len(asked) == 2, "the script and the opened part, on the last page only"
    expect(item(tab, "Shop (You are here)")).to_have_attribute("aria-current", "page")
    expect(item(tab, "Story 35 (step 1 of your visit)")).to_have_attribute("aria-posinset", "35")
    expect(item(tab, "Home (step 2 of your visit)").locator(".step")).to_have_text("2")
    expect(item(tab, MARKUP)).to_be_visible()
    expect(tab.get_by_role("tree")).not_to_contain_text("Members")
    likely = item(tab, "Tea (very likely next)")
    expect(likely.locator(".bars .on")).to_have_count(3)
    likely.click()
    expect(item(tab, "Tea (You are here)")).to_be_visible()
    assert tab.problems == []


def test_the_keyboard_walks_opens_and_pages_through_the_tree(running, visitor):
    tab = visitor(running)
    open_map(tab, "/shop/tea")
    for keys, name in [
        ("Tab", "Tea (You are here)"),
        ("ArrowLeft ArrowLeft ArrowDown", "Archive"),
        ("ArrowRight", "Archive"),
    ]:
        for key in keys.split():
            tab.keyboard.press(key)
        expect(item(tab, name)).to_be_focused()
    expect(item(tab, "Archive")).to_have_attribute("aria-expanded", "true")
    for keys, name in [("End ArrowUp", "10 more"), ("Enter", "Story 31"), ("Home a", "Archive")]:
        for key in keys.split():
            tab.keyboard.press(key)
        expect(item(tab, name)).to_be_focused()
    expect(tab.get_by_role("treeitem", name="Story")).to_have_count(40)
    tab.keyboard.press("Enter")
    expect(tab).to_have_url("/archive")


def test_the_arrow_of_a_page_opens_it_in_place_and_a_failure_can_be_tried_again(running, visitor):
    tab = visitor(running)
    open_map(tab, "/shop/tea")
    tab.route("**/_footpath/map?*", lambda route: route.abort(), times=1)
    item(tab, "Archive").locator(".twist").click()
    expect(tab.get_by_role("tabpanel").get_by_role("status")).to_have_text(LABELS["map_failed"])
    item(tab, "Archive").locator(".twist").click()
    expect(item(tab, "Story 1")).to_be_visible()
    expect(tab).to_have_url("/shop/tea")


def test_you_are_here_stays_in_sight_after_a_change_of_tab(running, visitor):
    tab = visitor(running)
    trail = [f"/archive/{number}" for number in range(1, 30, 2)]
    tab.add_init_script(f"sessionStorage.footpath = JSON.stringify([Date.now(), {trail}])")
    open_map(tab, "/archive/35")
    for name in ("next", "map"):
        tab.get_by_role("tab", name=LABELS[name]).click()
    tab.get_by_role("tree").scroll_into_view_if_needed()
    expect(item(tab, "Story 35 (You are here)")).to_be_in_viewport(ratio=1)
    assert tab.get_by_role("tree").evaluate("tree => tree.scrollTop") > 0


@pytest.mark.parametrize("options", [{}, {"color_scheme": "dark", **PHONE}], ids=["wide light", "narrow dark"])
def test_axe_finds_nothing(running, visitor, options):
    tab = visitor(running, reduced_motion="reduce", **options)
    open_map(tab, "/archive/3", "/shop")
    assert axe_finds(tab) == []


@pytest.mark.parametrize("query", ["", "url=https://other.test/", "url=/&node=/&from=-1", "url=/&from=" + "9" * 20])
def test_a_bad_question(running, query):
    assert running.client().get(f"/_footpath/map?{query}").status_code == 400


def test_the_answer_is_private_and_takes_no_history_from_the_store(running):
    response = running.client(3).get("/_footpath/map?url=/archive")
    assert response.headers["cache-control"] == "private, no-store"
    assert response.text.count('"steps"') == 1
