"""Sites on a static host, whose script tag names Footpath's own."""

from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.browser.steps import follow, go, privacy_link, reported, suggestions
from tests.browser.test_dashboard import signed_in
from tests.rigs.front import free_port
from tests.rigs.origin import page
from tests.rigs.product import ALL_ROLES, report, suggested, until


@pytest.fixture(scope="module")
def static(module_origin, module_start):
    """Footpath is at 127.0.0.1. So one site is another site to the browser, and the other only another origin."""
    listen = f"127.0.0.1:{free_port()}"
    tag = f'<script src="http://{listen}/_footpath/tracker.js" defer></script>'

    def site(name, host):
        links = {"/": ["/a", "/b"], "/a": ["/b"], "/b": ["/a"]}
        server = module_origin({url: page(f"{name} {url[1:]}", *to, head=tag) for url, to in links.items()})
        return f"http://{host}:{server.port}"

    far, near = site("Far", "localhost"), site("Near", "127.0.0.1")
    sites = [{"origin": far, "identify": "always"}, {"origin": near}]
    running = module_start("serve", listen=listen, sites=sites, roles=ALL_ROLES)
    for url in (far, near):
        until(lambda: suggested(running.client(headers={"Origin": url}), "/a"))  # noqa: B023
    return SimpleNamespace(running=running, far=far, near=near)


def privacy_dialog(tab):
    privacy_link(tab).click()
    return tab.frame_locator("dialog iframe")


def test_a_site_on_another_host_is_tracked_and_guided_and_its_visitors_stay_anonymous(static, visitor):
    tab = visitor(static.far)
    go(tab, "/")
    follow(tab, "to /a")
    expect(suggestions(tab).first).to_contain_text("Far b")
    with reported(tab):
        suggestions(tab).first.click()
    assert tab.url == f"{static.far}/b"
    views = static.running.views("localhost")
    assert [(view["url"], view["source"], view["suggested"]) for view in views] == [
        ("/", None, None),
        ("/a", "/", None),
        ("/b", "/a", "next"),
    ]
    assert ({view["remembered"] for view in views}, len({view["visitor"] for view in views})) == ({False}, 1)

    dialog = privacy_dialog(tab)
    expect(dialog.get_by_role("switch")).to_contain_text(["track me"])
    assert dialog.get_by_role("switch").count() == 1
    dialog.get_by_role("switch").click()
    expect(dialog.get_by_role("switch")).to_be_checked()
    dialog.get_by_role("link").first.click()
    expect(tab.locator("dialog")).to_have_count(0)
    go(tab, "/a")
    assert len(static.running.views("localhost")) == 3

    # Opened by itself, the link leads to the same dialog.
    tab.goto(privacy_link(tab).get_attribute("href"))
    assert tab.url == f"{static.far}/#footpath-privacy"
    expect(tab.frame_locator("dialog iframe").get_by_role("switch")).to_be_checked()
    with reported(tab):
        tab.frame_locator("dialog iframe").get_by_role("switch").click()
    assert len(static.running.views("localhost")) == 4
    assert (tab.problems, tab.context.cookies()) == ([], [])

    operator = signed_in(visitor, static.running, "pages?site=localhost&url=/")
    with operator.context.expect_page() as opened:
        operator.get_by_role("button", name="Show clicks on the page").click()
    expect(opened.value.locator("footpath-overlay .labels")).to_contain_text("100%")
    assert opened.value.url.startswith(static.far)
    assert len(static.running.views("localhost")) == 4


def test_a_site_beside_footpath_can_remember_its_visitors(static, visitor):
    tab = visitor(static.near)
    go(tab, "/a")
    dialog = privacy_dialog(tab)
    dialog.get_by_role("switch", name="Remember me").click()
    expect(dialog.get_by_role("switch", name="Remember me")).to_be_checked()
    go(tab, "/b")
    assert static.running.views("127.0.0.1")[-1]["remembered"]
    dialog = privacy_dialog(tab)
    dialog.get_by_role("button", name="My data").click()
    with tab.expect_download() as download:
        dialog.get_by_role("link", name="Download").click()
    assert '"url":"/b"' in download.value.path().read_text()
    dialog.get_by_role("switch", name="track me").click()
    dialog.get_by_role("button", name="Cancel").press("Escape")
    expect(dialog.get_by_role("switch", name="Remember me")).to_be_checked()
    dialog.get_by_role("switch", name="track me").click()
    dialog.get_by_role("button", name="Erase it").click()
    expect(dialog.get_by_role("status")).to_contain_text("erased")
    assert not [view for view in static.running.views("127.0.0.1") if view["remembered"]]
    assert tab.problems == []


def test_only_the_listed_sites_pages_are_answered(static):
    client, fetched = static.running.client(), {"Sec-Fetch-Site": "cross-site"}
    for host in ("127.0.0.1", "stats.test"):
        for origin in ("http://other.test", "null", static.far + "0", static.far.replace("http", "https")):
            headers = {"Host": host, "Origin": origin, **fetched}
            for answer in (
                client.post("/_footpath/events", json=[report("/")], headers=headers),
                client.get("/_footpath/suggest?url=/&site=localhost", headers=headers),
            ):
                assert answer.status_code in (403, 421)
                assert "access-control-allow-origin" not in answer.headers
    assert client.get("/_footpath/suggest?url=/&site=localhost", headers=fetched).status_code == 403
    answer = client.get("/_footpath/suggest?url=/", headers={"Host": "stats.test", "Origin": static.far, **fetched})
    assert answer.headers["access-control-allow-origin"] == static.far


def test_the_tag_can_be_tried_on_a_preview_of_the_site_on_footpaths_own_machine(origin, start, visitor):
    listen = f"127.0.0.1:{free_port()}"
    tag = f'<script src="http://{listen}/_footpath/tracker.js" defer></script>'
    preview = f"http://localhost:{origin({'/': page('Home', '/a', head=tag), '/a': page('A', head=tag)}).port}"
    # Without a learner, nothing asks for the site itself.
    running = start("serve", listen=listen, sites=[{"origin": "https://blog.test"}], roles="proxy")
    tab = visitor(preview)
    go(tab, "/")
    follow(tab, "to /a")
    expect(privacy_dialog(tab).get_by_role("switch", name="track me")).to_be_visible()
    assert [(view["url"], view["source"]) for view in running.views("blog.test")] == [("/", None), ("/a", "/")]
    assert tab.problems == []
    for deployed in ({"Host": "stats.blog.test"}, {"X-Forwarded-For": "203.0.113.9"}):
        answer = running.client().get("/_footpath/suggest?url=/", headers={"Origin": preview, **deployed})
        assert (answer.status_code, answer.headers.get("access-control-allow-origin")) == (403, None)
