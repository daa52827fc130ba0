from datetime import UTC, datetime, timedelta

import httpx
import pytest

from footpath.storage import chosen_site, open_store
from proxy.tracking.identity import Identity
from recommender.settings import Settings
from recommender.store.subscriptions import token_of
from tests.rigs.origin import Answer, page
from tests.rigs.product import suggested, until, walk

DAY = datetime.now(UTC).date() + timedelta(10)
WHEN = f"<p>Join us on {DAY:%d/%m/%Y} at 19:00.</p>"


@pytest.fixture(scope="module")
def site(module_origin):
    return module_origin(
        {
            "/": page("Home", "/quiz", "/members"),
            "/quiz": page("Quiz", body=WHEN),
            "/members": lambda asked: (
                page("Dinner", body=WHEN) if asked.headers["Cookie"] == "member=1" else Answer("No", 403)
            ),
        }
    )


def calendar(client):
    return client.get("/_footpath/calendar").raise_for_status().json()


def app(running, path):
    """As a calendar app asks: with no cookie and none of a browser's headers."""
    return httpx.get(running.url + path, trust_env=False)


def test_an_event_downloads_and_a_remembered_visitor_can_subscribe(start, site):
    running = start("serve", site.url, locale="en-GB")
    client = running.client()
    assert until(lambda: suggested(client, "/", "calendar")) == ["/quiz"]
    [event] = calendar(client)["events"]
    assert calendar(client)["subscription"] is None
    download = app(running, f"/_footpath/event.ics?id={event['id']}")
    assert download.headers["content-disposition"] == 'attachment; filename="quiz.ics"'
    assert f"DTSTART:{DAY:%Y%m%d}T190000\r\n" in download.text
    assert app(running, "/_footpath/event.ics?id=none").status_code == 404

    client.post("/_footpath/consent", json={"choice": "remember"})
    walk(client, "/quiz")
    address = until(lambda: calendar(client)["subscription"])
    cookie = client.cookies["footpath"]
    visitor = Identity("remembered", cookie).visitor
    assert not any(secret in address for secret in (cookie, f"{visitor:016x}", str(visitor)))
    feed = app(running, address)
    assert (feed.headers["cache-control"], "set-cookie" in feed.headers) == ("private, no-store", False)
    assert f"UID:{event['id']}@" in feed.text

    with open_store(Settings(data=str(running.data))) as store:
        without_data = token_of(chosen_site(store, None), visitor ^ 1)
    altered = address[:-1] + ("1" if address.endswith("0") else "0")
    for wrong in (altered, address[:-2], "/_footpath/calendar.ics", f"/_footpath/calendar.ics?key={without_data}"):
        assert app(running, wrong).status_code == 404

    running.stop()
    observing = start("serve", site.url, locale="en-GB", panel="off")
    assert app(observing, address).status_code == 404
    assert calendar(observing.client())["events"] == []


def test_behind_a_login_only_members_get_the_members_events(start, site):
    running = start("serve", site.url, locale="en-GB", crawl_headers={"Cookie": "member=1"})
    member = running.client(headers={"Cookie": "member=1"})
    events = until(lambda: len(found := calendar(member)["events"]) == 2 and found)
    assert member.get(f"/_footpath/event.ics?id={events[0]['id']}").status_code == 200
    assert app(running, f"/_footpath/event.ics?id={events[0]['id']}").status_code == 404
    assert [event["url"] for event in calendar(running.client())["events"]] == ["/quiz"]
