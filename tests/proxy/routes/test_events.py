import json
import uuid

import pytest

from tests.rigs.origin import page
from tests.rigs.product import report, suggested, until

EVENTS = "/_footpath/events"
PUBLIC = [f"/p/{uuid.UUID(int=7**45)}", f"/item?id={uuid.UUID(int=5**55)}"]


@pytest.fixture(scope="module")
def running(module_start, module_origin):
    return module_start(
        "serve", module_origin({"/": page("Home", *PUBLIC), **{url: page(url) for url in PUBLIC}}).url, exclude="/admin"
    )


def stored(running, *reports):
    views = {view["view"]: view for view in running.views()}
    return [views.get(sent["view"]) for sent in reports]


def test_a_report_is_a_running_total(running):
    first = report(f"{running.url}/a/index.html?page=2&token=abc#x", link="0a-1", **{"from": f"{running.url}/?q=me"})
    late = first | {"active_ms": 1200.4, "scrolls": 3, "copies": 1, "clicks": ["ff-0"]}
    client = running.client()
    for sent in (first, late, first | {"active_ms": 5}):
        response = client.post(EVENTS, json=[sent])
        assert (response.status_code, response.headers["cache-control"]) == (204, "private, no-store")
        assert "set-cookie" not in response.headers
    before = running.views()
    running.client(7).post(EVENTS, json=[late, first])
    assert running.views() == before
    (view,) = stored(running, first)
    assert (view["url"], view["source"], view["link"], view["clicks"]) == ("/a/?page=2", "/", "0a-1", ["ff-0"])
    assert (view["active_ms"], view["scrolls"], view["copies"], view["depth"]) == (1200, 3, 1, None)


def test_bad_reports_are_refused_whole(running):
    good, client = report("/a"), running.client()
    bodies = [b"", b"{", b"\xff", b"{}", b"[" * 60_000, b'[{"view": "\xff"}]', json.dumps([good] * 101)]
    faults = [
        {"view": "short"},
        {"view": good["view"] + "\n"},
        {"url": 5},
        {"url": "https://other.test/"},
        {"url": "//other.test/"},
        {"url": "javascript:alert(1)"},
        {"active_ms": -1},
        {"scrolls": "many"},
    ]
    for body in [*bodies, *(json.dumps([good, report("/b") | fault]) for fault in faults)]:
        assert client.post(EVENTS, content=body).status_code == 400, body[:200]
    for headers in ({"Origin": "https://other.test"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
        assert client.post(EVENTS, json=[good], headers=headers).status_code == 403
    huge = json.dumps([good | {"pad": "x" * 5_000_000}]).encode()
    assert client.post(EVENTS, content=huge).status_code == 413
    assert client.post(EVENTS, content=iter([huge])).status_code == 413
    assert client.get(EVENTS).status_code == 405
    assert stored(running, good) == [None]


def test_who_and_what_is_not_stored(running):
    cases = [
        (running.client(headers={"Sec-GPC": "1"}), report("/a")),
        (running.client(cookies={"footpath": "off"}), report("/a")),
        (running.client(headers={"User-Agent": "Mozilla/5.0 (compatible; Googlebot/2.1)"}), report("/a")),
        (running.client(), report("/admin/users")),
    ]
    for client, sent in cases:
        assert client.post(EVENTS, json=[sent]).status_code == 204
    assert stored(running, *(sent for _, sent in cases)) == [None] * 4


def test_neither_addresses_nor_secrets_reach_the_disk(running):
    sent = report("/u/ann@mail.test?token=hunter2", **{"from": "https://search.test/?q=hunter2"})
    running.client(headers={"X-Forwarded-For": "203.0.113.77"}).post(EVENTS, json=[sent])
    assert stored(running, sent)[0]["referrer"] == "search.test"
    disk = b"".join(path.read_bytes() for path in running.data.rglob("*") if path.is_file())
    assert bytes.fromhex(sent["view"]) in disk
    assert not [secret for secret in (b"203.0.113.77", b"hunter2", b"ann@", b"Chrome") if secret in disk]


def test_an_id_is_kept_only_in_a_public_page(running):
    until(lambda: len(suggested(running.client(), "/")) == len(PUBLIC))
    secret = f"/p/{uuid.UUID(int=3**80)}"
    sent = [report(url, **{"from": url}) for url in (*PUBLIC, secret, "/search/divorce?first=jane&last=doe")]
    running.client().post(EVENTS, json=sent)
    pages = [*PUBLIC, "/p/_masked_", "/search/_masked_"]
    assert [(view["url"], view["source"]) for view in stored(running, *sent)] == [(url, url) for url in pages]


def test_remembering_and_forgetting(running):
    client, sent = running.client(11), [report("/a") for _ in range(4)]
    client.post(EVENTS, json=sent[:2])
    cookie = client.post("/_footpath/consent", json={"choice": "remember"}).headers["set-cookie"]
    assert "Path=/_footpath/" in cookie
    assert "HttpOnly" in cookie
    client.post(EVENTS, json=sent[1:2])
    running.client(12, cookies=client.cookies).post(EVENTS, json=sent[2:3])
    client.post("/_footpath/consent", json={"choice": "anonymous"})
    client.post(EVENTS, json=sent[3:])
    before, during, elsewhere, after = (view["visitor"] for view in stored(running, *sent))
    assert before == after != during == elsewhere
    assert during not in cookie


def test_one_address_cannot_flood(running):
    def post(address):
        flood = [{"view": uuid.uuid4().hex, "url": "/admin"} for _ in range(100)]
        return running.client(headers={"X-Forwarded-For": address}).post(EVENTS, json=flood).status_code

    # Thirteen, because a new minute may begin among them.
    assert 429 in [post(f"2001:db8::{n}") for n in range(13)]
    assert post("2001:db8:1::1") == 204
