"""Where the panel stands on pages of many layouts: in the flow and floating, in Chromium, Firefox and WebKit."""

import pytest
from playwright.sync_api import expect

from recommender.sections import LABELS
from tests.browser.layouts import BAR, COVERED, FOOTER, LONG, MENU, PAGED, PAGES, REACHABLE, SHIFTS, SHORT, laid_out
from tests.browser.steps import PANEL, PHONE, axe_finds, crawled, go, is_report, suggestions
from tests.rigs import browser as chromium
from tests.rigs.origin import Answer, page
from tests.rigs.product import until

SCREENS = pytest.mark.parametrize("screen", [{}, PHONE], ids=["wide", "narrow"])
THEME = """body { background: #fff; color: #222; font: 17px Courier } a { color: #a01030 } h2 { font-family: serif }
main > * { max-width: 500px; margin-inline: auto } .night { background: #111; color: #eee } .night a { color: #8cf }"""
PLAIN = f"<main>{'<p>Words with no link.</p>' * 50}</main>"
MORE = {
    **PAGED,
    "/theme": laid_out("Theme", THEME, f"<main>{LONG}</main>{FOOTER}"),
    "/margins": laid_out("Margins", "body { width: 400px }", f"<main>{LONG}</main>{FOOTER}"),
    "/form": laid_out("Form", "main { text-align: right }", f"<main>{LONG}</main>{FOOTER}{BAR}"),
    "/sitemap": laid_out("Sitemap", "footer a { display: block }", f"{PLAIN}<footer>{MENU * 5}</footer>"),
    "/one": page("One", "/two"),
    "/two": page("Two", "/one"),
}
IN_SIGHT = """panel => {
    const box = panel.getBoundingClientRect(), { offsetLeft, offsetTop, width, height } = visualViewport;
    return box.width && box.left >= offsetLeft && box.right <= offsetLeft + width
        && box.top >= offsetTop && box.bottom <= offsetTop + height }"""
TABS = ["next", "map"]
LAST_LINK = "document.querySelector('footer a:last-child')"


@pytest.fixture(scope="module")
def site(module_origin):
    lost = Answer(laid_out("Not found", "", f"<main>{SHORT}</main>{FOOTER}"), 404)
    return module_origin({"/": page("Home", *PAGES, *MORE), **PAGES, **MORE, "/lost": lost})


@pytest.fixture(scope="module")
def running(site, module_start):
    return crawled(module_start("serve", site.url, sections=TABS), *PAGES, *MORE)


@pytest.fixture(scope="module")
def floating(site, running, module_start):
    """A second proxy on the same store."""
    return crawled(module_start("serve", site.url, sections=TABS, panel="floating", roles="proxy"), *PAGES, *MORE)


def ours(selector, host="footpath-panel"):
    """A script for an element of the panel."""
    return f"document.querySelector('{host}')?.shadowRoot.querySelector({selector!r})"


NAV, TOGGLE, TITLE = ours("nav"), ours(".toggle"), ours(".items .title")


def show(tab, running, path):
    tab.goto(running.url + path)
    until(lambda: tab.evaluate(f"{NAV}?.checkVisibility({{ visibilityProperty: true }})"), pause=0.02)


def edges(tab, element):
    return tab.evaluate(f"{element}?.getBoundingClientRect().toJSON()")


def call(tab, function, *arguments):
    return tab.evaluate(f"({function})({', '.join(arguments)})")


def style(tab, element, name):
    return tab.evaluate(f"getComputedStyle({element}).{name}")


def is_open(tab):
    return {"true": True, "false": False}[tab.evaluate(f"{TOGGLE}.getAttribute('aria-expanded')")]


@SCREENS
def test_in_the_flow_it_follows_the_content_and_covers_and_moves_nothing(running, any_tab, screen):
    tab = any_tab(running, **screen)
    for url in PAGES:
        show(tab, running, url)
        assert call(tab, SHIFTS) == [], url
        box, end, foot = (edges(tab, one) for one in (NAV, "window.end", "window.foot"))
        assert box["top"] >= end["bottom"], url
        assert 240 <= box["width"] <= tab.evaluate("visualViewport.width * visualViewport.scale"), url
        if foot and not url.startswith("/short"):
            assert box["bottom"] <= foot["top"], url
        assert call(tab, COVERED, NAV, "'body *'") == [], url
        assert call(tab, REACHABLE, ours(".privacy a")), url
        assert tab.evaluate("problems") == [], url


@pytest.mark.parametrize(("screen", "urls"), [({}, PAGED), (PHONE, ["/lost"])], ids=["pagers", "not found"])
def test_it_follows_a_pager_and_precedes_the_footer_even_of_a_short_not_found_page(running, visitor, screen, urls):
    tab = visitor(running, **screen)
    for url in urls:
        show(tab, running, url)
        box, end, foot = (edges(tab, one) for one in (NAV, "window.end", "window.foot"))
        assert end["bottom"] <= box["top"], url
        assert not foot or box["bottom"] <= foot["top"], url


def test_it_takes_the_sites_width_type_and_colours_and_follows_the_page_not_the_system(running, any_tab):
    tab = any_tab(running, color_scheme="dark")
    show(tab, running, "/theme")
    until(lambda: style(tab, TITLE, "color") == "rgb(160, 16, 48)")
    assert style(tab, TITLE, "fontFamily") == "Courier"
    assert style(tab, NAV, "color") == "rgb(34, 34, 34)"
    assert style(tab, ours("h2"), "fontFamily") == "serif"
    assert style(tab, ours(".privacy a"), "textDecorationLine") == "underline"

    def is_centred():
        middle, box = tab.evaluate("document.documentElement.clientWidth") / 2, edges(tab, NAV)
        return [box["left"], box["right"]] == [middle - 250, middle + 250]

    assert is_centred()
    tab.evaluate("document.body.className = 'night'")
    until(lambda: style(tab, TITLE, "color") == "rgb(136, 204, 255)")
    until(lambda: style(tab, NAV, "color") == "rgb(238, 238, 238)")
    tab.set_viewport_size({"width": 900, "height": 600})
    until(is_centred)


def test_a_page_that_was_all_in_sight_has_full_depth_though_the_panel_was_not(running, visitor):
    tab = visitor(running)
    go(tab, "/short-centred")
    expect(tab.locator(PANEL)).to_be_visible()
    with tab.expect_request(is_report) as sent:
        tab.evaluate("dispatchEvent(new Event('pagehide'))")
    [report] = sent.value.post_data_json
    assert (report["depth"], report["shown"]) == (100, [])


@pytest.mark.parametrize("mode", ["running", "floating"])
def test_no_tab_is_clipped_at_320_pixels(request, any_tab, mode):
    running = request.getfixturevalue(mode)
    tab = any_tab(running, **PHONE | {"viewport": {"width": 320, "height": 568}})
    show(tab, running, "/one")
    if mode == "floating":
        tab.click(TOGGLE)
    shares_in_sight = """tabs => {
        tabs.append(...[1, 2, 3, 4].map(() => tabs.firstChild.cloneNode(true)));
        tabs.scrollIntoView({ block: "center" });
        return new Promise((done) => {
            const observer = new IntersectionObserver((found) => done(found.map((one) => one.intersectionRatio)));
            for (const tab of tabs.children) observer.observe(tab);
        }) }"""
    assert min(call(tab, shares_in_sight, ours(".tabs"))) >= 0.99


@SCREENS
def test_floating_it_stays_in_sight_and_covers_no_fixed_control(floating, any_tab, screen):
    tab = any_tab(floating, **screen)
    for url in ("/fixed-bar", "/wide-table", "/overflow", "/shell", "/sticky-footer"):
        show(tab, floating, url)
        assert not is_open(tab), url
        assert call(tab, SHIFTS) == [], url
        assert call(tab, IN_SIGHT, NAV), url
        assert call(tab, COVERED, NAV, "'button'") == [], url
        assert tab.evaluate("problems") == [], url
    until(lambda: call(tab, REACHABLE, LAST_LINK))
    show(tab, floating, "/fixed-bar")
    tab.click(TOGGLE)
    until(lambda: edges(tab, TITLE)["height"])
    assert call(tab, IN_SIGHT, NAV)
    assert call(tab, COVERED, NAV, "'button'") == []


def test_floating_it_opens_where_there_is_room_and_keeps_the_visitors_choices(floating, any_tab):
    tab = any_tab(floating)
    show(tab, floating, "/margins")
    assert is_open(tab)
    tab.click(TOGGLE)
    until(lambda: not is_open(tab))
    show(tab, floating, "/margins")
    assert not is_open(tab)
    show(tab, floating, "/sticky-footer")
    tab.click(TOGGLE)
    until(lambda: is_open(tab) and call(tab, REACHABLE, LAST_LINK))
    assert is_open(tab)
    tab.click(ours(".dismiss"))
    until(lambda: not tab.evaluate(f"!!{NAV}"))
    tab.goto(f"{floating.url}/one")
    until(lambda: tab.evaluate("!!" + ours(".privacy a", "footpath-section")))
    assert not tab.evaluate(f"!!{NAV}")


def test_floating_on_a_phone_it_opens_whole_at_the_bottom_though_links_are_there(floating, visitor):
    tab = chromium.ChromiumTab(visitor(floating, **PHONE))
    show(tab, floating, "/sitemap")
    tab.click(TOGGLE)
    whole = edges(tab, NAV)
    tab.click(TOGGLE)
    tab.evaluate("scrollTo(0, document.body.scrollHeight)")
    tab.click(TOGGLE)
    assert edges(tab, NAV) == whole
    assert whole["bottom"] == PHONE["viewport"]["height"] - 16


def test_floating_it_keeps_clear_of_the_keyboards_focus(floating, any_tab):
    tab = any_tab(floating)
    show(tab, floating, "/form")
    tab.click(TOGGLE)
    until(lambda: is_open(tab))
    for number in range(8, 22):
        link = f"document.querySelectorAll('main a')[{number}]"
        tab.evaluate(f"{link}.focus()")
        panel, theirs = edges(tab, NAV), edges(tab, link)
        apart = max(
            *(panel[near] - theirs[far] for near, far in [("left", "right"), ("top", "bottom")]),
            *(theirs[near] - panel[far] for near, far in [("left", "right"), ("top", "bottom")]),
        )
        assert apart >= -1
    assert not is_open(tab)


@SCREENS
def test_axe_finds_nothing_and_escape_closes_the_floating_panel(running, floating, visitor, screen):
    tab = visitor(running, color_scheme="dark", **screen)
    tab.goto("/theme")
    tab.evaluate("document.body.className = 'night'")
    expect(suggestions(tab).first.locator(".title")).to_have_css("color", "rgb(136, 204, 255)")
    expect(tab.locator(PANEL)).to_have_css("color", "rgb(238, 238, 238)")
    assert axe_finds(tab) == []
    tab.goto(f"{floating.url}/fixed-bar")
    toggle = tab.get_by_role("button", name=LABELS["title"])
    toggle.click()
    expect(suggestions(tab).first).to_be_visible()
    assert axe_finds(tab) == []
    suggestions(tab).first.press("Escape")
    expect(toggle).to_be_focused()
    expect(toggle).to_have_attribute("aria-expanded", "false")
    assert tab.problems == []
