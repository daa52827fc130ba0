import json
import uuid

import httpx
import pytest

from tests.rigs.countries import write_database
from tests.rigs.origin import page
from tests.rigs.product import report, suggested, until

EVENTS = "/_footpath/events"
PUBLIC = [f"/p/{uuid.UUID(int=7**45)}", f"/item?id={uuid.UUID(int=5**55)}", "/sql/query/joins", "/reset/AB123456"]


@pytest.fixture(scope="module")
def running(module_start, module_origin, module_path):
    site = module_origin({"/": page("Home", *PUBLIC), **{url: page(url) for url in PUBLIC}})
    database = write_database(module_path / "countries.mmdb", {"country": {"iso_code": "SE"}})
    return module_start(
        "serve", site.url, exclude="/admin", country_header="CF-IPCountry", country_database=str(database)
    )


def stored(running, *reports):
    views = {view["view"]: view for view in running.views()}
    return [views.get(sent["view"]) for sent in reports]


def test_a_report_is_a_running_total(running):
    first = report(f"{running.url}/a/index.html?page=2&token=abc#x", link="0a-1", **{"from": f"{running.url}/?ref=me"})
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


def test_a_view_says_where_it_came_from_and_what_was_done(running):
    first = report("/a?utm_campaign=Spring+sale&utm_source=news-ann@mail.test&q=chest+pain", events=[], targets=[])
    links = ["https://u:p@other.test/x?token=1", f"{running.url}/b.html", f"{running.url}/admin/a.pdf", "/files/a.pdf"]
    late = first | {"events": ["Sign up", "", " Sign  up"], "targets": [*links, "mailto:ann@mail.test"]}
    plain = report("/a")
    running.client(headers={"Accept-Language": "nb-NO,en;q=0.5"}).post(EVENTS, json=[first, late, first, plain])
    view, other = stored(running, first, plain)
    expected = {
        "campaign": "Spring sale", "utm_source": "_masked_", "utm_medium": "", "search": "_masked_",
        "browser": "Chrome", "os": "Linux", "language": "nb", "country": None,
        "events": ["Sign up"], "targets": ["https://other.test/x", "/files/a.pdf", "mailto:"],
    }  # fmt: skip
    assert {name: view[name] for name in expected} == expected
    assert (other["campaign"], other["search"], other["events"], other["targets"]) == ("", "", None, None)


def test_only_a_trusted_server_may_name_the_country(running):
    def country(headers, **options):
        running.client(headers=headers, **options).post(EVENTS, json=[sent := report("/a")])
        return stored(running, sent)[0]["country"]

    assert country({"CF-IPCountry": "no", "X-Forwarded-For": "192.0.2.1"}) == "NO"
    assert country({"CF-IPCountry": "XX", "X-Forwarded-For": "192.0.2.1"}) == "SE"
    assert country({"CF-IPCountry": "NO"}, transport=httpx.HTTPTransport(local_address="127.0.0.2")) is None


def test_staff_and_their_pages_are_not_counted(running):
    staff, sent = running.client(), [report("/a"), report("/wp-admin/"), report("/a?preview=true"), report("/b")]
    assert "are <strong>counted" in staff.get("/_footpath/staff").text
    assert staff.post("/_footpath/staff-choice", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    for choice, reports in (("skip", sent[:1]), ("count", sent[1:])):
        page = staff.post("/_footpath/staff-choice", data={"choice": choice}, follow_redirects=True)
        assert ("not counted" in page.text) == (choice == "skip")
        assert staff.post(EVENTS, json=reports).status_code == 204
    assert [view is not None for view in stored(running, *sent)] == [False, False, False, True]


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
    assert not [secret for secret in (b"203.0.113.77", b"hunter2", b"ann@", b"Chrome/", b"X11") if secret in disk]


def test_an_id_is_kept_only_in_a_public_page(running):
    until(lambda: len(suggested(running.client(), "/")) == len(PUBLIC))
    secret = f"/p/{uuid.UUID(int=3**80)}"
    sent = [report(url, **{"from": url}) for url in (*PUBLIC, secret, "/search/divorce?first=jane&last=doe")]
    running.client().post(EVENTS, json=sent)
    pages = [*PUBLIC, "/p/_masked_", "/search/_masked_"]
    assert [(view["url"], view["source"]) for view in stored(running, *sent)] == [(url, url) for url in pages]
    assert [view["url"] for view in stored(running, *sent) if view["search"]] == ["/search/_masked_"]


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
