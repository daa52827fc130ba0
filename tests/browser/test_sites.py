"""Kinds of site that other page-rewriting products have broken."""

import subprocess

import pytest
from playwright.sync_api import expect

from recommender.markup.link_ids import LinkIds, own_origin
from tests.browser.steps import PANEL, ROOT, crawled, follow, go, reported, suggested_paths, views
from tests.rigs.origin import Answer, page

STRICT = (
    "default-src 'none'; script-src 'nonce-c2VjcmV0'{}; style-src 'nonce-c2VjcmV0'; connect-src 'self';"
    " img-src 'self'; base-uri 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)
POLICIES = {
    "nonce": STRICT.format(""),
    "dynamic": STRICT.format(" 'strict-dynamic'"),
    "self": "default-src 'self'",
}
WATCHER = 'window.violations = []; addEventListener("securitypolicyviolation", (e) => violations.push(e.sample))'
LIBRARIES = {
    "turbo": ("@hotwired/turbo/dist/turbo.es2017-umd.js", ""),
    "htmx": ("htmx.org/dist/htmx.min.js", ' hx-boost:inherited="true"'),
}


def script(text):
    return Answer(text, headers={"Content-Type": "text/javascript"})


def react_routes(folder):
    for name, platform in [("client", "browser"), ("server", "node")]:
        subprocess.run(
            [
                ROOT / "node_modules/.bin/esbuild",
                ROOT / f"tests/browser/apps/react-{name}.js",
                "--bundle",
                "--minify",
                '--define:process.env.NODE_ENV="production"',
                f"--platform={platform}",
                f"--outfile={folder / name}.cjs",
                "--log-level=error",
            ],
            check=True,
        )
    urls = "/react/", "/react/two", "/react/slot"
    pages = {url: subprocess.check_output(["node", folder / "server.cjs", url]) for url in urls}
    return pages | {"/react.js": script((folder / "client.cjs").read_bytes())}


@pytest.fixture(scope="module")
def running(module_origin, module_start, tmp_path_factory):
    routes = react_routes(tmp_path_factory.mktemp("react"))
    routes["/watcher.js"] = script(WATCHER)
    for name, policy in POLICIES.items():
        body = page(name, ("/about", "About"), head='<script nonce="c2VjcmV0" src="/watcher.js"></script>')
        routes[f"/policy/{name}"] = Answer(body, headers={"Content-Security-Policy": policy})
    for name, (path, attributes) in LIBRARIES.items():
        routes[f"/{name}.js"] = script((ROOT / "node_modules" / path).read_bytes())
        for url, other in [(f"/{name}/", f"/{name}/two"), (f"/{name}/two", f"/{name}/")]:
            body = page(url, (other, "Other"), "/about", head=f'<script src="/{name}.js"></script>')
            routes[url] = body.replace("<body>", f"<body{attributes}>")
    pages = [url for url in routes if not url.endswith(".js")]
    site = module_origin(routes | {"/": page("Home", *pages), "/about": page("About", "/")})
    return crawled(module_start("serve", site.url, sections=["next", "map"]), "/", *pages)


def first_id(href):
    return LinkIds(own_origin([])).next(href.encode()).decode()


@pytest.mark.parametrize("name", POLICIES)
def test_a_strict_policy_has_nothing_to_report(running, visitor, name):
    tab = visitor(running)
    with reported(tab):
        assert tab.goto(f"/policy/{name}").headers["content-security-policy"] == POLICIES[name]
    expect(tab.locator(PANEL)).to_have_css("display", "flex")
    tab.get_by_role("tab", name="Map").click()
    expect(tab.get_by_role("tree")).to_be_visible()
    assert tab.evaluate("violations") == []
    assert tab.problems == []


@pytest.mark.parametrize("late", [False, True], ids=["before the panel", "after the panel"])
def test_react_hydrates_the_whole_document(running, visitor, late):
    tab = visitor(running)
    go(tab, "/react/?late" if late else "/react/")
    expect(tab.locator(f"main {PANEL}")).to_be_visible()
    if late:
        tab.evaluate("void hydrate()")
    tab.wait_for_selector("body[data-hydrated]")
    tab.get_by_role("button", name="Count 0").click()
    expect(tab.get_by_role("button", name="Count 1")).to_be_visible()
    # Had hydration failed, React would have drawn the links anew, without their ids.
    assert tab.locator("main a[data-fp]").count() == 2
    expect(tab.locator(PANEL)).to_have_count(1)
    assert tab.problems == []


def test_react_hydrates_and_redraws_a_slot_that_is_already_filled(running, visitor):
    tab = visitor(running)
    tab.goto("/react/slot?late")
    link = tab.locator('main [data-section="next"] a').first
    expect(link).to_be_visible()
    tab.evaluate("void hydrate()")
    tab.wait_for_selector("body[data-hydrated]")
    tab.get_by_role("button", name="Count 0").click()
    expect(tab.get_by_text("Own 1")).to_be_visible()
    expect(link).to_be_visible()
    assert tab.locator("main a[data-fp]").count() == 2
    assert tab.problems == []


def test_a_link_that_react_reuses_for_another_target_gets_that_targets_id(running, visitor):
    tab = visitor(running)
    go(tab, "/react/two")
    tab.wait_for_selector("body[data-hydrated]")
    follow(tab, "Other")
    follow(tab, "Other")
    found = views(running, "/react/", lambda found: found[-1]["source"] == "/react/")
    assert [view["link"] for view in found[-2:]] == [first_id("/react/"), first_id("/react/two")]


@pytest.mark.parametrize("name", LIBRARIES)
def test_a_swapped_body_has_one_panel_and_one_view(running, visitor, name):
    tab = visitor(running)
    home, two = f"/{name}/", f"/{name}/two"
    go(tab, home)
    assert two in suggested_paths(tab)
    tab.evaluate("window.survived = true")

    def check(url):
        expect(tab.locator("h1")).to_have_text(url)
        expect(tab.locator(f'{PANEL} a[href$="{two}"]')).to_have_count(0)
        expect(tab.locator(PANEL)).to_be_visible()
        expect(tab.locator("footpath-panel")).to_have_count(1)
        assert tab.evaluate("survived")

    follow(tab, "Other")
    check(two)
    with reported(tab):
        tab.go_back()
    check(home)
    assert [(view["url"], view["link"], view["back"]) for view in views(running, home, 3)] == [
        (home, None, False),
        (two, first_id(two), False),
        (home, None, True),
    ]
    assert tab.problems == []
