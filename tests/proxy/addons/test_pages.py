"""Pages through the real proxy."""

import gzip
import socket
import threading

import brotli
import pytest

from proxy.rewriting.codings import zstd
from tests.rigs.origin import Answer, page
from tests.rigs.pages import original
from tests.rigs.product import until

PAGE = page("Home", "/a", "/b").encode()
NAVIGATION = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
DATE = "Mon, 01 Jan 2024 00:00:00 GMT"


@pytest.fixture(scope="module")
def site(module_origin):
    return module_origin({"/": PAGE, "/a": page("A", "/"), "/b": page("B", "/"), "/admin/users": PAGE})


@pytest.fixture(scope="module")
def running(module_start, site):
    return module_start("serve", site.url, exclude="/admin")


@pytest.fixture
def get(site, running):
    def ask(answer, method="GET", **headers):
        site.routes["/asked"] = answer
        with running.client() as client:
            return client.request(method, "/asked", headers={k.replace("_", "-"): v for k, v in headers.items()})

    return ask


def test_everyone_gets_the_same_page_with_suggestions_and_no_cookie(running):
    first = until(lambda: (got := running.client(1).get("/")).text.count("<li>") == 2 and got)
    assert original(first.content) == PAGE
    assert first.text.count("data-fp=") == 2
    assert "set-cookie" not in first.headers
    assert running.client(2, cookies={"footpath": "1" * 32}).get("/").content == first.content


@pytest.mark.parametrize(
    ("coding", "compress"), [("gzip", gzip.compress), ("br", brotli.compress), ("zstd", zstd.compress)]
)
def test_compressed_pages(get, site, coding, compress):
    with_tracker = get(Answer(compress(PAGE), headers={"Content-Encoding": coding}), Accept_Encoding=f"dcb, {coding}")
    assert [asked for asked in site.asked if asked.path == "/asked"][-1].headers["Accept-Encoding"] == coding
    assert with_tracker.headers["content-encoding"] == coding
    # httpx reads the other two itself.
    body = zstd.decompress(with_tracker.content) if coding == "zstd" else with_tracker.content
    assert b"<script data-footpath" in body
    assert original(body) == PAGE


@pytest.mark.parametrize(
    ("status", "answer_headers", "asked_with"),
    [
        (200, {"Content-Type": "application/xhtml+xml"}, {}),
        (200, {"Content-Type": "text/plain"}, {}),
        (200, {"Content-Disposition": "attachment; filename=a.html"}, {}),
        (200, {"Cache-Control": "public, no-transform"}, {}),
        (200, {"Content-Encoding": "compress"}, {}),
        (206, {"Content-Range": f"bytes 0-{len(PAGE) - 1}/999"}, {}),
        (200, {}, {"Sec-Fetch-Mode": "cors", "Sec-Fetch-Dest": "empty"}),
        (200, {}, {"HX-Request": "true"}),
        (200, {}, {"Sec-Fetch-Mode": "same-origin", "Sec-Fetch-Dest": "empty", "Accept": "text/html"}),
        (200, {}, {"Accept": "*/*", "Accept-Language": "en"}),
        (200, {}, {"Accept": "text/html, application/xhtml+xml", "Referer": "http://site.test/"}),
    ],
)
def test_what_passes_untouched(get, status, answer_headers, asked_with):
    response = get(Answer(PAGE, status, {"ETag": '"1"', **answer_headers}), **asked_with)
    assert (response.content, response.headers["etag"]) == (PAGE, '"1"')
    assert response.headers["content-length"] == str(len(PAGE))


def test_excluded_pages_pass_untouched(running):
    assert running.client().get("/admin/users").content == PAGE
    assert running.client().get("/%61dmin/users").text == page("Not found")


def test_caches_keep_navigations_and_fetches_apart(get):
    answer = Answer(PAGE, headers={"Vary": "Cookie"})
    for mode in ("navigate", "cors"):
        assert get(answer, Sec_Fetch_Mode=mode).headers["vary"] == "Cookie, Sec-Fetch-Mode"
    assert get(answer).headers["vary"] == "Cookie, Sec-Fetch-Mode, Accept"


@pytest.mark.parametrize(
    "headers",
    [
        {"Accept": NAVIGATION},
        {"Accept": NAVIGATION, "Sec-Fetch-Mode": "same-origin", "Sec-Fetch-Dest": "empty"},
        {"Sec-Fetch-Mode": "no-cors", "Sec-Purpose": "prefetch"},
        {"User-Agent": "Lynx/2.9", "Accept": "text/html, text/plain"},
    ],
)
def test_navigations_that_do_not_say_so(get, headers):
    assert "tracker.js" in get(PAGE, Accept_Language="en", **headers).text


def unchanged(body=PAGE, **headers):
    """A file with these headers, whose origin answers 304 to any condition."""

    def answer(asked):
        known = "If-None-Match" in asked.headers or "If-Modified-Since" in asked.headers
        given = {name.replace("_", "-"): value for name, value in headers.items()}
        return Answer(b"" if known else body, 304 if known else 200, given)

    return answer


@pytest.mark.parametrize("held", [{"If-None-Match": '"1"'}, {"If-Modified-Since": DATE}])
def test_a_copy_with_no_tracker_is_not_confirmed_to_a_browser(get, held):
    answer = unchanged(ETag='"1"', Last_Modified=DATE)
    assert "tracker.js" in get(answer, **held).text
    assert get(answer, Sec_Fetch_Mode="cors", **held).status_code == 304
    assert get(answer, User_Agent="Feed reader", **held).status_code == 304


@pytest.mark.parametrize("held", [{"If-None-Match": '"0", W/"1"'}, {"If-Modified-Since": DATE}])
@pytest.mark.parametrize("size", [0, 10, 5_000_000])
def test_a_file_that_is_not_a_page_is_still_confirmed(site, running, held, size):
    site.routes["/file"] = unchanged(bytes(size), ETag='"1"', Last_Modified=DATE, Content_Type="application/pdf")
    with running.client() as client:
        assert [client.get("/file", headers=held).status_code for _ in range(2)] == [304, 304]
        assert len(client.get("/file", headers={"If-None-Match": '"2"'}).content) == size


def test_a_page_with_only_a_date_is_confirmed_to_visitors_and_not_to_scripts(get):
    answer = unchanged(Last_Modified=DATE)
    held = {"If-None-Match": get(answer).headers["etag"], "If-Modified-Since": DATE}
    again = get(answer, **held)
    assert (again.status_code, again.headers["etag"]) == (304, held["If-None-Match"])
    assert get(answer, Sec_Fetch_Mode="cors", **held).content == PAGE


@pytest.mark.parametrize("first", ["script-src 'nonce-old'", "script-src 'none'"])
def test_a_copy_made_for_another_policy_is_not_confirmed(get, first):
    etag = get(unchanged(ETag='"1"', Content_Security_Policy=first)).headers["etag"]
    again = get(unchanged(ETag='"1"', Content_Security_Policy="script-src 'nonce-new'"), If_None_Match=etag)
    assert 'nonce="new"' in again.text


def test_a_304_that_first_brings_a_nonce_ends_the_copys_life(get):
    etag = get(unchanged(ETag='"1"')).headers["etag"]
    again = get(unchanged(ETag='"1"', Content_Security_Policy="script-src 'nonce-new'"), If_None_Match=etag)
    assert (again.status_code, again.headers["cache-control"]) == (304, "no-store")


def test_rerouting_does_not_name_the_origin(get, site):
    text = get(page("Scripted", head="<script></script>")).text
    assert "reroute.js" in text
    assert site.url.removeprefix("http://") not in text


@pytest.mark.parametrize("etag", ['"v1"', 'W/"v1"'])
def test_revalidation(get, etag):
    def answer(asked):
        fresh = asked.headers["If-None-Match"] == etag
        return Answer(b"" if fresh else PAGE, 304 if fresh else 200, {"ETag": etag, "Accept-Ranges": "bytes"})

    first = get(answer)
    assert first.headers["etag"].startswith("W/")
    assert first.headers["etag"] != etag
    assert "accept-ranges" not in first.headers
    again = get(answer, If_None_Match=first.headers["etag"])
    assert (again.status_code, again.headers["etag"]) == (304, first.headers["etag"])


def test_head_and_empty_answers(get):
    assert get(PAGE, "HEAD").content == b""
    assert get(b"").content == b""


def test_an_error_page_tells_the_tracker_its_status(get):
    assert 'data-status="404"' in get(Answer(PAGE, 404)).text


def test_a_blocking_policy_is_kept_and_explained(get, running):
    response = get(Answer(PAGE, headers={"Content-Security-Policy": "script-src 'none'"}))
    assert response.headers["content-security-policy"] == "script-src 'none'"
    assert "<script" not in response.text
    assert "/asked is not tracked, because its Content-Security-Policy" in running.output


def test_the_start_of_a_page_arrives_before_its_end_is_made(site, running):
    seen = threading.Event()

    def slowly():
        yield b"<title>t</title><p>start"
        yield b"end" if seen.wait(20) else b"timed out"

    site.routes["/slow"] = lambda _: Answer(slowly())
    with running.client().stream("GET", "/slow") as response:
        chunks = response.iter_bytes()
        assert next(chunks).endswith(b"start")
        seen.set()
        assert b"".join(chunks).startswith(b"end")


def test_an_http_1_0_client_gets_no_chunks(running):
    with socket.create_connection(("127.0.0.1", int(running.url.rpartition(":")[2]))) as connection:
        connection.sendall(b"GET / HTTP/1.0\r\nConnection: keep-alive\r\n\r\n")
        head, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
    assert b"chunked" not in head
    assert original(body) == PAGE
