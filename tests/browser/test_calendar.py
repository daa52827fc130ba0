import json
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from playwright.sync_api import expect

from recommender.sections import LABELS
from recommender.translations import translated
from tests.browser.steps import PHONE, axe_finds, crawled, go, suggestions
from tests.rigs.origin import Answer, page
from tests.rigs.product import suggested, until

MONTH = (datetime.now(UTC).date().replace(day=1) + timedelta(32)).replace(day=1)
MARKUP = "<img src=x onerror=alert(1)> $& more"
EVENTS = {
    "/quiz": (MARKUP, f"{MONTH.replace(day=10)}T19:00"),
    "/talk": ("Talk", f"{MONTH.replace(day=17)}T23:30Z"),
    "/walk": ("Walk", f"{(MONTH + timedelta(32)).replace(day=3)}"),
}


@pytest.fixture(scope="module")
def running(module_origin, module_start):
    def announcing(name, start):
        data = json.dumps({"@type": "Event", "name": name, "startDate": start}).replace("<", "\\u003c")
        return page("An event", "/", head=f'<script type="application/ld+json">{data}</script>')

    routes = {path: announcing(*event) for path, event in EVENTS.items()}
    routes |= {"/": page("Home", *EVENTS, "/de"), "/de": page("Start", "/").replace('"en"', '"de"')}
    site = module_origin({**routes, "/favicon.ico": Answer(status=204)})
    started = module_start("serve", site.url, identify="always")
    until(lambda: suggested(started.client(), "/", "calendar") == list(EVENTS))
    return crawled(started, "/de")


def opened(tab, path="/"):
    go(tab, path)
    tab.locator("#tab-calendar").click()
    expect(tab.get_by_role("grid")).to_be_visible()
    return suggestions(tab, "calendar").locator(".title")


def test_the_keyboard_moves_through_days_and_months_and_the_list_follows(running, visitor):
    tab = visitor(running, timezone_id="Europe/Berlin", locale="en-GB")
    titles = opened(tab)
    expect(titles).to_have_text([MARKUP, "Talk"])
    expect(tab.locator("td.busy")).to_have_text(["10", "18"])
    expect(suggestions(tab, "calendar").first).to_contain_text("19:00")
    assert tab.locator(".agenda").inner_text().count(LABELS["reason_coming_up"]) == 1
    tab.get_by_role("button", name=LABELS["calendar_next"]).focus()
    for key in ("Tab", "ArrowDown", "ArrowRight", "Enter"):
        tab.keyboard.press(key)
    expect(titles).to_have_text(["Talk"])
    tab.keyboard.press("PageDown")
    expect(titles).to_have_text(["Walk"])
    tab.keyboard.press("PageDown")
    expect(tab.locator("td:focus")).to_have_text("18")
    tab.get_by_role("button", name=LABELS["calendar_previous"]).click()
    expect(titles).to_have_text([MARKUP, "Talk"])
    assert tab.problems == []


def test_it_opens_at_the_month_of_the_pages_own_event(running, visitor):
    expect(opened(visitor(running), "/walk?utm_source=mail")).to_have_text(["Walk"])


def test_back_finds_the_month_and_the_day_that_were_left_until_tracking_is_off(running, visitor):
    tab = visitor(running)
    titles = opened(tab)
    tab.get_by_role("button", name=LABELS["calendar_next"]).click()
    tab.locator("td.busy").click()
    titles.click()
    tab.wait_for_url("/walk")
    tab.get_by_role("button", name=LABELS["calendar_previous"]).click()
    tab.go_back()
    expect(titles).to_have_text(["Walk"])
    expect(tab.locator("td[aria-selected=true]")).to_have_text("3")
    tab.evaluate("footpath.consent(false)")
    assert tab.evaluate("Object.keys(sessionStorage)") == []


def test_the_list_is_in_order_of_time_whatever_is_highlighted_or_the_zone(running, visitor):
    def changed(route):
        answer, day = route.fetch().json(), MONTH.replace(day=10)
        starts = [f"{day}T09:00:00-08:00", f"{day}T12:00:00+00:00", f"{MONTH.replace(day=20)}"]
        for event, start in zip(answer["events"], starts, strict=True):
            event |= {"start": start, "highlighted": event["title"] == "Walk"}
        route.fulfill(json=answer)

    tab = visitor(running, timezone_id="UTC")
    tab.route("**/_footpath/calendar?*", changed)
    assert opened(tab).all_text_contents() == ["Talk", MARKUP, "Walk"]


def test_an_event_downloads_and_the_subscription_works_without_the_browser(running, visitor):
    tab = visitor(running)
    go(tab, "/")
    until(lambda: tab.request.get("/_footpath/calendar").json()["subscription"])
    opened(tab, "/de")
    expect(tab.get_by_role("columnheader")).to_have_text(list("MDMDFSS"))
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Zum Kalender hinzufügen: Talk").click()
    assert download.value.suggested_filename == "talk.ics"
    assert f"DTSTART:{MONTH:%Y%m}17T233000Z" in download.value.path().read_text()
    tab.get_by_text(translated("de")["calendar_subscribe"]).click()
    address = tab.get_by_label(translated("de")["calendar_address"]).input_value()
    assert httpx.get(address, trust_env=False).text.count("BEGIN:VEVENT") == len(EVENTS)


@pytest.mark.parametrize("options", [{}, {"color_scheme": "dark", **PHONE}], ids=["wide light", "narrow dark"])
def test_axe_finds_nothing(running, visitor, options):
    tab = visitor(running, reduced_motion="reduce", **options)
    opened(tab)
    tab.locator("td.busy").first.click()
    assert axe_finds(tab) == []
