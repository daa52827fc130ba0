import functools
import logging
from collections.abc import Awaitable, Callable, Sequence

import redis
from mitmproxy import http

from proxy import answers
from proxy.answers import RefusedError
from proxy.counters import counts
from proxy.routes.calendar import calendar, event_file, feed
from proxy.routes.call import Call
from proxy.routes.events import Events
from proxy.routes.guest import GuestSuggest
from proxy.routes.operator import overlay, staff_choice, staff_page
from proxy.routes.personal import OFF_HEADER, Personal, consent, renew, visitor_state
from proxy.routes.privacy import privacy_page
from proxy.routes.reading import reading_frame
from proxy.routes.scripts import load_scripts
from proxy.routes.suggest import Suggest, prefetch, site_map
from proxy.site.reading import Reading
from proxy.site.remote import add_cors_headers
from proxy.site.state import Arrival, ServedSite, arrival_of, is_ours
from proxy.tracking.identity import DailyPseudonyms, identify, read_cookie, set_cookie
from proxy.tracking.writer import ReportWriter
from recommender.store.redis.connection import Store

logger = logging.getLogger(__name__)

type Route = Callable[[Call], Awaitable[http.Response]]

_LINKED = "privacy", "staff", "renew", "reading"  # any site may link to these


def _routes(served: ServedSite, reading: Reading, writer: ReportWriter, store: Store) -> dict[str, tuple[str, Route]]:
    """One site's routes by name, each with its method."""
    pseudonyms, personal, settings = DailyPseudonyms(), Personal(store), served.settings
    routes: dict[str, tuple[str, Route]] = {
        "events": ("POST", Events(pseudonyms, writer, settings)),
        "suggest": ("GET", Suggest(pseudonyms, settings.labels)),
        "prefetch": ("GET", prefetch),
        "consent": ("POST", consent),
        "renew": ("GET", renew),
        "privacy": ("GET", privacy_page),
        "staff": ("GET", staff_page),
        "staff-choice": ("POST", staff_choice),
        "visitor": ("GET", visitor_state),
        "me": ("GET", personal.show),
        "me.jsonl": ("GET", personal.download),
        "erase": ("POST", personal.erase),
        "calendar": ("GET", calendar),
        "calendar.ics": ("GET", feed),
        "event.ics": ("GET", event_file),
        "map": ("GET", site_map),
        "overlay": ("POST", overlay),
    }
    if served.site.is_guest:
        routes["suggest"] = "GET", GuestSuggest(pseudonyms, settings.labels, reading)
        routes["reading"] = "GET", functools.partial(reading_frame, reading)
    return routes


class Endpoints:
    """Answers everything under /_footpath/. Nothing there ever reaches the origin."""

    def __init__(self, sites: Sequence[ServedSite], writer: ReportWriter, reading: Reading, store: Store) -> None:
        self._permissions = reading.permissions
        self._scripts = load_scripts()
        self._routes = {served: _routes(served, reading, writer, store) for served in sites}

    def request(self, flow: http.HTTPFlow) -> Awaitable[None] | None:
        """It is no coroutine itself, so that the site's own requests have nothing to wait for."""
        if not is_ours(flow) or flow.response is not None or (arrival := arrival_of(flow)) is None:
            return None
        return self._respond(flow, arrival)

    async def _respond(self, flow: http.HTTPFlow, arrival: Arrival) -> None:
        try:
            flow.response = await self._answer(flow.request, arrival)
        except RefusedError as refused:
            flow.response = answers.refusal(refused.status, str(refused))
        except redis.RedisError:
            flow.response = answers.refusal(503, "The store is not available. Try again soon.")
        except Exception:
            logger.exception("Could not answer %s", flow.request.path.partition("?")[0])
            flow.response = answers.refusal(500, "Footpath failed. Its log says why.")
        if arrival.remote and "Access-Control-Allow-Origin" not in flow.response.headers:
            add_cors_headers(flow.response, arrival.remote)
        counts[f"answers_{flow.response.status_code // 100}xx"] += 1

    async def _answer(self, request: http.Request, arrival: Arrival) -> http.Response:
        name = request.path.removeprefix("/_footpath/").partition("?")[0]
        if name == "health":
            return answers.data({"status": "ok"})
        if name in self._scripts:
            return self._scripts[name].answer(request, may_be_stale=arrival.served.site.is_guest)
        if name not in (routes := self._routes[arrival.served]):
            raise RefusedError(404, "Footpath has nothing at this address.")
        method, route = routes[name]
        allowed = ("GET", "HEAD") if method == "GET" else (method,)
        if request.method not in allowed:
            response = answers.refusal(405, f"Use {method}.")
            response.headers["Allow"] = ", ".join(allowed)
            return response
        # A remote page proves itself by its Origin. Any page can make a link that names a site.
        is_allowed = arrival.remote and ("origin" in request.headers or route in (event_file, feed))
        if not is_allowed and name not in _LINKED and _is_cross_site(request.headers, arrival):
            raise RefusedError(403, "Only the site's own pages may ask this.")
        # A browser asks for its rules while the first report is on its way, and only one of them may set the id.
        # Nor may a request from another site, which can lack the cookie that the visitor has.
        always = arrival.served.settings.identify == "always"
        identity = identify(request, arrival, always and name not in ("prefetch", *_LINKED))
        response = await route(Call(request, arrival, identity, self._permissions))
        if identity.is_new and "Set-Cookie" not in response.headers:
            set_cookie(response, arrival, identity.secret)
        if arrival.person and any(read_cookie(request, arrival)):
            set_cookie(response, arrival, "")
        if identity.state == "off" and name == "events":
            response.headers[OFF_HEADER] = "1"
        return response


def _is_cross_site(headers: http.Headers, arrival: Arrival) -> bool:
    site, origin = headers.get("sec-fetch-site"), headers.get("origin")
    if site is not None:  # no page can forge it, and it holds where a referrer policy hides the Origin
        return site not in ("same-origin", "none")
    # A server in front may have ended TLS without saying so.
    ours = {address.partition("//")[2] for address in (arrival.origin, arrival.request_origin)}
    return origin is not None and origin.partition("//")[2] not in ours
