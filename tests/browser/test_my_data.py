import json

import pytest
from playwright.sync_api import expect

from recommender.sections import LABELS
from tests.browser.steps import ROOT, crawled, go, views
from tests.rigs.origin import Answer, page
from tests.rigs.product import until

PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}


@pytest.fixture(scope="module")
def running(module_origin, module_start):
    paths = ["/", "/one", "/two", "/three"]
    routes = {path: page(f"Page {path}", *paths) for path in paths}
    routes["/slot"] = page("Slot", *paths, body='<div data-footpath-slot="next"></div>')
    site = module_origin({**routes, "/favicon.ico": Answer(status=204)})
    return crawled(module_start("serve", site.url, identify="always"), *paths)


@pytest.fixture
def arrive(running, visitor):
    """A remembered visitor who has seen two pages, each with `?who=NAME`."""

    def arrived(name, last="/two", **options):
        tab = visitor(running, reduced_motion="reduce", **options)
        for path in ("/one", last):
            go(tab, f"{path}?who={name}")
            views(running, f"{path}?who={name}", 1)
        return tab

    return arrived


def control(tab, label, role="button"):
    return tab.get_by_role(role, name=LABELS[label], exact=True)


def says(tab, *labels, **values):
    expect(tab.get_by_role("status")).to_have_text(" ".join(LABELS[label] for label in labels).format(**values))


def stored(running, name):
    return [view for view in running.views() if view["url"].endswith(f"who={name}")]


def test_a_visitor_sees_downloads_and_erases_their_own_data_only(running, arrive):
    arrive("other")
    tab = arrive("own")
    assert not tab.evaluate("performance.getEntriesByName(origin + '/_footpath/my-data.js').length")
    control(tab, "my_data").click()
    says(tab, "my_data_count", count=2)
    expect(control(tab, "my_data_list", "list").locator("bdi")).to_have_text(["/two?who=own", "/one?who=own"])
    with tab.expect_download() as download:
        control(tab, "my_data_download", "link").click()
    lines = download.value.path().read_text().splitlines()
    assert [json.loads(line)["url"] for line in lines] == ["/one?who=own", "/two?who=own"]

    control(tab, "my_data_erase").click()
    expect(control(tab, "my_data_confirm", "group")).to_be_focused()
    control(tab, "my_data_erase_now").dispatch_event("click", {"detail": 2})
    says(tab, "my_data_count", count=2)
    assert len(stored(running, "own")) == 2
    with tab.expect_request("**/_footpath/suggest?*") as asked:
        control(tab, "my_data_erase_now").click()
    says(tab, "my_data_erased", "status_off", count=2)
    expect(control(tab, "opt_out", "switch")).to_be_checked()
    expect(control(tab, "opt_out", "switch")).to_be_focused()
    expect(control(tab, "my_data")).to_be_hidden()
    assert asked.value.url.endswith("&seen=")
    assert "who=" not in tab.evaluate("JSON.stringify([sessionStorage, localStorage])")
    go(tab, "/three")
    assert (len(stored(running, "own")), len(stored(running, "other"))) == (0, 2)
    assert tab.problems == []


@pytest.mark.parametrize(
    ("switch", "answer", "last", "said", "left"),
    [
        ("opt_out", "my_data_keep", "/two", ["status_off"], 2),
        ("remember", "my_data_erase_now", "/slot", ["my_data_erased", "status_anonymous"], 0),
    ],
)
def test_dropping_the_cookie_offers_erasing_in_one_more_click(running, arrive, switch, answer, last, said, left):
    tab = arrive(switch, last)
    control(tab, switch, "switch").click()
    control(tab, answer).click()
    says(tab, *said, count=2)
    expect(control(tab, switch, "switch")).to_be_focused()
    expect(control(tab, "remember", "switch")).not_to_be_checked()
    assert len(stored(running, switch)) == left


@pytest.mark.parametrize("script", ["loads", "fails"])
def test_an_opt_out_holds_without_an_answer(running, arrive, script):
    tab = arrive(script)
    if script == "fails":
        tab.route("**/my-data.js", lambda route: route.abort())
    control(tab, "opt_out", "switch").click()
    if script == "loads":
        expect(control(tab, "my_data_keep")).to_be_visible()
        tab.goto("/three")
    until(lambda: tab.context.cookies()[0]["value"] == "off")
    assert len(stored(running, script)) == 2


def test_a_failure_is_said_and_loses_nothing(arrive):
    tab = arrive("failing")
    tab.route("**/_footpath/me", lambda route: route.fulfill(status=503))
    control(tab, "my_data").click()
    says(tab, "my_data_failed")
    control(tab, "my_data_erase").click()
    for status, reason in [(429, "my_data_busy"), (403, "my_data_unknown"), (503, "my_data_retry")]:
        tab.route("**/_footpath/erase", lambda route, _, status=status: route.fulfill(status=status), times=1)
        control(tab, "my_data_erase_now").click()
        says(tab, "my_data_not_erased", reason)
    assert "/one?who=failing" in tab.evaluate("sessionStorage.footpath")
    control(tab, "my_data_erase_now").click()
    says(tab, "my_data_erased", "status_off", count=2)


def test_axe_finds_nothing_and_escape_changes_nothing(arrive):
    tab = arrive("axe", color_scheme="dark", **PHONE)
    tab.add_script_tag(path=ROOT / "node_modules/axe-core/axe.min.js")
    control(tab, "title").click()
    for opener, shown in [
        (control(tab, "my_data"), control(tab, "my_data_list", "list")),
        (control(tab, "opt_out", "switch"), control(tab, "my_data_keep")),
    ]:
        opener.click()
        expect(shown).to_be_visible()
        assert tab.evaluate("axe.run('footpath-panel')")["violations"] == []
        tab.keyboard.press("Escape")
        expect(shown).to_be_hidden()
        expect(opener).to_be_focused()
    go(tab, "/three")
    says(tab, "status_remembered")
