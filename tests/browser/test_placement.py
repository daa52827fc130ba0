"""Where the panel stands on pages of many layouts: in the flow, and floating."""

import pytest
from playwright.sync_api import expect

from recommender.sections import LABELS
from tests.browser.layouts import BAR, COVERED, FOOTER, LONG, PAGES, REACHABLE, SHIFTS, laid_out
from tests.browser.steps import PANEL, PHONE, axe_finds, crawled, go, is_report, privacy_link, redrawn, suggestions
from tests.rigs.origin import page

SCREENS = pytest.mark.parametrize("screen", [{}, PHONE], ids=["wide", "narrow"])
THEME = """body { background: #fff; color: #222; font: 17px Courier } a { color: #a01030 } h2 { font-family: serif }
main > * { max-width: 500px; margin-inline: auto } .night { background: #111; color: #eee } .night a { color: #8cf }"""
MORE = {
    "/theme": laid_out("Theme", THEME, f"<main>{LONG}</main>{FOOTER}"),
    "/margins": laid_out("Margins", "body { width: 400px }", f"<main>{LONG}</main>{FOOTER}"),
    "/form": laid_out("Form", "main { text-align: right }", f"<main>{LONG}</main>{FOOTER}{BAR}"),
    "/one": page("One", "/two"),
    "/two": page("Two", "/one"),
}


@pytest.fixture(scope="module")
def site(module_origin):
    return module_origin({"/": page("Home", *PAGES, *MORE), **PAGES, **MORE})


@pytest.fixture(scope="module")
def running(site, module_start):
    return crawled(module_start("serve", site.url), *PAGES, *MORE)


@pytest.fixture(scope="module")
def floating(site, running, module_start):
    """A second proxy on the same store."""
    return crawled(module_start("serve", site.url, panel="floating", roles="proxy"), *PAGES, *MORE)


def toggle(tab):
    return tab.get_by_role("button", name=LABELS["title"])


def edges(locator):
    return locator.evaluate("node => node.getBoundingClientRect().toJSON()")


@SCREENS
def test_in_the_flow_it_follows_the_content_and_covers_and_moves_nothing(running, visitor, screen):
    tab = visitor(running, **screen)
    for url in PAGES:
        tab.goto(url)
        panel = tab.locator(PANEL)
        expect(panel, url).to_be_visible()
        box, end = edges(panel), edges(tab.locator("#end"))
        assert box["top"] >= end["bottom"], url
        assert 240 <= box["width"] <= tab.viewport_size["width"], url
        if not url.startswith("/short") and tab.locator("#foot").count():
            assert box["bottom"] <= edges(tab.locator("#foot"))["top"], url
        assert panel.evaluate(COVERED, "body *") == [], url
        assert tab.evaluate(SHIFTS) == [], url
        assert privacy_link(tab).evaluate(REACHABLE), url
    assert tab.problems == []


def test_it_takes_the_sites_width_type_and_colours_and_follows_the_page_not_the_system(running, visitor):
    tab = visitor(running, color_scheme="dark")
    tab.goto("/theme")
    panel, title = tab.locator(PANEL), suggestions(tab).first.locator(".title")
    expect(title).to_have_css("color", "rgb(160, 16, 48)")
    expect(title).to_have_css("font-family", "Courier")
    expect(panel).to_have_css("color", "rgb(34, 34, 34)")
    expect(panel.get_by_role("heading")).to_have_css("font-family", "serif")
    assert [edges(panel)[side] for side in ("left", "right")] == [390, 890]
    tab.evaluate("document.body.className = 'night'")
    expect(title).to_have_css("color", "rgb(136, 204, 255)")
    expect(panel).to_have_css("color", "rgb(238, 238, 238)")
    assert axe_finds(tab) == []
    tab.set_viewport_size({"width": 900, "height": 600})
    tab.wait_for_function("panel => panel.getBoundingClientRect().left === 200", arg=panel.element_handle())


def test_a_page_that_was_all_in_sight_has_full_depth_though_the_panel_was_not(running, visitor):
    tab = visitor(running)
    go(tab, "/short-centred")
    expect(tab.locator(PANEL)).to_be_visible()
    with tab.expect_request(is_report) as sent:
        tab.evaluate("dispatchEvent(new Event('pagehide'))")
    [report] = sent.value.post_data_json
    assert (report["depth"], report["shown"]) == (100, [])


@pytest.mark.parametrize("mode", ["running", "floating"])
def test_no_tab_is_clipped_at_320_pixels(request, visitor, mode):
    tab = visitor(request.getfixturevalue(mode), **PHONE | {"viewport": {"width": 320, "height": 568}})
    tab.goto("/one")
    if mode == "floating":
        toggle(tab).tap()
    tabs = tab.get_by_role("tablist")
    tabs.evaluate("tabs => tabs.append(...[1, 2, 3, 4].map(() => tabs.firstChild.cloneNode(true)))")
    tabs.scroll_into_view_if_needed()
    for one in tab.get_by_role("tab").all():
        expect(one).to_be_in_viewport(ratio=0.99)


@SCREENS
def test_floating_it_stays_in_sight_and_covers_no_fixed_control(floating, visitor, screen):
    tab = visitor(floating, **screen)
    in_sight = """panel => {
        const box = panel.getBoundingClientRect(), { offsetLeft, offsetTop, width, height } = visualViewport;
        return box.width && box.left >= offsetLeft && box.right <= offsetLeft + width
            && box.top >= offsetTop && box.bottom <= offsetTop + height }"""
    for url in ("/fixed-bar", "/wide-table", "/overflow", "/shell", "/sticky-footer"):
        tab.goto(url)
        panel = tab.locator(PANEL)
        expect(toggle(tab), url).to_have_attribute("aria-expanded", "false")
        assert panel.evaluate(in_sight), url
        assert panel.evaluate(COVERED, "button") == [], url
        assert tab.evaluate(SHIFTS) == [], url
        if url == "/sticky-footer":
            tab.wait_for_function(REACHABLE, arg=tab.locator("footer a").last.element_handle())
    tab.goto("/fixed-bar")
    toggle(tab).click()
    expect(suggestions(tab).first).to_be_visible()
    assert panel.evaluate(in_sight)
    assert panel.evaluate(COVERED, "button") == []
    assert axe_finds(tab) == []
    assert tab.problems == []


def test_floating_it_opens_where_there_is_room_and_keeps_the_visitors_choices(floating, visitor):
    tab = visitor(floating)
    tab.goto("/margins")
    expect(toggle(tab)).to_have_attribute("aria-expanded", "true")
    suggestions(tab).first.press("Escape")
    expect(toggle(tab)).to_be_focused()
    tab.reload()
    expect(toggle(tab)).to_have_attribute("aria-expanded", "false")
    tab.goto("/sticky-footer")
    toggle(tab).click()
    tab.wait_for_function(REACHABLE, arg=tab.locator("footer a").last.element_handle())
    expect(toggle(tab)).to_have_attribute("aria-expanded", "true")
    tab.get_by_role("button", name=LABELS["dismiss"]).click()
    expect(tab.locator("footpath-panel")).to_have_count(0)
    tab.goto("/one")
    redrawn(tab)
    assert (tab.locator("footpath-panel").count(), privacy_link(tab).count()) == (0, 1)


def test_floating_it_keeps_clear_of_the_keyboards_focus(floating, visitor):
    tab = visitor(floating)
    tab.goto("/form")
    toggle(tab).click()
    for link in tab.locator("main a").all()[8:22]:
        link.focus()
        ours, theirs = edges(tab.locator(PANEL)), edges(link)
        apart = max(
            *(ours[near] - theirs[far] for near, far in [("left", "right"), ("top", "bottom")]),
            *(theirs[near] - ours[far] for near, far in [("left", "right"), ("top", "bottom")]),
        )
        assert apart >= -1
    expect(toggle(tab)).to_have_attribute("aria-expanded", "false")
