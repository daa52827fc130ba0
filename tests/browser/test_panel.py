import pytest
from playwright.sync_api import expect

from recommender.sections import LABELS
from tests.browser.steps import PANEL, ROOT, crawled, go, reported, suggested_paths, suggestions, views
from tests.rigs.origin import Answer, page

PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}
LINKS = ["/one", "/two", "/markup"]
MARKUP = "<img src=x onerror=alert(1)> & more"
HOSTILE = """<style>html { font-size: 5px } body { display: flex; letter-spacing: 9px; text-transform: uppercase }
body > :not(main), a, nav { display: none !important; margin: 99px !important; color: red !important }</style>"""


@pytest.fixture(scope="module")
def running(module_origin, module_start):
    pages = {
        "/one": page("One", *LINKS),
        "/two": page("Two", *LINKS),
        "/markup": page(MARKUP.replace("<", "&lt;")),
        "/taken": page("Taken", "/taken/target"),
        "/taken/target": page("Target", *LINKS),
        "/hostile": page("Hostile", *LINKS, head=HOSTILE),
        "/based": page("Based", head='<base href="https://far.test/">'),
        "/arabic": page("عربي", *LINKS).replace('lang="en"', 'lang="ar" dir="rtl"'),
        "/password": page("Password", *LINKS, body='<input type="password">'),
        "/card": page("Card", *LINKS, body='<input autocomplete="billing cc-number">'),
    }
    site = module_origin({"/": page("Home", *LINKS, *pages), **pages, "/favicon.ico": Answer(status=204)})
    running = module_start("serve", site.url, labels={"next": "Weiter"}, exclude=["/excluded"])
    return crawled(running, "/", *pages)


def toggle(tab):
    return tab.get_by_role("button", name=LABELS["title"])


def test_suggestions_have_a_title_that_stays_text_and_a_reason_under_the_operators_heading(running, visitor):
    tab = visitor(running)
    tab.goto("/one")
    expect(tab.locator(PANEL).get_by_role("tab", selected=True)).to_have_text("Weiter")
    link = suggestions(tab).filter(has_text=MARKUP)
    expect(link.locator(".title")).to_have_text(MARKUP)
    expect(link.locator(".reason")).not_to_be_empty()
    assert "/one" not in suggested_paths(tab)
    assert tab.problems == []


def test_a_suggestion_counts_as_shown_only_when_seen_and_is_credited_when_taken(running, visitor):
    tab = visitor(running, **PHONE)
    go(tab, "/taken")
    assert "/taken/target" in suggested_paths(tab)
    expect(suggestions(tab).first).to_be_hidden()
    go(tab, "/taken")
    toggle(tab).tap()
    with reported(tab):
        suggestions(tab).filter(has_text="Target").tap()
    expect(toggle(tab)).to_have_attribute("aria-expanded", "false")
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
            for (let step = 0; step <= 30; step++) {
                history.pushState(null, "", step < 30 ? `/${"long/".repeat(40)}${step}` : "/two");
                await new Promise((done) => setTimeout(done));
            }
        }""")
    assert len(asked.value.url) < 4000
    assert asked.value.url.endswith("%2F29")
    assert asked.value.response().ok


def test_keyboard_use_and_the_remembered_choice(running, visitor):
    tab = visitor(running)
    tab.goto("/markup")
    expect(toggle(tab)).to_have_attribute("aria-expanded", "true")
    for _ in ("the toggle", "the tabs", "the first suggestion"):
        tab.keyboard.press("Tab")
    expect(suggestions(tab).first).to_be_focused()
    tab.keyboard.press("Escape")
    expect(toggle(tab)).to_be_focused()
    tab.goto("/two")
    expect(toggle(tab)).to_have_attribute("aria-expanded", "false")
    toggle(tab).press("Enter")
    expect(suggestions(tab).first).to_be_visible()


def test_each_privacy_choice_shows_and_has_a_way_back(running, visitor):
    tab = visitor(running)
    tab.goto("/two")
    remember, opt_out = (tab.get_by_role("switch", name=LABELS[name]) for name in ("remember", "opt_out"))

    def check(state):
        expect(tab.get_by_role("status")).to_have_text(LABELS[f"status_{state}"])
        assert (remember.is_checked(), opt_out.is_checked()) == (state == "remembered", state == "off")
        assert len(tab.context.cookies()) == (state != "anonymous")

    check("anonymous")
    for switch, state in [(remember, "remembered"), (opt_out, "off"), (opt_out, "anonymous")]:
        switch.click()
        check(state)
        expect(switch).to_be_focused()
    for given, state in [(True, "remembered"), (False, "off")]:
        tab.evaluate("given => footpath.consent(given)", given)
        check(state)
    go(tab, "/two?opted=out")
    check("off")
    assert not [view for view in running.views() if "opted" in view["url"]]

    tab.route("**/_footpath/consent", lambda route: route.fulfill(status=503))
    remember.click()
    expect(tab.get_by_role("status")).to_have_text(LABELS["status_failed"])


@pytest.mark.parametrize("url", ["/password", "/card"])
def test_it_stays_away_from_a_password_or_card_field(running, visitor, url):
    tab = visitor(running)
    tab.goto(url)
    # This resolves once the panel has decided.
    tab.evaluate("footpath.consent(true)")
    assert tab.locator("footpath-panel").count() == 0
    tab.locator("input").evaluate("field => field.remove()")
    expect(tab.locator(PANEL)).to_be_visible()


def test_it_leaves_when_a_password_field_appears_and_stays_away_while_that_is_revealed(running, visitor):
    tab = visitor(running)
    tab.goto("/one")
    tab.wait_for_selector(PANEL)
    tab.evaluate("document.body.insertAdjacentHTML('afterbegin', '<input type=password>')")
    expect(tab.locator("footpath-panel")).to_have_count(0)
    tab.evaluate("document.querySelector('input').type = 'text'; footpath.consent(true)")
    assert tab.locator("footpath-panel").count() == 0


@pytest.mark.parametrize("hiding", ["display: none", "visibility: hidden"])
def test_a_login_drop_down_keeps_it_away_only_while_open(running, visitor, hiding):
    tab = visitor(running)
    tab.goto("/one")
    tab.add_style_tag(content=f"#login:not(:hover) form {{ {hiding} }}")
    menu = "<div id=login><p>Account</p><form><input type=password></form></div>"
    tab.evaluate("menu => { document.body.insertAdjacentHTML('beforeend', menu); return footpath.consent(true) }", menu)
    expect(tab.locator(PANEL)).to_be_visible()
    tab.get_by_text("Account").hover()
    expect(tab.locator("footpath-panel")).to_have_count(0)
    tab.locator("h1").hover()
    expect(tab.locator(PANEL)).to_be_visible()


def test_it_leaves_when_there_is_nothing_to_suggest(running, visitor):
    tab = visitor(running)
    tab.goto("/one")
    tab.wait_for_selector(PANEL)
    tab.evaluate("history.pushState(null, '', '/excluded')")
    expect(tab.locator("footpath-panel")).to_have_count(0)
    tab.go_back()
    expect(tab.locator(PANEL)).to_be_visible()


def test_it_shifts_nothing_and_ignores_the_sites_styles_and_base(running, visitor):
    tab = visitor(running, reduced_motion="reduce")
    looks = []
    for url in ("/one", "/hostile", "/based"):
        tab.goto(url)
        assert suggestions(tab).first.get_attribute("href").startswith(running.url)
        box = tab.locator(PANEL).bounding_box()
        style = "(s => [s.color, s.fontSize, s.letterSpacing, s.textTransform])(getComputedStyle(link))"
        looks.append((box["x"], box["width"], suggestions(tab).first.evaluate(f"link => {style}")))
        shifts = """() => { const observer = new PerformanceObserver(() => {});
            observer.observe({ type: "layout-shift", buffered: true }); return observer.takeRecords().length }"""
        assert tab.evaluate(shifts) == 0
    assert looks == [looks[0]] * 3


def test_theme_direction_and_print(running, visitor):
    tab = visitor(running)
    tab.goto("/arabic")
    assert tab.locator(PANEL).bounding_box()["x"] == 16
    tab.add_style_tag(content=":root { --footpath-background: rgb(1, 2, 3) }")
    expect(tab.locator(PANEL)).to_have_css("background-color", "rgb(1, 2, 3)")
    tab.emulate_media(media="print")
    expect(tab.locator(PANEL)).to_be_hidden()


@pytest.mark.parametrize("options", [{}, {"color_scheme": "dark", **PHONE}], ids=["wide light", "narrow dark"])
def test_axe_finds_nothing_open_or_closed(running, visitor, options):
    tab = visitor(running, reduced_motion="reduce", **options)
    tab.goto("/one")
    tab.add_script_tag(path=ROOT / "node_modules/axe-core/axe.min.js")
    for _ in range(2):
        toggle(tab).click()
        result = tab.evaluate("axe.run('footpath-panel')")
        assert result["violations"] == []
        assert "color-contrast" in [rule["id"] for rule in result["passes"]]
        box = tab.locator(PANEL).bounding_box()
        assert 0 <= box["x"] <= tab.viewport_size["width"] - box["width"]
