"""Requests and responses, through a real worker, with an origin and clients that misbehave."""

import http.client
import json

import httpx
import pytest

from tests.rigs.pages import original
from tests.rigs.product import until
from tests.rigs.raw_origin import PAGE, RESET, raw_origin


@pytest.fixture(scope="module")
def running(module_start):
    with raw_origin() as url:
        yield module_start("serve", url, roles="proxy", origin_timeout_seconds=2)


@pytest.mark.parametrize(
    "path", "/hints /old /until-closed /then-stale /trailers /both /untidy /zeros /listed /identity /hops".split()
)
def test_the_page_arrives_every_time(running, path):
    client = running.client()
    for _ in range(3):
        response = client.get(path)
        assert (response.status_code, original(response.content)) == (200, PAGE)
        assert b"data-fp" in response.content


def test_a_post_is_left_for_the_client_to_send_again(running):
    client = running.client()
    client.get("/then-stale")
    with pytest.raises(httpx.RemoteProtocolError, match="without sending a response"):
        client.post("/")


@pytest.mark.parametrize("status", [204, 304])
def test_nothing_follows_an_answer_that_has_no_body(running, status):
    client = running.client()
    assert [client.get(f"/{status}").status_code for _ in range(2)] == [status] * 2


def test_a_refusal_arrives_whole_before_the_upload_ends(running):
    with running.connect() as connection:
        connection.sendall(
            b"\r\nPOST /refuses HTTP/1.1\r\nHost: x\r\nContent-Length: 9000000\r\n\r\n" + bytes(1_000_000)
        )
        response = http.client.HTTPResponse(connection)
        response.begin()
        assert (response.status, original(response.read())) == (413, PAGE)
        connection.sendall(bytes(8_000_000))
        assert connection.recv(1) == b""


def test_a_page_that_was_cut_off_does_not_look_whole(running):
    with pytest.raises(httpx.RemoteProtocolError):
        running.client().get("/cut")


@pytest.mark.parametrize("path", ["/resets", "/resets.txt"])
@pytest.mark.parametrize("version", ["1.0", "1.1"])
def test_a_reset_in_a_body_with_no_length_does_not_look_like_its_end(running, path, version):
    with running.connect() as connection:
        connection.sendall(f"GET {path} HTTP/{version}\r\nHost: x\r\n\r\n".encode())
        response = http.client.HTTPResponse(connection)
        response.begin()
        assert response.read(7) == b"<title>"
        RESET.release()
        with pytest.raises((http.client.IncompleteRead, ConnectionResetError)):
            response.read()


def test_what_concerns_the_origins_connection_stays_behind(running):
    headers = running.client().get("/hops", headers={"Sec-Fetch-Mode": "cors"}).headers
    assert set(headers) == {"content-type", "content-length", "x-kept", "vary", "date"}
    assert headers["x-kept"] == "a b c"


@pytest.mark.parametrize("path", ["health", "tracker.js", "suggest?url=/", "prefetch?url=/", "nothing"])
def test_our_own_routes_answer_head_as_get(running, path):
    client = running.client()
    head, get = client.head(f"/_footpath/{path}"), client.get(f"/_footpath/{path}")
    assert (head.status_code, head.headers["content-length"]) == (get.status_code, get.headers["content-length"])
    assert "date" in head.headers


@pytest.mark.parametrize(
    ("path", "status"),
    [("/never", 504), ("/garbage", 502), ("/two-lengths", 502), ("/no-number", 502), ("/switches", 502)],
)
def test_an_origin_that_fails(running, path, status):
    assert running.client().get(path).status_code == status


def test_an_origin_that_is_down_gives_a_clear_502(start, origin):
    site = origin()
    site.close()
    running = start("serve", site.url, roles="proxy")
    for response in (running.client().get("/"), running.client().post("/", content=b"form")):
        assert response.status_code == 502
        assert "The site is not answering" in response.text
        assert str(site.port) not in response.text
    assert running.client().get("/_footpath/health").status_code == 200
    until(lambda: f"{site.url} failed: " in running.output)


def test_a_large_head_is_refused_before_it_ends(running):
    assert running.client().get("/", headers={"Cookie": "x" * 30_000}).status_code == 200
    assert running.client().get("/", headers={"Cookie": "x" * 70_000}).status_code == 431
    with running.connect() as connection:
        connection.sendall(b"GET / HTTP/1.1\r\nX: " + b"x" * 2_000_000)
        assert connection.recv(12) == b"HTTP/1.1 431"


@pytest.mark.parametrize(
    ("sent", "reason"),
    [
        (b"<nonsense>\r\n\r\n", "Bad HTTP request line: b'<nonsense>'"),
        (
            b"POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n",
            "Received message with both transfer-encoding and content-length headers from client, "
            "refusing to prevent request smuggling attacks. ",
        ),
    ],
)
def test_a_bad_request_is_told_why_and_nothing_of_our_software(running, sent, reason):
    with running.connect() as connection:
        connection.sendall(sent)
        response = http.client.HTTPResponse(connection)
        response.begin()
        assert (response.status, response.headers["Server"]) == (400, None)
        assert json.load(response) == {"error": f"The request was refused: {reason}"}


def test_an_answer_that_fails_validation_gets_our_page(running):
    response = running.client().get("/old-chunks")
    assert (response.status_code, "The site is not answering" in response.text) == (502, True)


def test_a_request_may_have_trailers(running):
    with running.connect() as connection:
        head = b"POST /_footpath/events HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n"
        connection.sendall(head + b"2\r\n[]\r\n0\r\nChecksum: 1\r\n\r\n")
        assert connection.recv(12) == b"HTTP/1.1 204"
