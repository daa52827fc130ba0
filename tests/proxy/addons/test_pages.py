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
