"""The addresses of the home page, and the checks that come before them all."""

import logging
from collections.abc import Awaitable, Callable

import redis
from markupsafe import Markup
from mitmproxy import http

from proxy import answers
from proxy.addresses import is_known_host
from proxy.answers import RefusedError
from proxy.home import reading, set_up, shell, sites
from proxy.home.call import Call, is_cross_origin

logger = logging.getLogger(__name__)

type Route = Callable[[Call], Awaitable[http.Response]]

PARTS: tuple[Callable[[Call], Awaitable[Markup]], ...] = (reading.part, set_up.part, sites.part)  # of the first page


async def first_page(call: Call) -> http.Response:
    return shell.page(call, *[await part(call) for part in PARTS])


async def health(_: Call) -> http.Response:
    return answers.data({"status": "ok"})


# By path, each with its method. A user's own mitmproxy passes on only those under /_footpath/.
ROUTES: dict[str, tuple[str, Route]] = {
    "/": ("GET", first_page),
    "/_footpath/": ("GET", first_page),
    # A browser then sends the password unasked, but only to addresses in the same folder.
    "/sign-in": ("GET", reading.sign_in),
    "/_footpath/sign-in": ("GET", reading.sign_in),
    "/_footpath/health": ("GET", health),
    "/_footpath/proxy.pac": ("GET", set_up.pac),
    "/_footpath/home/certificate": ("GET", set_up.certificate),
    "/_footpath/home/progress": ("GET", sites.progress),
    "/_footpath/home/add": ("POST", sites.add),
    "/_footpath/home/remove": ("POST", sites.remove),
    **dict.fromkeys(shell.STATIC, ("GET", shell.static)),
}
_AT_ANY_HOST = health, set_up.pac, shell.static  # a team may know the proxy by a name that we were never told


async def answer(call: Call) -> http.Response:
    try:
        response = await _route(call)
    except RefusedError as refused:
        response = shell.problem(call, refused.status, str(refused))
    except redis.RedisError:
        response = shell.problem(call, 503, "The store is not available. Try again soon.")
    except Exception:
        logger.exception("Could not answer %s", call.request.path.partition("?")[0])
        response = shell.problem(call, 500, "Footpath failed. Its log says why.")
    response.headers.update(shell.HEADERS)
    return response


async def _route(call: Call) -> http.Response:
    request = call.request
    if (found := ROUTES.get(request.path.partition("?")[0])) is None:
        raise RefusedError(404, "Footpath has nothing at this address.")
    method, route = found
    names = call.settings.listen, *call.settings.admin_hosts
    if route not in _AT_ANY_HOST and not is_known_host(request.host_header or "", names):
        raise RefusedError(
            421, "Footpath does not know this name. Use its IP address, or list the name in admin_hosts."
        )
    allowed = ("GET", "HEAD") if method == "GET" else (method,)
    if request.method not in allowed:
        response = shell.problem(call, 405, f"This address takes only {method} requests.")
        response.headers["Allow"] = ", ".join(allowed)
        return response
    if method == "POST" and is_cross_origin(request):
        raise RefusedError(403, "Only Footpath's own home page may ask this.")
    return await route(call)
