"""The routes for consent, and for a visitor to see, download and erase their data."""

import asyncio
import functools
import io
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from operator import itemgetter
from typing import Any, Literal

import msgspec
from mitmproxy import http

from proxy import answers
from proxy.answers import RefusedError
from proxy.forward.people import new_secret
from proxy.routes.call import Call
from proxy.tracking.identity import has_cookies, owner, pseudonym_of, read_cookie, sends_gpc, set_cookie
from proxy.tracking.rates import RateLimit
from recommender.store.redis import repair
from recommender.store.redis.connection import SiteStore, Store

OFF_HEADER = "Footpath-Off"  # tells the scripts to keep nothing in the browser
_PER_MINUTE = 20
_MAX_WAITING = 8
_SHOWN = 50
_DETAILS = "browser os language country referrer campaign utm_source utm_medium search events targets".split()


class Personal:
    """The routes for personal data. Each reads a whole shard of the log, so they take turns in one thread."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._thread = ThreadPoolExecutor(1)
        self._rate = RateLimit(_PER_MINUTE)
        self._waiting = 0

    async def show(self, call: Call) -> http.Response:
        found = await self._work(call, _latest)
        latest = [
            view | {"url": f"{site}{view['url']}"} if len(found) > 1 else view
            for site, (_, views) in found.items()
            for view in views
        ]
        latest.sort(key=itemgetter("time"), reverse=True)
        return answers.data({"count": sum(count for count, _ in found.values()), "latest": latest[:_SHOWN]})

    async def download(self, call: Call) -> http.Response:
        response = answers.private(b"".join((await self._work(call, _export)).values()), "application/jsonl")
        response.headers["Content-Disposition"] = 'attachment; filename="my-visits.jsonl"'
        return response

    async def erase(self, call: Call) -> http.Response:
        if _is_sites_script(call):
            raise RefusedError(403, "Erase your data on the page of privacy choices.")
        erased = await self._work(call, functools.partial(_erase, call.served.settings.data))
        response = answers.data({"erased": sum(erased.values())})
        # Or the page that they are on would be the first view of a new record.
        if call.arrival.person:
            call.arrival.person.choose("off")
        else:
            set_cookie(response, call.arrival, "off")
        response.headers[OFF_HEADER] = "1"
        return response

    async def _work[T](self, call: Call, job: Callable[[SiteStore, int], T]) -> dict[str, T]:
        # Colleagues can share an anonymous pseudonym, so only a cookie says whose the data is.
        if (visitor := owner(call.request, call.arrival)) is None:
            raise RefusedError(403, "Only a remembered visitor has data that can be told to be theirs.")
        if self._waiting >= _MAX_WAITING or not self._rate.allows(call.arrival.address):
            raise RefusedError(429, "Too many requests for personal data. Try again in a minute.")
        self._waiting += 1
        try:
            return await asyncio.wrap_future(self._thread.submit(self._on_each_site, call, visitor, job))
        finally:
            self._waiting -= 1

    def _on_each_site[T](self, call: Call, visitor: int, job: Callable[[SiteStore, int], T]) -> dict[str, T]:
        """A person's own page covers all sites that they have used, listed now or not. A site's page gets no other."""
        theirs, person = {call.served.store: visitor}, call.arrival.person
        if person and call.arrival.is_own_page:
            used = person.record.cookies.keys() & set(self._store.site_names())
            theirs |= {self._store.site(site): pseudonym_of(person.secret_on(site)) for site in sorted(used)}
        return {site.name: job(site, one) for site, one in theirs.items()}


def _is_sites_script(call: Call) -> bool:
    """Whether a listed site's page sends this POST, in the name of a person whose choice holds for other sites too."""
    return bool(call.arrival.person) and "origin" in call.request.headers and not call.arrival.is_own_page


def _latest(site: SiteStore, visitor: int) -> tuple[int, list[dict[str, Any]]]:
    from recommender.store.views.erasure import views_of

    views = views_of(site, visitor)
    latest = [
        {"url": view["url"], "time": view["time"] // 1000} | {name: view[name] for name in _DETAILS if view[name]}
        for view in views.tail(_SHOWN).reverse().iter_rows(named=True)
    ]
    return views.height, latest


def _export(site: SiteStore, visitor: int) -> bytes:
    from recommender.store.views.columns import write_export
    from recommender.store.views.erasure import views_of

    out = io.BytesIO()
    write_export(views_of(site, visitor), site.name, out)
    return out.getvalue()


def _erase(data: str, site: SiteStore, visitor: int) -> int:
    from recommender.store.views.erasure import erase

    if count := erase(site, visitor, "visitor"):
        repair.discard_copies(data)
    return count


async def visitor_state(call: Call) -> http.Response:
    """Answer with the visitor's choice, whether they have data, and whether Global Privacy Control locks the choice."""
    has_data = call.identity.is_new or owner(call.request, call.arrival) is not None
    found = {"visitor": call.identity.state, "has_data": has_data, "locked": sends_gpc(call.request)}
    if call.arrival.person:
        found["keeps_key"] = True
    return answers.data(found if has_cookies(call.request, call.arrival) else found | {"cookies": False})


class _Consent(msgspec.Struct):
    choice: Literal["remember", "anonymous", "off"]
    keep_key: bool = False  # to their data, so that they can still erase it


async def consent(call: Call) -> http.Response:
    """Store the visitor's choice in a cookie."""
    request, arrival = call.request, call.arrival
    try:
        body = msgspec.json.decode(request.raw_content or b"", type=_Consent)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise RefusedError(400, 'Send {"choice": "remember"}, "anonymous" or "off".') from None
    response, choice, (earlier, secret) = answers.done(), body.choice, read_cookie(request, arrival)
    if person := arrival.person:
        if choice != "off" and _is_sites_script(call):
            choice = "off" if person.record.state == "off" else choice
        else:
            person.choose("remembered" if choice == "remember" else choice)
    elif not has_cookies(request, arrival):
        set_cookie(response, arrival, "off" if choice == "off" else "", cross_site=True)
    elif choice == "remember":
        if not sends_gpc(call.request):
            set_cookie(response, arrival, secret or call.identity.secret or new_secret())
    elif body.keep_key and secret:
        set_cookie(response, arrival, f"{choice}.{secret}")
    elif not (arrival.remote and choice == earlier == "off" and not secret):  # Safari would shorten its life
        # Where everyone is remembered, having no cookie would mean getting a new id.
        set_cookie(response, arrival, choice if choice == "off" or call.served.settings.identify == "always" else "")
    if choice == "off" or sends_gpc(call.request):
        response.headers[OFF_HEADER] = "1"
    elif call.identity.state == "off":
        # Open tabs then begin new views, so that none reports what was done while tracking was off.
        response.headers["Footpath-Resumed"] = "1"
    return response


async def renew(call: Call) -> http.Response:
    """Sets an opt-out's cookie again, for a navigation: see `tracker_js/remote/choice.js`. Any page may lead here."""
    response = answers.done()
    if read_cookie(call.request, call.arrival) == ("off", ""):
        set_cookie(response, call.arrival, "off")
    return response
