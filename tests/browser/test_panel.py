import pytest
from playwright.sync_api import expect

from recommender.translations import translated
from tests.browser.steps import (
    PANEL,
    PHONE,
    axe_finds,
    crawled,
    go,
    privacy_link,
    redrawn,
    reported,
    suggested_paths,
    suggestions,
    views,
)
from tests.rigs.origin import Answer, page

LINKS = ["/one", "/two", "/markup"]
MARKUP = "<img src=x onerror=alert(1)> & more"
HOSTILE = """<style>html { font-size: 5px } body { letter-spacing: 9px; text-transform: uppercase }
main > :not(p), nav, li, span { display: none !important; margin: 99px !important; color: red !important }</style>"""
TALL = '<p style="height: 200vh">Long</p>'
PICTURE = '<meta property="og:image" content="{}"><meta name="description" content="All about {}, at some length.">'
# What a public address may show to someone who is logged in.
PRIVATE = {
    "password": '<input type="password">',
    "card": '<input autocomplete="billing cc-number">',
    "card frame": '<iframe name="card-number"></iframe>',
    "frame in a form": "<form><iframe></iframe></form>",
    "text editor": f"<textarea>{'The page’s own text. ' * 20}</textarea>",
    "rich editor": f"<div contenteditable>{'The page’s own text. ' * 20}</div>",
    "noindex": '<meta name="robots" content="noindex">',
}


def for_members(name, others):
    return lambda asked: page(name, *LINKS) if asked.headers["Cookie"] else others


@pytest.fixture(scope="module")
def running(module_origin, module_start):
    pages = {
        "/one": page("One", *LINKS),
        "/two": page("Two", *LINKS),
        "/markup": page(MARKUP.replace("<", "&lt;")),
        "/taken": page("Taken", "/taken/target", body=TALL),
        "/taken/target": page("Target", *LINKS),
        "/hostile": page("Hostile", *LINKS, head=HOSTILE),
        "/based": page("Based", head='<base href="https://far.test/">'),
        "/arabic": page("عربي", *LINKS).replace('lang="en"', 'lang="ar" dir="rtl"'),
        "/gallery": page("Gallery", "/near", "/far"),
        "/near": page("Near", head=PICTURE.format("/near.svg", "near")),
        "/far": page("Far", head=PICTURE.format("https://far.test/far.png", "far")),
        "/desk": for_members("Your orders", page("Help desk", *LINKS)),
    }
    others = {
        "/one?s=tea": page("Search results", *LINKS),
        "/two?edit": page("Editing Two", *LINKS),
        "/quiet": page("Quiet", *LINKS),
        "/pay": for_members("Pay", Answer(status=302, headers={"Location": "/one"})),
        "/near.svg": Answer('<svg xmlns="http://www.w3.org/2000/svg"/>', headers={"Content-Type": "image/svg+xml"}),
    }
    site = module_origin({"/": page("Home", *LINKS, *pages, "/quiet", "/pay"), **pages, **others})
    settings = {"labels": {"next": "Weiter"}, "exclude": ["/excluded"], "hide_panel": ["/quiet"], "suggestions": 20}
    return crawled(module_start("serve", site.url, sections=["next", "map"], **settings), "/", *pages)


def test_suggestions_have_a_title_that_stays_text_under_the_operators_heading(running, visitor):
    tab = visitor(running)
    tab.goto("/one")
    expect(tab.locator(PANEL).get_by_role("tab", selected=True)).to_have_text("Weiter")
    link = suggestions(tab).filter(has_text=MARKUP)
    expect(link.locator(".title")).to_have_text(MARKUP)
    expect(tab.locator('[data-section="next"] .reason').first).not_to_be_empty()
    assert "/one" not in suggested_paths(tab)
    assert tab.problems == []


@pytest.mark.parametrize("layout", [{}, {"panel": "floating"}, {"slots": {"next": "main"}}], ids=str)
def test_a_reason_that_all_share_is_said_once(running, visitor, layout):
    tab, section = visitor(running), {"id": "next"}
    tab.route(
        "**/_footpath/suggest?*",
        lambda route: route.fulfill(json=route.fetch().json() | layout | {"sections": [section]}),
    )
    drawn = tab.locator('[data-section="next"]')
    for reasons, above, beside in [
        (["A", "A", "B"], [], ["A", "A", "B"]),
        (["A", "", "A"], [], ["A", "A"]),
        (["", ""], [], []),
        (["A"], [], ["A"]),
        ([MARKUP] * 2, [MARKUP], []),
    ]:
        section["items"] = [{"url": "/two", "title": "Two", "reason": reason} for reason in reasons]
        tab.goto("/one")
        expect(drawn.locator("a")).to_have_count(len(reasons))
        assert drawn.locator(".reason:has(+ ul)").all_text_contents() == above
        assert drawn.locator("a .reason").all_text_contents() == beside
        assert drawn.locator(".reason").count() == len(above + beside)
    assert axe_finds(tab, "main" if "slots" in layout else "footpath-panel") == []


def test_a_suggestion_counts_as_shown_only_when_seen_and_is_credited_when_taken(running, visitor):
    tab = visitor(running, **PHONE)
    go(tab, "/taken")
    assert "/taken/target" in suggested_paths(tab)
    expect(suggestions(tab).first).not_to_be_in_viewport()
    go(tab, "/taken")
    suggestions(tab).first.scroll_into_view_if_needed()
    tab.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    with reported(tab):
        suggestions(tab).filter(has_text="Target").tap()
    unseen, seen, taken = views(running, "/taken", lambda found: len(found) == 3 and found[1]["shown"])
    assert (unseen["shown"], seen["shown"], seen["clicks"]) == ([], ["next"], [])
    assert (taken["suggested"], taken["source"], taken["link"]) == ("next", "/taken", None)


def test_the_trail_is_not_suggested_again_and_is_forgotten_after_a_pause(running, visitor):
    tab = visitor(running)
    go(tab, "/two")
    go(tab, "/one")
    assert "/two" not in suggested_paths(tab)
    tab.clock.set_system_time(tab.evaluate("Date.now() / 1000") + 31 * 60)
    tab.reload()
    assert "/two" in suggested_paths(tab)


def test_a_long_trail_keeps_its_newest_pages_in_a_short_request(running, visitor):
    tab = visitor(running)
    go(tab, "/one")
    with tab.expect_request("**/suggest?url=%2Ftwo*") as asked:
        tab.evaluate("""async () => {
            // The routes change faster than their reports are answered.
            const send = fetch, changed = new Promise((done) => setTimeout(done, 500));
            window.fetch = (...parts) => changed.then(() => send(...parts));
            for (let step = 0; step <= 30; step++) {
                history.pushState(null, "", step < 30 ? `/${"long/".repeat(40)}${step}` : "/two");
                await new Promise((done) => setTimeout(done));
            }
        }""")
    assert len(asked.value.url) < 4000
    assert asked.value.url.endswith("%2F29")
    assert asked.value.response().ok


def test_a_suggestion_has_its_description_and_a_picture_that_no_new_host_serves(running, visitor):
    tab = visitor(running)
    tab.goto("/gallery")
    near, far = (suggestions(tab).filter(has_text=f"All about {name}") for name in ("near", "far"))
    expect(near.locator("img")).to_have_attribute("src", f"{running.url}/near.svg")
    expect(far).to_be_visible()
    expect(far.locator("img")).to_have_count(0)
    assert tab.problems == []


def test_it_speaks_the_pages_language_and_the_operators_labels_still_win(running, visitor):
    tab, arabic = visitor(running), translated("ar")
    tab.goto("/arabic")
    expect(tab.get_by_role("navigation", name=arabic["title"])).to_have_css("direction", "rtl")
    expect(tab.get_by_role("tab")).to_have_text(["Weiter", arabic["map"]])
    assert tab.locator('[data-section="next"] .reason').first.inner_text() in arabic.values()
    privacy_link(tab).click()
    expect(tab.get_by_role("switch", name=arabic["remember"])).to_have_css("direction", "rtl")


def test_the_privacy_link_stays_when_suggestions_fail(running, visitor):
    tab = visitor(running)
    tab.goto("/arabic")
    tab.wait_for_selector(PANEL)
    tab.route("**/_footpath/suggest?*", lambda route: route.fulfill(status=503))
    tab.reload()
    expect(privacy_link(tab)).to_have_text(translated("ar")["privacy"])
    expect(tab.locator("footpath-panel")).to_have_count(0)


def test_it_is_only_on_pages_that_are_what_the_crawler_saw_or_are_not_found(running, visitor):
    tab = visitor(running)
    tab.context.add_cookies([{"name": "session", "value": "ann", "url": running.url}])
    shown, hidden = ["/one?token=1", "/nowhere"], ["/one?s=tea", "/two?edit", "/desk", "/pay", "/quiet"]
    for url in shown + hidden:
        count = url in shown
        go(tab, url)
        redrawn(tab)
        assert (tab.locator("footpath-panel").count(), privacy_link(tab).count()) == (count, count), url
    assert views(running, "/quiet", 1)


def test_it_stays_away_while_the_page_is_a_login_an_editor_or_a_checkout(running, visitor):
    tab = visitor(running)
    tab.goto("/one")
    add = "markup => document.querySelector('h1').insertAdjacentHTML('afterend', `<div id=added>${markup}</div>`)"
    for markup in PRIVATE.values():
        expect(tab.locator(PANEL)).to_be_visible()
        tab.evaluate(add, markup)
        expect(tab.locator("footpath-panel"), markup).to_have_count(0)
        tab.evaluate("added.remove()")
    tab.evaluate(add, "<form><textarea></textarea></form><iframe allowfullscreen title=Video></iframe>")
    redrawn(tab)
    assert tab.locator(PANEL).is_visible(), "a comment box and a video are no reason"
    tab.evaluate(add, PRIVATE["password"])
    expect(tab.locator("footpath-panel")).to_have_count(0)
    tab.evaluate("document.querySelector('input').type = 'text'")
    redrawn(tab)
    assert tab.locator("footpath-panel").count() == 0, "“show password” changes nothing"


@pytest.mark.parametrize("hiding", ["display: none", "visibility: hidden"])
def test_a_login_drop_down_keeps_it_away_only_while_open_and_its_room_stays(running, visitor, hiding):
    tab = visitor(running)
    tab.goto("/one")
    tab.add_style_tag(content=f"#login:not(:hover) form {{ {hiding} }}")
    menu = "<div id=login><p>Account</p><form><input type=password></form></div>"
    tab.evaluate("menu => document.body.insertAdjacentHTML('afterbegin', menu)", menu)
    expect(tab.locator(PANEL)).to_be_visible()
    height = tab.locator("main").bounding_box()["height"]
    tab.get_by_text("Account").hover()
    expect(tab.locator("footpath-panel")).to_have_count(0)
    assert tab.locator("main").bounding_box()["height"] == height
    tab.locator("h1").hover()
    expect(tab.locator(PANEL)).to_be_visible()


def test_it_follows_single_page_navigation(running, visitor):
    tab = visitor(running)
    tab.goto("/one")
    assert "/two" in suggested_paths(tab)
    tab.evaluate("history.pushState(null, '', '/excluded')")
    expect(tab.locator("footpath-panel")).to_have_count(0)
    tab.evaluate("history.pushState(null, '', '/two'); document.querySelector('main').outerHTML = '<main>Two</main>'")
    expect(tab.locator(f"main {PANEL}")).to_be_visible()
    assert "/two" not in suggested_paths(tab)


def test_the_sites_rules_and_base_do_not_reach_it_but_the_variables_do(running, visitor):
    tab = visitor(running)
    for url in ("/hostile", "/based"):
        tab.goto(url)
        title = suggestions(tab).first.locator(".title")
        expect(title).to_be_visible()
        expect(title).to_have_css("letter-spacing", "normal")
        assert suggestions(tab).first.get_attribute("href").startswith(running.url)
    tab.add_style_tag(content=":root { --footpath-accent: rgb(1, 2, 3) }")
    expect(title).to_have_css("color", "rgb(1, 2, 3)")
    tab.emulate_media(media="print")
    expect(tab.locator(PANEL)).to_be_hidden()


def test_the_keyboard_reaches_everything_in_order_and_axe_finds_nothing(running, visitor):
    tab = visitor(running)
    tab.goto("/markup")
    tab.wait_for_selector(PANEL)
    for stop in [tab.get_by_role("tab", selected=True), *suggestions(tab).all(), privacy_link(tab)]:
        tab.keyboard.press("Tab")
        expect(stop).to_be_focused()
    assert axe_finds(tab) == []
