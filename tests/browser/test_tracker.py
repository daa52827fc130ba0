"""What the tracker reports, read back from the export. Each test has its own folder of the site."""

import json
import re
import threading
import time

import pytest

from recommender.markup.link_ids import stamp
from tests.browser.steps import PANEL, crawled, follow, go, is_report, privacy_link, reported, views
from tests.rigs.browser import INSECURE_HOST, natural_browser
from tests.rigs.origin import Answer, page
from tests.rigs.product import until

TALL = '<p id="text">Words to copy</p><div style="height:5000px"></div>'
PRERENDER = '<script type="speculationrules">{"prerender": [{"urls": ["b", "c"]}]}</script>'
TELLTALE = """<script>
onload = () => fetch(`${location}?prerendering=${document.prerendering}`);
document.onprerenderingchange = () => fetch(`${location}?opened`);
</script>"""
ROUTER = """<script>
addEventListener("click", (event) => { event.preventDefault(); history.pushState(null, "", event.target.href) })
</script>"""
DOING = """<script>
window.footpath ??= { queue: [], track(name) { this.queue.push(name) } };
footpath.track("Early");
addEventListener("click", (event) => event.preventDefault());
</script><a href="https://other.test/a?token=1#secret">Out</a> <a href="a.pdf">File</a> <a href="b.html">Page</a>
<a href="export" download>Export</a> <button onclick="footpath.track('Sign up')">Join</button>"""
SHARED = ["twins", "tabs", "back", "hidden", "restored", "closed", "storage", "insecure", "gpc", "retry", "idle"]


def folder(name, **options):
    links = [("b", "First"), ("b", "Second"), ("c", "Third"), ("moved", "Moved")]
    return {
        f"/{name}/": page(name, *links, **options),
        f"/{name}/b": page("B", ("c", "Third")),
        f"/{name}/c": page("C", "/"),
        f"/{name}/moved": Answer(status=302, headers={"Location": "c"}),
    }


@pytest.fixture(scope="module")
def site(module_origin):
    routes = {"/": page("Home", "/storage/", "/insecure/", "/gpc/")}
    for name in SHARED:
        routes |= folder(name)
    return module_origin(
        routes
        | folder("prerender", head=PRERENDER)
        | folder("reading", body=TALL)
        | folder("unreferred", head='<meta name="referrer" content="no-referrer">')
        | {
            "/app/": page("App", ("/app/list", "List"), head=ROUTER),
            "/prerender/b": page("B", head=TELLTALE),
            "/prerender/c": page("C", head=TELLTALE),
            "/doing/": page("Doing", body=DOING),
            "/atlas/": page("Atlas"),
            "/added/": page("Added"),
            "/cached/": Answer(page("Cached", "/"), headers={"Cache-Control": "max-age=600"}),
            "/framed/": page("Outer", body='<iframe src="/framed/inner"></iframe>'),
            "/framed/inner": page("Inner"),
            "/secret/reset/Zk3j9Qw81LmNx02Pq7Rt": page("Reset", ("/secret/done", "Done")),
            "/secret/done": page("Done"),
        }
    )


@pytest.fixture(scope="module")
def running(site, module_start):
    return crawled(module_start("serve", site.url, reports_per_minute=10_000, sections=["next", "map"]), "/")


@pytest.fixture(scope="module")
def natural(tmp_path_factory):
    with natural_browser(tmp_path_factory.mktemp("profile")) as browser:
        yield browser


def ids(tab):
    return tab.locator("main a").evaluate_all("links => links.map(link => link.dataset.fp)")


def steps(found):
    return [(view["url"], view["source"], view["link"], view["back"]) for view in found]


def test_two_links_to_one_target_are_told_apart_and_so_is_a_redirect(running, visitor):
    tab = visitor(running)
    for text in ("First", "Second", "Moved"):
        go(tab, "/twins/")
        first, second, _, moved = ids(tab)
        follow(tab, text)
    found = views(running, "/twins/", lambda found: len(found) == 6 and found[4]["clicks"])
    assert first != second
    assert [view["clicks"] for view in found[::2]] == [[first], [second], [moved]]
    assert steps(found[1::2]) == [
        ("/twins/b", "/twins/", first, False),
        ("/twins/b", "/twins/", second, False),
        ("/twins/c", "/twins/", moved, False),
    ]
    assert tab.evaluate("Object.keys(localStorage)") == []
    assert tab.context.cookies() == []
    assert tab.problems == []


def test_events_outbound_links_and_downloads_are_reported(running, visitor):
    tab = visitor(running, locale="de-AT")
    go(tab, "/doing/?utm_campaign=spring")
    for text in ("Out", "File", "Page", "Export", "File", "Join", "Join"):
        tab.get_by_text(text, exact=True).click()
    (view,) = views(running, "/doing/", lambda found: len(found[0]["events"]) == 2)
    assert (view["campaign"], view["language"], view["events"]) == ("spring", "de", ["Early", "Sign up"])
    assert view["targets"] == ["https://other.test/a", "/doing/a.pdf", "/doing/export"]
    assert tab.problems == []


def test_new_tabs_open_as_usual_with_their_link_and_trail(running, visitor):
    tab = visitor(running)
    go(tab, "/tabs/")
    for text, how in [("Second", {"modifiers": ["Control"]}), ("Moved", {"button": "middle"})]:
        with tab.context.expect_event(
            "request", lambda request: "/suggest?url=%2Ftabs%2F&" not in request.url and "/suggest" in request.url
        ) as asked:
            tab.get_by_role("link", name=text).click(**how)
        assert asked.value.url.endswith("&seen=%2Ftabs%2F")
    _, second, _, moved = ids(tab)
    assert tab.url.endswith("/tabs/")
    assert steps(views(running, "/tabs/", 3)[1:]) == [
        ("/tabs/b", "/tabs/", second, False),
        ("/tabs/c", "/tabs/", moved, False),
    ]


def test_back_is_counted_and_neither_it_nor_a_reload_repeats_the_link(running, visitor):
    tab = visitor(running)
    go(tab, "/back/")
    first = ids(tab)[0]
    follow(tab, "First")
    for move in (tab.reload, tab.go_back):
        with reported(tab):
            move()
    assert steps(views(running, "/back/", 4)[1:]) == [
        ("/back/b", "/back/", first, False),
        ("/back/b", None, None, False),
        ("/back/", None, None, True),
    ]


def test_a_page_restored_from_the_back_forward_cache_is_a_new_view(running, natural):
    tab = natural.open(f"{running.url}/restored/")
    natural.run(tab, "window.survived = true")
    natural.click(tab, "a")
    natural.run(natural.tab_at(f"{running.url}/restored/b"), "history.back()")
    assert natural.run(natural.tab_at(f"{running.url}/restored/"), "window.survived")
    found = views(running, "/restored/", 3)
    assert [(view["url"], view["back"], view["cached"]) for view in found] == [
        ("/restored/", False, False),
        ("/restored/b", False, False),
        ("/restored/", True, True),
    ]


def test_a_hidden_tab_adds_no_time_and_a_background_tab_is_no_view_until_shown(running, natural):
    opened = time.time()
    first = natural.open(f"{running.url}/hidden/")
    link = natural.run(first, "document.links[1].dataset.fp")
    natural.click(first, "p:nth-of-type(2) a", "middle")
    second = natural.tab_at(f"{running.url}/hidden/b")
    assert natural.run(second, "document.hidden")
    assert [view["url"] for view in views(running, "/hidden/", 1)] == ["/hidden/"]

    natural.show(second)
    until(lambda: natural.run(first, "document.hidden"))
    hidden = time.time()
    time.sleep(1)
    before, behind = views(running, "/hidden/", lambda found: len(found) == 2 and found[0]["active_ms"])
    assert behind["link"] == link

    shown = time.time()
    natural.show(first)
    natural.click(first, "p:nth-of-type(3) a")
    natural.tab_at(f"{running.url}/hidden/c")
    visible_at_most = (hidden - opened) + (time.time() - shown)
    after = views(running, "/hidden/", lambda found: len(found[0]["clicks"]) == 2)[0]
    assert before["active_ms"] <= after["active_ms"] <= visible_at_most * 1000


def test_the_last_page_has_its_time_when_the_tab_is_closed(running, natural):
    tab = natural.open(f"{running.url}/closed/")
    time.sleep(0.3)
    natural.close(tab)
    (view,) = views(running, "/closed/", lambda found: found[0]["active_ms"])
    assert view["active_ms"] >= 250


def test_a_prerendered_page_is_a_view_only_once_opened(running, site, natural):
    # Not `open`: it looks into the tab while that loads, and Chromium prerenders nothing while it is being looked into.
    tab = natural.send("Target.createTarget", url=f"{running.url}/prerender/")["targetId"]
    until(lambda: {"/prerender/b?prerendering=true", "/prerender/c?prerendering=true"} <= set(site.paths()))
    assert [view["url"] for view in views(running, "/prerender/", 1)] == ["/prerender/"]
    # For the same reason, the click waits for an answer that is given once DevTools has left the tab.
    left = threading.Event()
    site.routes["/prerender/left"] = lambda _: left.wait(20) and Answer(status=204)
    link = natural.run(tab, "fetch('left').then(() => document.links[0].click()); document.links[0].dataset.fp")
    left.set()
    until(lambda: "/prerender/b?opened" in site.paths())
    assert steps(views(running, "/prerender/", 2)[1:]) == [("/prerender/b", "/prerender/", link, False)]


def test_idle_time_is_left_out_and_a_long_read_is_saved_sparingly(running, visitor):
    tab = visitor(running)
    sent = []
    tab.on("request", lambda request: is_report(request) and sent.append(request))
    tab.clock.install()
    go(tab, "/idle/")
    tab.clock.run_for(3_600_000)
    for minute in range(30):
        tab.mouse.move(minute + 1, 1)
        tab.clock.run_for(20_000)
    # The tab is never hidden, as in a crash: 30 s until it fell idle, then ten minutes, less the last checkpoint's gap.
    (view,) = views(running, "/idle/", lambda found: found[0]["active_ms"] >= 510_000)
    assert view["active_ms"] < 700_000
    assert len(sent) <= 9


def test_loading_time_is_not_active_time(running, visitor):
    tab = visitor(running)
    held = []
    tab.route("**/slow.png", lambda route: held.append(route))
    tab.route(
        "**/loading/",
        lambda route: route.fulfill(
            content_type="text/html",
            body=page("Slow", body='<img src="slow.png">', head='<script src="/_footpath/tracker.js" defer></script>'),
        ),
    )
    tab.clock.install()
    with reported(tab):
        tab.goto("/loading/", wait_until="domcontentloaded")
    tab.clock.run_for(25_000)
    held[0].fulfill(status=204)
    tab.wait_for_load_state()
    tab.clock.run_for(1000)
    tab.goto("/")
    (view,) = views(running, "/loading/", lambda found: found[0]["active_ms"])
    assert 1000 <= view["active_ms"] < 25_000


def test_scrolls_are_gestures_and_copies_are_counted_without_their_text(running, visitor):
    tab = visitor(running)
    sent = []
    tab.on("request", lambda request: is_report(request) and sent.append(request.post_data))
    tab.clock.set_fixed_time(1000)
    go(tab, "/reading/")
    tab.dblclick("#text")
    tab.keyboard.press("ControlOrMeta+C")
    for gesture in (1, 2):
        tab.clock.set_fixed_time(1000 + gesture)
        for _ in range(5):
            tab.evaluate("new Promise(done => { onscroll = () => done(); scrollBy(0, 200) })")
    tab.goto("/")
    (view,) = views(running, "/reading/", lambda found: found[0]["copies"])
    assert (view["scrolls"], view["copies"]) == (2, 1)
    assert 45 <= view["depth"] <= 55
    assert not re.search("Words|copy", "".join(sent))


def test_a_lost_report_is_made_up_for_and_never_doubled(running, visitor):
    tab = visitor(running)
    tab.route("**/_footpath/events", lambda route: route.abort(), times=1)
    with tab.expect_request("**/_footpath/suggest*"):
        tab.goto("/retry/")
    tab.get_by_role("link", name="First").click()
    found = views(running, "/retry/", 2)
    assert [(view["url"], len(view["clicks"])) for view in found] == [("/retry/", 1), ("/retry/b", 0)]


def test_a_map_that_keeps_its_place_in_the_address_is_one_view(running, visitor):
    tab = visitor(running)
    go(tab, "/atlas/")
    step = "async ([how, url]) => { history[how](null, '', url); await new Promise(done => setTimeout(done)) }"
    for url in ("?lat=59.9&lng=10.7&z=3", "?lat=60.1&lng=9.2&z=4", "/atlas/@60.2,-9.25,5z", "/atlas/6/-61.5/9.3"):
        tab.evaluate(step, ["replaceState", url])
    # As Turbo follows a link.
    tab.evaluate("fetch('/atlas/gone').then(answer => answer.text())")
    tab.wait_for_function("performance.getEntriesByName(location.origin + '/atlas/gone').length")
    for url in ("/atlas/gone", "/atlas/?q=oslo"):
        with reported(tab):
            tab.evaluate(step, ["pushState", url])
    assert [(view["url"], view["source"], view["status"]) for view in views(running, "/atlas/", 3)] == [
        ("/atlas/", None, 200),
        ("/atlas/gone", "/atlas/", 404),
        ("/atlas/?q=_masked_", "/atlas/gone", 200),
    ]


def test_a_single_page_app_has_one_view_for_each_page(running, visitor):
    tab = visitor(running)
    go(tab, "/app/?utm_source=mail")
    (link,) = ids(tab)
    quiet = "async url => { history.replaceState(null, '', url); await new Promise(done => setTimeout(done)) }"
    for url in ("/app/", "/app/#part", "/app/?q=ca", "/app/?q=cat&fbclid=1"):
        tab.evaluate(quiet, url)
    follow(tab, "List")
    with reported(tab):
        tab.evaluate(quiet, "/app/list?page=2")
    with reported(tab):
        tab.go_back()
    assert steps(views(running, "/app/", 4)) == [
        ("/app/", None, None, False),
        ("/app/list", "/app/", link, False),
        ("/app/list?page=2", "/app/list", None, False),
        ("/app/?q=_masked_", None, None, True),
    ]


def test_hash_routes_are_pages_when_the_setting_says_so_and_the_panel_can_be_off(origin, start, visitor):
    site = origin({"/": page("App", ("#/inbox", "Inbox"), ("#top", "Top"), "/other"), "/other": page("Other")})
    running = start("serve", site.url, roles="proxy", hash_routes=True, panel="off")
    tab = visitor(running)
    asked = []
    tab.on("request", lambda request: asked.append(request.url))
    go(tab, "/")
    tab.get_by_role("link", name="Top").click()
    follow(tab, "Inbox")
    with reported(tab):
        tab.go_back()
    assert steps(views(running, "/", 3)) == [
        ("/", None, None, False),
        ("/#/inbox", "/", ids(tab)[0], False),
        ("/", None, None, True),
    ]
    tab.evaluate("footpath.consent(true)")
    assert [cookie["path"] for cookie in tab.context.cookies()] == ["/_footpath/"]
    assert not [url for url in asked if "panel.js" in url]


def test_links_that_scripts_add_get_the_ids_that_the_proxy_would_give(running, visitor):
    own = running.url
    hrefs = [
        "/a",
        " /a\n",
        f"{own}/a",
        f"{own[5:]}/a",
        f"{own}0/a",
        own,
        "",
        "/é/日本?x=1&y=2#z",
        "https://far.test/a",
        "http://[",
    ]
    markup = "".join(f'<a href="{href}">link</a> ' for href in hrefs)
    tab = visitor(running)
    go(tab, "/added/")
    tab.evaluate("markup => { document.querySelector('main').innerHTML = markup; onclick = () => false }", markup)
    tab.locator("main a").evaluate_all("links => links.forEach(link => link.click())")
    assert tab.locator("[data-fp]").count() == 0
    tab.goto("/")
    (view,) = views(running, "/added/", lambda found: found[0]["clicks"])
    assert sorted(view["clicks"]) == sorted(re.findall('data-fp="(.*?)"', stamp(markup.encode(), [own]).decode()))


def test_cached_pages_error_pages_and_frames(running, visitor):
    tab = visitor(running)
    for url in ("/cached/", "/framed/", "/cached/", "/cached/missing"):
        go(tab, url)
    assert [(view["url"], view["cached"], view["status"]) for view in views(running, ("/cached/", "/framed/"), 4)] == [
        ("/cached/", False, 200),
        ("/framed/", False, 200),
        ("/cached/", True, 200),
        ("/cached/missing", False, 404),
    ]


def test_tokens_and_addresses_reach_neither_the_store_nor_the_output(running, visitor):
    tab = visitor(running)
    go(tab, "/secret/reset/Zk3j9Qw81LmNx02Pq7Rt?email=ann@example.org#access_token=hush")
    follow(tab, "Done")
    found = views(running, "/secret/", 2)
    assert found[1]["source"] == found[0]["url"] == "/secret/reset/_masked_"
    assert not re.search("Zk3j9|ann|hush", json.dumps(found))
    assert not re.search("Zk3j9|ann@|hush", running.output)


def test_the_link_is_known_without_a_referrer(running, visitor):
    tab = visitor(running)
    go(tab, "/unreferred/")
    second = ids(tab)[1]
    follow(tab, "Second")
    assert steps(views(running, "/unreferred/", 2)[1:]) == [("/unreferred/b", "/unreferred/", second, False)]


def test_it_works_when_storage_throws(running, visitor):
    tab = visitor(crawled(running, "/storage/"))
    tab.add_init_script("""for (const name of ["localStorage", "sessionStorage"])
        Object.defineProperty(window, name, { get() { throw new DOMException("denied", "SecurityError") } })""")
    go(tab, "/storage/")
    tab.get_by_role("tab").last.click()
    follow(tab, "First")
    assert views(running, "/storage/", 2)[1]["source"] == "/storage/"
    assert tab.problems == []


def test_it_works_outside_a_secure_context(running, visitor):
    tab = visitor(crawled(running, "/insecure/").url.replace("127.0.0.1", INSECURE_HOST))
    go(tab, "/insecure/")
    assert not tab.evaluate("isSecureContext")
    tab.wait_for_selector(PANEL)
    first = ids(tab)[0]
    follow(tab, "First")
    assert views(running, "/insecure/", 2)[1]["link"] == first
    assert tab.problems == []


def test_global_privacy_control_sends_no_reports_and_locks_the_switches(running, visitor):
    tab = visitor(crawled(running, "/gpc/", "/gpc/b"), extra_http_headers={"Sec-GPC": "1"})
    tab.add_init_script("navigator.globalPrivacyControl = true")
    sent = []
    tab.on("request", lambda request: is_report(request) and sent.append(request))
    tab.goto("/gpc/")
    tab.locator("main").get_by_role("link", name="First").click()
    privacy_link(tab).click()
    switch = tab.get_by_role("switch", name="Don’t track me")
    assert switch.is_checked()
    assert switch.is_disabled()
    assert sent == []


def test_an_android_apps_referrer_is_sent_on(running, visitor):
    tab, app = visitor(running), "android-app://com.google.android.gm/"
    tab.add_init_script(f"Object.defineProperty(document, 'referrer', {{ value: '{app}' }})")
    with reported(tab) as answer:
        tab.goto("/")
    assert answer.value.request.post_data_json[0]["from"] == app
