"""Origins that misbehave, or behave in ways that mitmproxy does not expect."""

import contextlib
import http.client
import socket
import socketserver
import threading

import httpx
import pytest

from tests.rigs.pages import original
from tests.rigs.product import until

PAGE = b"<title>t</title><a href=x>"
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n"
OK = HEAD + b"Content-Length: %d\r\n\r\n%b" % (len(PAGE), PAGE)
ANSWERS = {
    b"/hints": b"HTTP/1.1 103 Early Hints\r\nLink: </s.css>; rel=preload\r\n\r\n" + OK,
    b"/old": OK.replace(b"HTTP/1.1", b"HTTP/1.0"),
    b"/until-closed": HEAD + b"\r\n" + PAGE,
    b"/cut": HEAD + b"Content-Length: 999\r\n\r\n" + PAGE,
    b"/trailers": HEAD
    + b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%b\r\n0\r\nServer-Timing: a\r\n\r\n" % (len(PAGE), PAGE),
    b"/both": HEAD
    + b"Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%b\r\n0\r\n\r\n" % (len(PAGE), PAGE),
    b"/untidy": b"\r\n"
    + OK.replace(b"\r\n", b"\r\nPragma : x\r\nCache Control: x\r\nno colon\r\nContent-Length: 26\r\n", 1),
    b"/304": b"HTTP/1.1 304 Not Modified\r\nTransfer-Encoding: chunked\r\n\r\n",
    b"/204": b"HTTP/1.1 204 No Content\r\nTransfer-Encoding: chunked\r\n\r\n",
    b"/refuses": OK.replace(b"200 OK", b"413 Too Large"),
    b"/two-lengths": HEAD + b"Content-Length: 1\r\nContent-Length: 2\r\n\r\nab",
    b"/garbage": b"nonsense\r\n\r\n",
}


class Raw(socketserver.StreamRequestHandler):
    def handle(self):
        with contextlib.suppress(ConnectionError, IndexError):
            path = self.read_path()
            if path == b"/never":
                self.rfile.read()
            self.wfile.write(ANSWERS.get(path, OK))
            if path == b"/then-stale":
                self.read_path()
            if path == b"/refuses":
                self.connection.shutdown(socket.SHUT_WR)
                self.rfile.read()

    def read_path(self):
        path = self.rfile.readline().split()[1]
        while self.rfile.readline().strip():
            pass
        return path


@pytest.fixture(scope="module")
def running(module_start):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Raw) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_address[1]}"
        yield module_start("serve", url, roles="proxy", origin_timeout_seconds=2)
        server.shutdown()


@pytest.mark.parametrize("path", ["/hints", "/old", "/until-closed", "/then-stale", "/trailers", "/both", "/untidy"])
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
    with socket.create_connection(("127.0.0.1", int(running.url.rpartition(":")[2])), timeout=20) as connection:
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


@pytest.mark.parametrize(("path", "status"), [("/never", 504), ("/garbage", 502), ("/two-lengths", 502)])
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
