"""What an opt-out stops and removes, and that a static site's policy cannot take it away."""

import re
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from recommender.sections import LABELS
from tests.browser.layouts import PAGES
from tests.browser.steps import PANEL, crawled, follow, go, privacy_link, reported
from tests.rigs.front import free_port
from tests.rigs.origin import Answer, page
from tests.rigs.product import Running, until

PATHS = ["/", "/one", "/two"]
STORED = "({ ...sessionStorage, ...localStorage })"
OWN = {"footpath-maps": "the site's own"}
# Notes each write, also one that is soon undone. The notes go to the console, to outlive the page.
SPY = """for (const name of ["localStorage", "sessionStorage"]) {
    const store = new Proxy(window[name], {
        get: (real, key) => real[key],
        set: (real, key, value) => (console.debug(`wrote ${key}`), (real[key] = value), true),
    });
    Object.defineProperty(window, name, { value: store });
}"""
ALLOWED = "script-src {0}; connect-src {0}"
POLICIES = {
    "base-uri": f"{ALLOWED}; base-uri 'self'",
    "trusted-types": f"{ALLOWED}; require-trusted-types-for 'script'; trusted-types 'none'",
    "nothing-else": f"{ALLOWED}; default-src 'none'; base-uri 'none'; form-action 'none'",
    "nonce": "script-src 'nonce-abc'; style-src 'nonce-abc'; frame-src 'none'",
    "listed-scripts": "script-src " + " ".join(f"{{0}}/_footpath/{n}.js" for n in "tracker remote panel flow".split()),
}
HOPELESS = {
    "only-reports": "connect-src {0}/_footpath/events {0}/_footpath/suggest",
    "no-link": "script-src {0}/_footpath/tracker.js {0}/_footpath/remote.js",
}
DIALOG = "document.querySelector('dialog iframe')?.contentDocument"
SWITCH = f"{DIALOG}?.querySelector('[aria-describedby=opt_out]')"
LINK = """[...document.querySelectorAll("footpath-panel,footpath-section")]
    .map((host) => host.shadowRoot.querySelector(".privacy a")).find(Boolean)"""


@pytest.fixture(scope="module")
def sites(module_origin, module_start, tmp_path_factory):
    """A proxied site, and two static ones: `far` is another site to the browser, and `near` only another origin."""
    port = free_port()
    own = f"http://127.0.0.1:{port}"
    tag = f'<script src="{own}/_footpath/tracker.js" nonce="abc" defer></script>'

    def static(host):
        routes = {path: page(f"Page {path}", *PATHS, head=tag) for path in PATHS}
        for name, policy in (POLICIES | HOPELESS).items():
            routes[f"/{name}"] = Answer(page(name, head=tag), headers={"Content-Security-Policy": policy.format(own)})
        return f"http://{host}:{module_origin(routes).port}"

    far, near = static("localhost"), static("127.0.0.1")
    beside = module_start("serve", listen=f"127.0.0.1:{port}", sites=[{"origin": far}, {"origin": near}], roles="proxy")
    routes = {path: page(f"Page {path}", *PATHS) for path in PATHS}
    site = module_origin(routes | PAGES | {"/": page("Home", *PATHS, *PAGES)})
    # In a store of its own, since it has the same host as `near`.
    settings = {"identify": "always", "panel": "floating", "sections": ["next", "map"]}
    proxied = Running(tmp_path_factory.mktemp("proxied"), "serve", site.url, **settings)
    try:
        yield SimpleNamespace(
            beside=beside, proxied=crawled(proxied.wait(), "/one", *PAGES), far=far, near=near, url=proxied.url
        )
    finally:
        proxied.stop()


def writes(tab):
    found = []
    tab.context.add_init_script(SPY)
    tab.context.on("console", lambda line: line.text.startswith("wrote ") and found.append(line.text[6:]))
    return found


def wander(tab, base):
    """Do all that a tracked visitor's browser would keep something of."""
    tab.goto(f"{base}/one?token=hush")
    privacy_link(tab).wait_for(state="attached")
    if tab.locator(PANEL).count():
        toggle = tab.get_by_role("button", name=LABELS["title"])
        if toggle.get_attribute("aria-expanded") == "false":
            toggle.click()
        tab.get_by_role("tab").last.click()
        toggle.click()
    tab.get_by_role("link", name="to /two").dispatch_event("contextmenu")
    tab.get_by_role("link", name="to /", exact=True).click()
    privacy_link(tab).wait_for(state="attached")


def count(sites, where):
    return len(sites.proxied.views() if where == "url" else sites.beside.views("localhost"))


@pytest.mark.parametrize(("where", "how"), [("url", "switch"), ("url", "banner"), ("far", "switch"), ("far", "banner")])
def test_an_opt_out_empties_the_storage_of_every_tab_and_nothing_more_is_written(sites, visitor, where, how):
    base = getattr(sites, where)
    tab = visitor(base)
    written, other = writes(tab), tab.context.new_page()
    wander(other, base)
    other.evaluate("own => Object.assign(localStorage, own)", OWN)
    assert "hush" in str(other.evaluate(STORED))
    go(tab, "/two")
    if how == "banner":
        tab.evaluate("footpath.consent(false)")
    else:
        privacy_link(tab).dispatch_event("click")
        choices = tab if where == "url" else tab.frame_locator("dialog iframe")
        choices.get_by_role("switch", name=LABELS["opt_out"]).click()
    for each in (tab, other):
        until(lambda each=each: each.evaluate(STORED) == OWN | {"footpath-off": "1"})
    written.clear()
    before = count(sites, where)
    wander(other, base)
    assert (set(written) - {"footpath-off"}, count(sites, where)) == (set(), before)

    with reported(other):
        other.evaluate("footpath.consent(true)")
    until(lambda: "footpath" in other.evaluate(STORED))
    assert "footpath-off" not in other.evaluate(STORED)


@pytest.mark.parametrize("how", ["cookie", "privacy-control"])
def test_an_opt_out_that_the_page_never_saw_is_followed_too(sites, visitor, how):
    tab = visitor(sites.url)
    written = writes(tab)
    wander(tab, sites.url)
    tab.goto("/_footpath/health")
    if how == "cookie":
        tab.context.request.post("/_footpath/consent", data={"choice": "off"})
    else:
        tab.add_init_script("navigator.globalPrivacyControl = true")
    written.clear()
    wander(tab, sites.url)
    assert {*written, *tab.evaluate(STORED)} == ({"footpath-off"} if how == "cookie" else set())


def test_a_plain_click_puts_no_address_in_local_storage(sites, visitor):
    tab = visitor(sites.url)
    go(tab, "/one?token=hush")
    tab.evaluate("addEventListener('click', (event) => event.preventDefault(), { once: true })")
    tab.get_by_role("link", name="to /two").click()
    assert tab.evaluate("({ ...localStorage })") == {}
    follow(tab, "to /two")
    assert sites.proxied.views()[-1]["link"]


@pytest.mark.parametrize(("switch", "recorded"), [("opt_out", []), ("remember", [False])])
def test_a_switch_holds_while_the_question_of_erasing_is_open(sites, visitor, switch, recorded):
    tab = visitor(sites.url)
    go(tab, "/one")
    tab.goto("/_footpath/privacy")
    tab.get_by_role("switch", name=LABELS[switch]).click()
    expect(erase := tab.get_by_role("button", name=LABELS["my_data_erase_now"])).to_be_visible()
    go(tab.context.new_page(), f"/{switch}")
    views = sites.proxied.views()
    assert [view["remembered"] for view in views if view["url"] == f"/{switch}"] == recorded
    erase.click()
    expect(tab.get_by_role("status")).to_contain_text(LABELS["my_data_erased"].format(count=1))


def opt_out_in_dialog(tab):
    until(lambda: tab.evaluate(f"!!{LINK}"))
    tab.click(LINK)
    until(lambda: tab.evaluate(f"{SWITCH}?.ariaChecked") == "false")
    assert tab.evaluate(f"getComputedStyle({DIALOG}.querySelector('h1')).fontSize") == "28px"
    tab.evaluate(f"{SWITCH}.click()")
    until(lambda: tab.evaluate(f"{SWITCH}.ariaChecked") == "true")


def shown(tab, url):
    """The panel comes after the first report has been answered."""
    tab.goto(url)
    until(lambda: tab.evaluate(f"!!{LINK}"))


def test_on_a_static_host_the_opt_out_works_under_any_policy(sites, any_tab):
    tab = any_tab(sites.far)
    for name in POLICIES:
        before = count(sites, "far")
        shown(tab, f"{sites.far}/{name}")
        opt_out_in_dialog(tab)
        shown(tab, f"{sites.far}/{name}")
        assert count(sites, "far") == before + 1, name
        tab.evaluate("footpath.consent(true)")


def test_where_the_choices_cannot_be_shown_or_kept_nothing_is_tracked(sites, visitor):
    tab = visitor(sites.far)
    go(tab, "/only-reports")
    before = count(sites, "far")
    privacy_link(tab).click()
    until(lambda: "footpath-off" in tab.evaluate(STORED))
    go(tab, "/only-reports")
    blocked = visitor(sites.far)
    blocked.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw Error('denied') } })")
    go(blocked, "/one")
    unlinked = visitor(sites.far)
    with unlinked.expect_console_message(lambda line: "panel.js" in line.text):
        unlinked.goto("/no-link")
    assert count(sites, "far") == before


def test_in_safari_a_navigation_sets_the_cookie_again_and_the_page_stays(sites, visitor, webkit):
    """Safari keeps a neighbouring host's cookie for seven days only, unless it came with a navigation."""
    tab = visitor(sites.near)
    tab.add_init_script("Object.defineProperty(navigator, 'vendor', { value: 'Apple Computer, Inc.' })")
    go(tab, "/one")
    privacy_link(tab).click()
    with tab.expect_response(lambda answer: answer.request.is_navigation_request()) as navigation:
        tab.frame_locator("dialog iframe").get_by_role("switch", name=LABELS["opt_out"]).click()
    assert (navigation.value.status, navigation.value.frame) == (204, tab.main_frame)
    assert re.match(r"footpath-\w+=off;.*Max-Age=34128000", navigation.value.header_value("set-cookie"))

    shown(webkit, f"{sites.near}/one")
    opt_out_in_dialog(webkit)
    before = len(sites.beside.views("127.0.0.1"))
    webkit.evaluate("localStorage.clear()")
    assert webkit.evaluate("location.href") == f"{sites.near}/one"
    shown(webkit, f"{sites.near}/two")
    assert len(sites.beside.views("127.0.0.1")) == before


def test_a_link_cannot_opt_anyone_out(sites):
    answer = sites.beside.client().get("/_footpath/renew?site=localhost&off=1", headers={"Sec-Fetch-Site": "same-site"})
    assert (answer.status_code, answer.headers.get("set-cookie")) == (204, None)


def test_on_another_domain_a_partitioned_cookie_keeps_the_opt_out_too(sites):
    headers = {"Origin": sites.far, "Sec-Fetch-Site": "cross-site", "X-Forwarded-Proto": "https"}
    client = sites.beside.client(headers=headers)

    def cookie(choice):
        return client.post("/_footpath/consent", json={"choice": choice}).headers["set-cookie"].split("; ")

    value, *attributes = cookie("off")
    assert {"SameSite=None", "Secure", "Partitioned", "HttpOnly"} <= set(attributes)
    assert client.get("/_footpath/visitor", headers={"Cookie": value}).json()["visitor"] == "off"
    for choice in ("anonymous", "remember"):
        assert {"Max-Age=0", "Partitioned"} <= set(cookie(choice))
