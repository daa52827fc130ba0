"""News, tabs, slots, marks and prefetch."""

from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from recommender.sections import LABELS
from tests.browser.steps import PANEL, axe_finds, follow, go, own_link, privacy_link, suggestions, views
from tests.browser.test_sites import POLICIES, WATCHER, script
from tests.rigs.origin import Answer, page
from tests.rigs.product import suggested, until, walk

CACHED = {"Cache-Control": "max-age=600"}
STARTS = ["plain", "saver", *POLICIES]
LINKS = ["/one", "/two", "/fresh"]


def notice(room):
    return page("Notice", "/one", body=f"<p>We meet in room {room}.</p>")


@pytest.fixture(scope="module")
def site(module_origin):
    today = f'<meta property="article:published_time" content="{datetime.now(UTC).isoformat()}">'
    routes = {
        "/one": page("One", *LINKS),
        "/two": page("Two", *LINKS),
        "/fresh": page("Fresh", "/one", head=today),
        "/notice": notice(5),
        "/slots": page(
            "Slots", *LINKS, body='<table><tr><td id="news">Own</table><div data-footpath-slot="next"></div>'
        ),
        "/hidden": page("Hidden", *LINKS, body='<div hidden data-footpath-slot="next"></div>'),
    }
    for name in STARTS:
        watcher = '<script nonce="c2VjcmV0" src="/watcher.js"></script>'
        body = page(name, (f"{name}/likely", "Likely"), f"/{name}/uncached", "/one", head=watcher)
        routes[f"/{name}"] = Answer(body, 200, {"Content-Security-Policy": POLICIES[name]} if name in POLICIES else {})
        routes[f"/{name}/likely"] = Answer(page("Likely", "/one"), headers=CACHED)
        routes[f"/{name}/uncached"] = page("Uncached")
    return module_origin({"/": page("Home", *routes), **routes, "/watcher.js": script(WATCHER)})


@pytest.fixture(scope="module")
def running(site, module_start):
    settings = {"slots": {"news": "#news", "next": "p:::"}, "sections": ["next", "for-you", "news", "map"]}
    running = module_start("serve", site.url, mark_links=True, **settings)
    for number in range(8):
        with running.client(number) as client:
            for name in STARTS:
                walk(client, f"/{name}", f"/{name}/{'likely' if number % 2 else 'uncached'}")
    with running.client() as client:
        until(lambda: all(client.get(f"/_footpath/prefetch?url=/{name}").json() for name in STARTS))
        until(lambda: suggested(client, "/", "news"))
    return running


def test_tabs_show_one_section_by_keyboard_and_the_choice_lasts(running, visitor):
    tab = visitor(running, reduced_motion="reduce", viewport={"width": 1366, "height": 768})
    go(tab, "/one")
    expect(suggestions(tab).first).to_be_visible()
    expect(suggestions(tab, "news")).to_be_hidden()
    box = tab.get_by_role("tablist").bounding_box()
    tab.get_by_role("tab", selected=True).press("ArrowRight")
    expect(tab.get_by_role("tab", name="News")).to_be_focused()
    expect(tab.get_by_role("tabpanel").locator(".title, .reason")).to_have_text(["Fresh", LABELS["reason_new"]])
    assert tab.get_by_role("tablist").bounding_box() == box
    assert axe_finds(tab) == []
    follow(tab, "to /two")
    suggestions(tab, "news").click()
    expect(tab.locator("h1")).to_have_text("Fresh")
    expect(suggestions(tab).first).to_be_visible()
    expect(tab.get_by_role("tab", name="News")).to_have_count(0)
    assert views(running, "/fresh", 1)[0]["suggested"] == "news"
    assert tab.problems == []


def test_a_page_that_is_not_found_opens_on_the_meant_page_and_keeps_the_chosen_tab_for_later(running, visitor):
    tab = visitor(running)
    go(tab, "/one")
    tab.get_by_role("tab", name="Map").click()
    go(tab, "/one/index.htm")
    expect(tab.get_by_role("tab", selected=True)).to_have_text(LABELS["next"])
    expect(suggestions(tab).first).to_have_attribute("href", f"{running.url}/one")
    go(tab, "/two")
    expect(tab.get_by_role("tab", selected=True)).to_have_text("Map")


def test_a_remembered_reader_is_told_of_a_change_until_they_have_seen_it(running, site, visitor):
    tab = visitor(running)
    go(tab, "/one")
    tab.evaluate("footpath.consent(true)")
    go(tab, "/notice")
    go(tab, "/two")  # now, since a view's last report may date it a little later, and so after the change
    # One refusal is the quickest way to send the crawler there.
    site.routes["/notice"] = lambda asked: Answer(notice(6), 404 if asked.headers["Refuse"] else 200)
    with running.client() as client:
        client.get("/notice", headers={"Refuse": "yes"})
        until(lambda: "/notice" in suggested(client, "/", "news"))
    go(tab, "/one")
    # Its place depends on the interest that so short a view is given.
    item = suggestions(tab, "news").filter(has_text="Notice")
    expect(item).to_have_text(f"Notice{LABELS['reason_changed_since']}")
    go(tab, "/notice")
    go(tab, "/one")
    expect(suggestions(tab, "news").first).to_contain_text("Fresh")
    expect(item).to_have_count(0)


def test_sections_go_to_their_slots_and_back_to_the_panel(running, visitor):
    tab = visitor(running, reduced_motion="reduce")
    with tab.expect_request(lambda request: "/suggest?" in request.url and "&slots=next&" in request.url):
        tab.goto("/slots")
    news, following = tab.locator('#news [data-section="news"]'), tab.locator('main > div [data-section="next"]')
    expect(news).to_be_visible()
    expect(following.get_by_role("heading")).to_be_visible()
    expect(tab.locator("#news")).to_contain_text("Own")
    assert suggestions(tab).count() == suggestions(tab, "news").count() == 0
    tab.add_style_tag(content="main { --footpath-accent: rgb(1, 2, 3); color: rgb(9, 9, 99) }")
    expect(following.get_by_role("heading")).to_have_css("color", "rgb(1, 2, 3)")
    expect(following.locator(".title").first).to_have_css("color", "rgb(9, 9, 99)")
    assert axe_finds(tab, "main") == []

    # When every section has a slot, the privacy link follows the last.
    tab.evaluate("document.body.insertAdjacentHTML('beforeend', '<aside data-footpath-slot=map></aside>')")
    expect(tab.locator("footpath-panel")).to_have_count(0)
    expect(privacy_link(tab.locator("aside"))).to_be_visible()
    expect(tab.locator("aside").get_by_role("tree")).to_be_visible()
    tab.locator("table").evaluate("table => table.remove()")
    expect(suggestions(tab, "news").first).to_be_visible()
    expect(privacy_link(tab.locator(PANEL))).to_be_visible()
    expect(privacy_link(tab)).to_have_count(1)

    tab.goto("/hidden")
    expect(suggestions(tab).first).to_be_visible()
    assert tab.problems == []


def test_marks_change_no_element_and_no_layout(running, visitor):
    tab = visitor(running)
    held = []
    tab.route("**/marks.js", lambda route: held.append(route))
    with tab.expect_request("**/marks.js"):
        tab.goto("/plain")
    look = "main => [main.outerHTML, ...[...main.querySelectorAll('*')].map((node) => node.getBoundingClientRect())]"
    before = tab.locator("main").evaluate(look)
    until(lambda: tab.wait_for_timeout(10) or held)[0].continue_()
    expect(own_link(tab, "Likely")).not_to_have_css("box-shadow", "none")
    expect(own_link(tab, "to /one")).to_have_css("box-shadow", "none")
    assert tab.locator("main").evaluate(look) == before


def fetches(site, path):
    return [
        one.headers["Sec-Purpose"] for one in site.asked if one.path == path and "Bot" not in one.headers["User-Agent"]
    ]


@pytest.mark.parametrize("name", ["plain", *POLICIES])
def test_a_prefetched_page_is_fetched_once_and_is_a_view_only_when_opened(running, site, visitor, name):
    likely, tab = f"/{name}/likely", visitor(running)
    site.asked.clear()
    go(tab, f"/{name}")
    until(lambda: fetches(site, likely))
    expect(own_link(tab, "Likely")).not_to_have_css("box-shadow", "none")
    assert tab.evaluate("violations") == []
    assert len(views(running, likely, 4)) == 4
    follow(tab, "Likely")
    assert tab.evaluate("performance.getEntriesByType('navigation')[0].deliveryType") == "navigational-prefetch"
    assert (fetches(site, likely), fetches(site, f"/{name}/uncached")) == (["prefetch"], [])
    assert [view["source"] for view in views(running, likely, 5)[4:]] == [f"/{name}"]
    assert tab.problems == []


def test_nothing_is_prefetched_under_save_data(running, site, visitor):
    tab = visitor(running, extra_http_headers={"Save-Data": "on"})
    with tab.expect_response(lambda response: "/_footpath/prefetch" in response.url) as rules:
        go(tab, "/saver")
    assert rules.value.json() == {}
    follow(tab, "Likely")
    assert fetches(site, "/saver/likely") == [None]
    assert tab.problems == []
