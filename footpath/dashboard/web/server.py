"""The admin listener: its routes, and the checks before them."""

import asyncio
import logging
import socket
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from footpath.dashboard.render import assets
from footpath.dashboard.web.access import DashboardConfig, Role, is_own_request
from footpath.dashboard.web.guesses import LONGEST_WAIT, Guesses
from footpath.dashboard.web.sessions import COOKIE, SESSION_SECONDS, Sessions
from proxy.addresses import is_known_host

if TYPE_CHECKING:
    from footpath.dashboard.web.frame import Frame

_MAX_FORM_BYTES = 64 * 1024
_HEADERS = {
    # Plotly writes styles of its own, and draws heat maps as images.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "private, no-store",
}


class AdminServer:
    """Checks the host and the token of each request, and hands it to the pages, which load on first use."""

    def __init__(self, config: DashboardConfig) -> None:
        self._config = config
        self._access = config.access
        self._sessions = Sessions(config.access, Path(config.settings.data))
        self._guesses = Guesses()
        self._lock = threading.Lock()
        self._made: Frame | None = None

    def app(self) -> Starlette:
        both = ["GET", "POST"]
        routes = [
            Route("/static/{name}", assets.answer),
            Route("/sign-in", self._sign_in, methods=["POST"]),
            Route("/metrics", self._metrics),
            Route("/api/{name:path}", self._api, methods=both),
            Route("/s/{key}/{name:path}", self._session, methods=both),
            Route("/{name:path}", self._signed_out),
        ]
        return Starlette(
            routes=routes,
            middleware=[Middleware(BaseHTTPMiddleware, self._guard), Middleware(GZipMiddleware, compresslevel=1)],
            exception_handlers={HTTPException: _refusal},
        )

    async def _guard(self, request: Request, proceed: RequestResponseEndpoint) -> Response:
        settings = self._config.settings
        if is_known_host(request.headers.get("host", ""), (settings.admin, *settings.admin_hosts)):
            response = await proceed(request)
        else:
            response = PlainTextResponse("The dashboard does not know this host name. Add it to admin_hosts.\n", 421)
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    async def _signed_out(self, request: Request, status: int = 200) -> Response:
        page = assets.TEMPLATES.get_template("sign_in.html")
        return HTMLResponse(page.render(given=bool(self._config.settings.admin_token)), status)

    async def _sign_in(self, request: Request) -> Response:
        _require_own(request)
        given = (await _form(request)).get("token", "")
        if (role := await self._check(request, given, self._access.role_of_secret)) is None:
            raise HTTPException(401, "That is not the admin token, or the read-only one.")
        key, cookie = self._sessions.begin(role)
        response = JSONResponse({"path": f"/s/{key}/"})
        secure = request.headers.get("origin", "").startswith("https:")
        response.set_cookie(COOKIE, cookie, SESSION_SECONDS, path=f"/s/{key}/", secure=secure, httponly=True)
        return response

    async def _session(self, request: Request) -> Response:
        key, name = request.path_params["key"], request.path_params["name"]
        cookie = request.cookies.get(COOKIE, "")
        if (role := self._sessions.role_of(key, cookie)) is None:
            return await self._signed_out(request, 401)
        if request.method == "POST":
            _require_own(request)
            if name == "sign-out":
                self._sessions.end(key, cookie)
                response = Response(status_code=303, headers={"Location": "/", "Clear-Site-Data": '"storage"'})
                response.delete_cookie(COOKIE, path=f"/s/{key}/")
                return response
        return await self._answer(request, name.removeprefix("api/"), role, as_json=name.startswith("api/"))

    async def _api(self, request: Request) -> Response:
        return await self._answer(request, request.path_params["name"], await self._bearer(request), as_json=True)

    async def _metrics(self, request: Request) -> Response:
        await self._bearer(request)
        return await run_in_threadpool(lambda: self._frame().metrics())

    async def _bearer(self, request: Request) -> Role:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and (role := await self._check(request, token, self._access.role_of_token)):
            return role
        raise HTTPException(401, "Send the admin token: Authorization: Bearer TOKEN", {"WWW-Authenticate": "Bearer"})

    async def _check(self, request: Request, given: str, role_of: Callable[[str], Role | None]) -> Role | None:
        address = request.client.host if request.client else ""
        if (wait := self._guesses.take_turn(address)) is None:
            advice = f"Too many wrong tokens came from this address. Try again in {LONGEST_WAIT} seconds."
            raise HTTPException(429, advice, {"Retry-After": str(LONGEST_WAIT)})
        if wait:
            await asyncio.sleep(wait)
        if role := role_of(given.strip()):
            self._guesses.forgive(address)
        return role

    async def _answer(self, request: Request, name: str, role: Role, *, as_json: bool) -> Response:
        posted = await _form(request) if request.method == "POST" else None
        # The values of a repeated parameter are the lines of one text.
        parameters = {key: "\n".join(request.query_params.getlist(key)) for key in request.query_params}
        return await run_in_threadpool(lambda: self._frame().answer(name, parameters, posted, as_json, role))

    def _frame(self) -> "Frame":
        with self._lock:
            if self._made is None:
                from footpath.dashboard.web.frame import Frame

                self._made = Frame(self._config)
            return self._made


def _require_own(request: Request) -> None:
    if not is_own_request(request.headers):
        raise HTTPException(403, "Only the dashboard's own pages may ask this.")


async def _form(request: Request) -> dict[str, str]:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MAX_FORM_BYTES:
            raise HTTPException(413, f"A form may hold {_MAX_FORM_BYTES // 1024} KiB at most.")
    return dict(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))


async def _refusal(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return JSONResponse({"error": error.detail}, error.status_code, error.headers)


def serve(config: DashboardConfig, listener: socket.socket, stop: threading.Event) -> None:
    options = uvicorn.Config(
        AdminServer(config).app(),
        log_config=None,
        access_log=False,  # addresses hold a session's key
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=2,
    )
    server = uvicorn.Server(options)

    def stop_when_asked() -> None:
        stop.wait()
        logging.disable()  # Uvicorn reports each request that it gives up on with a traceback
        server.should_exit = True

    threading.Thread(target=stop_when_asked, daemon=True).start()
    server.run([listener])
