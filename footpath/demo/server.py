"""Serves the sample site on loopback, as the origin that the demo stands in front of."""

import hashlib
import secrets
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs

from footpath.demo import artwork, site
from footpath.demo.content import HANDBOOK, LOGIN, LOGOUT, SamplePage, pages

PASSWORD = "demo"  # the login page says so
MAX_FORM_BYTES = 4096

_HTML = "text/html; charset=utf-8"
_COOKIE = "skerryhaven_staff"
_COOKIE_SCOPE = "Path=/staff/; HttpOnly; SameSite=Lax"


@contextmanager
def serving() -> Iterator[str]:
    """Serve the site on a free port, and yield its URL, with no final slash."""
    with _Server() as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.05,), name="sample site", daemon=True)
        thread.start()
        try:
            yield server.url
        finally:
            server.shutdown()
            thread.join()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128  # a page of cards asks for many pictures at once

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.staff_cookie = f"{_COOKIE}={secrets.token_hex(16)}"
        self.assets = {
            "/style.css": ("text/css; charset=utf-8", site.stylesheet()),
            "/robots.txt": ("text/plain", f"User-agent: *\nAllow: /\nSitemap: {self.url}/sitemap.xml\n".encode()),
            "/sitemap.xml": ("application/xml", site.sitemap(self.url)),
        } | {
            page.picture: ("image/svg+xml", artwork.draw(page.art, page.path).encode())
            for page in (*pages().values(), site.NOT_FOUND)
        }

    def handle_error(self, request: Any, client_address: Any) -> None:
        # A client that hangs up is no fault, and should not fill the terminal.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        page = pages().get(path)
        if path in self.server.assets:
            self._send_public(*self.server.assets[path])
        elif path + "/" in pages():
            self._redirect(path + "/", HTTPStatus.MOVED_PERMANENTLY)
        elif page is None:
            self._send_private(site.NOT_FOUND, HTTPStatus.NOT_FOUND)
        elif page.access == "staff" and not self._is_staff():
            self._redirect(LOGIN, HTTPStatus.FOUND)
        elif path == LOGOUT:
            self._send_private(page, cookie=f"{_COOKIE}=; Max-Age=0")
        elif page.access == "staff" or path == LOGIN:
            self._send_private(page)
        else:
            self._send_public(_HTML, site.render(page, datetime.now().astimezone()))

    def do_HEAD(self) -> None:
        self.do_GET()

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if self.path != LOGIN or not length.isdecimal() or int(length) > MAX_FORM_BYTES:
            self.send_error(HTTPStatus.BAD_REQUEST, "Only the login form can be posted")
        elif parse_qs(self.rfile.read(int(length)).decode("latin-1")).get("password") == [PASSWORD]:
            self._redirect(HANDBOOK, HTTPStatus.SEE_OTHER, cookie=self.server.staff_cookie)
        else:
            self._send_private(pages()[LOGIN], HTTPStatus.FORBIDDEN, error="That is not the password. Try again.")

    def log_message(self, *_: object) -> None:
        """The terminal belongs to Footpath."""

    def _is_staff(self) -> bool:
        cookies = ";".join(self.headers.get_all("Cookie", [])).split(";")
        return self.server.staff_cookie in map(str.strip, cookies)

    def _send_public(self, kind: str, body: bytes) -> None:
        etag = f'"{hashlib.sha256(body).hexdigest()[:16]}"'
        headers = {"ETag": etag, "Cache-Control": "public, max-age=300"}
        if etag in self.headers.get("If-None-Match", ""):
            self._send(HTTPStatus.NOT_MODIFIED, headers)
        else:
            self._send(HTTPStatus.OK, headers | {"Content-Type": kind}, body)

    def _send_private(
        self, page: SamplePage, status: HTTPStatus = HTTPStatus.OK, cookie: str | None = None, error: str | None = None
    ) -> None:
        body = site.render(page, datetime.now().astimezone(), error)
        self._send(status, {"Content-Type": _HTML, "Cache-Control": "private, no-store"}, body, cookie)

    def _redirect(self, path: str, status: HTTPStatus, cookie: str | None = None) -> None:
        self._send(status, {"Location": path, "Cache-Control": "no-store"}, cookie=cookie)

    def _send(self, status: HTTPStatus, headers: dict[str, str], body: bytes = b"", cookie: str | None = None) -> None:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        if cookie:
            self.send_header("Set-Cookie", f"{cookie}; {_COOKIE_SCOPE}")
        if status != HTTPStatus.NOT_MODIFIED:
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)
