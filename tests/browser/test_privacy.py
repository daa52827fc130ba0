import json

import pytest
from playwright.sync_api import expect

from recommender.sections import LABELS
from tests.browser.steps import PHONE, axe_finds, crawled, go, privacy_link, reported, views
from tests.rigs.origin import Answer, page
from tests.rigs.product import until


@pytest.fixture(scope="module")
def running(module_origin, module_start):
    paths = ["/", "/one", "/two", "/three"]
    routes = {path: page(f"Page {path}", *paths) for path in paths}
    site = module_origin({**routes, "/favicon.ico": Answer(status=204)})
    return crawled(module_start("serve", site.url, identify="always", keep_parameters=["who"]), *paths)


@pytest.fixture
def arrive(running, visitor):
    """A remembered visitor who has seen two pages, each with `?who=NAME`, and is now on the privacy page."""

    def arrived(name, **options):
        tab = visitor(running, reduced_motion="reduce", **options)
        for path in ("/one", "/two"):
            go(tab, f"{path}?who={name}")
            views(running, f"{path}?who={name}", 1)
        tab.goto("/_footpath/privacy")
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
    control(tab, "my_data_erase_now").click()
    says(tab, "my_data_erased", "status_off", count=2)
    expect(control(tab, "opt_out", "switch")).to_be_checked()
    expect(control(tab, "opt_out", "switch")).to_be_focused()
    expect(control(tab, "my_data")).to_be_hidden()
    assert "who=" not in tab.evaluate("JSON.stringify([sessionStorage, localStorage])")
    go(tab, "/three")
    assert (len(stored(running, "own")), len(stored(running, "other"))) == (0, 2)
    assert tab.problems == []


@pytest.mark.parametrize(
    ("switch", "answer", "said", "left"),
    [
        ("opt_out", "my_data_keep", ["status_off"], 2),
        ("remember", "my_data_erase_now", ["my_data_erased", "status_anonymous"], 0),
    ],
)
def test_dropping_the_cookie_offers_erasing_in_one_more_click(running, arrive, switch, answer, said, left):
    tab = arrive(switch)
    control(tab, switch, "switch").click()
    control(tab, answer).click()
    says(tab, *said, count=2)
    expect(control(tab, switch, "switch")).to_be_focused()
    expect(control(tab, "remember", "switch")).not_to_be_checked()
    assert len(stored(running, switch)) == left


def test_an_opt_out_holds_without_an_answer(running, arrive):
    tab = arrive("leaving")
    control(tab, "opt_out", "switch").click()
    expect(control(tab, "my_data_keep")).to_be_visible()
    tab.goto("/three")
    until(lambda: tab.context.cookies()[0]["value"] == "off")
    assert len(stored(running, "leaving")) == 2


def test_each_choice_shows_in_every_tab_and_has_a_way_back(running, visitor):
    tab = visitor(running)
    tab.context.request.post("/_footpath/consent", data={"choice": "anonymous"})
    tab.goto("/two")
    privacy_link(tab).click()
    other = tab.context.new_page()
    other.goto("/_footpath/privacy")
    says(other, "status_anonymous")
    for switch, state in [("remember", "remembered"), ("opt_out", "off"), ("opt_out", "anonymous")]:
        control(tab, switch, "switch").click()
        for each in (tab, other):
            says(each, f"status_{state}")
            checked = [control(each, name, "switch").is_checked() for name in ("remember", "opt_out")]
            assert checked == [state == "remembered", state == "off"]
    tab.route("**/_footpath/consent", lambda route: route.fulfill(status=503))
    control(tab, "remember", "switch").click()
    says(tab, "status_failed")
    control(tab, "privacy_back", "link").click()
    expect(tab).to_have_url("/two")


@pytest.mark.parametrize("where", ["banner", "tab"])
def test_nothing_done_while_opted_out_is_stored_after_opting_in(running, visitor, where):
    tab, url = visitor(running), f"/one?who={where}"
    tab.context.request.post("/_footpath/consent", data={"choice": "off"})
    tab.clock.install()
    go(tab, url)
    tab.clock.run_for(25_000)
    tab.dispatch_event("h1", "copy")
    with reported(tab):
        if where == "banner":
            tab.evaluate("footpath.consent(true)")
        else:
            other = tab.context.new_page()
            other.goto("/_footpath/privacy")
            control(other, "opt_out", "switch").click()
    tab.clock.run_for(2000)
    go(tab, "/three")
    [view] = views(running, url, lambda found: found[0]["active_ms"])
    assert view["copies"] == 0
    assert view["active_ms"] < 25_000


def test_under_global_privacy_control_the_data_from_before_can_still_be_erased(running, arrive):
    tab = arrive("gpc")
    tab.set_extra_http_headers({"Sec-GPC": "1"})
    tab.reload()
    says(tab, "status_privacy_control")
    expect(control(tab, "remember", "switch")).to_be_disabled()
    for name in ("my_data", "my_data_erase", "my_data_erase_now"):
        control(tab, name).click()
    says(tab, "my_data_erased", "status_off", count=2)
    assert stored(running, "gpc") == []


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
    for opener, shown in [
        (control(tab, "my_data"), control(tab, "my_data_list", "list")),
        (control(tab, "opt_out", "switch"), control(tab, "my_data_keep")),
    ]:
        opener.click()
        expect(shown).to_be_visible()
        assert axe_finds(tab, "html") == []
        tab.keyboard.press("Escape")
        expect(shown).to_be_hidden()
        expect(opener).to_be_focused()
    tab.reload()
    says(tab, "status_remembered")
