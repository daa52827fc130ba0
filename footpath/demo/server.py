"""Serves the sample site on loopback, as the origin that the demo stands in front of."""

import hashlib
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from importlib.resources import files
from urllib.parse import parse_qs

import uvicorn
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route, Router

from footpath.demo import artwork, site
from footpath.demo.content import FEE_TABLE, HANDBOOK, LOGIN, LOGOUT, SamplePage, pages

PASSWORD = "demo"  # the login page says so
MAX_FORM_BYTES = 4096
_COOKIE, _STAFF = "skerryhaven_staff", secrets.token_hex(16)
_PRIVATE = {"Cache-Control": "private, no-store"}


@contextmanager
def serving() -> Iterator[str]:
    """Serve the site on a free port, and yield its URL, with no final slash."""
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    assets = {
        "/style.css": ("text/css", (files(__package__) / "templates" / "style.css").read_bytes()),
        "/robots.txt": ("text/plain", f"User-agent: *\nAllow: /\nSitemap: {url}/sitemap.xml\n".encode()),
        FEE_TABLE: ("text/csv", b"Course,Home,International\nBSc,9500,24800\nMSc,12200,26400\nPhD,5000,23100\n"),
        "/sitemap.xml": ("application/xml", site.sitemap(url)),
    }
    for page in (*pages().values(), site.NOT_FOUND):
        assets[page.picture] = "image/svg+xml", artwork.draw(page.art, page.path).encode()

    async def get(request: Request) -> Response:
        return _public(request, *assets[request.url.path]) if request.url.path in assets else _page(request)

    app = Router([Route(LOGIN, _log_in, methods=["POST"]), Route("/{path:path}", get)])
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none", timeout_keep_alive=600))
    thread = threading.Thread(target=server.run, args=([listener],), name="sample site", daemon=True)
    thread.start()
    try:
        yield url
    finally:
        server.should_exit = server.force_exit = True
        thread.join()


def _page(request: Request) -> Response:
    path = request.url.path
    if path + "/" in pages():
        return RedirectResponse(path + "/", 301, _PRIVATE)
    if (page := pages().get(path)) is None:
        return _private(site.NOT_FOUND, 404)
    if page.access == "staff" and request.cookies.get(_COOKIE) != _STAFF:
        return RedirectResponse(LOGIN, 302, _PRIVATE)
    if page.access != "staff" and path not in (LOGIN, LOGOUT):
        return _public(request, "text/html", site.render(page, datetime.now().astimezone()))
    response = _private(page)
    if path == LOGOUT:
        response.delete_cookie(_COOKIE, "/staff/")
    return response


async def _log_in(request: Request) -> Response:
    if int(request.headers.get("content-length", MAX_FORM_BYTES + 1)) > MAX_FORM_BYTES:
        return Response("Only the login form can be posted.", 400)
    if parse_qs((await request.body()).decode("latin-1")).get("password") != [PASSWORD]:
        return _private(pages()[LOGIN], 403, "That is not the password. Try again.")
    response = RedirectResponse(HANDBOOK, 303, _PRIVATE)
    response.set_cookie(_COOKIE, _STAFF, path="/staff/", httponly=True)
    return response


def _public(request: Request, kind: str, body: bytes) -> Response:
    headers = {"ETag": f'"{hashlib.sha256(body).hexdigest()[:16]}"', "Cache-Control": "public, max-age=300"}
    unchanged = headers["ETag"] in request.headers.get("if-none-match", "")
    return Response(None, 304, headers) if unchanged else Response(body, 200, headers, kind)


def _private(page: SamplePage, status: int = 200, error: str | None = None) -> Response:
    return HTMLResponse(site.render(page, datetime.now().astimezone(), error), status, _PRIVATE)
