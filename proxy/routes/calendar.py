"""A visitor's calendar: as data for the month view, as one event's file, and as a subscription."""

import asyncio
import re
from typing import TYPE_CHECKING

import redis
from mitmproxy import http

from proxy import answers
from proxy.answers import RefusedError
from proxy.routes.call import Call
from recommender.labels import LABELS
from recommender.store import subscriptions

if TYPE_CHECKING:
    from recommender.sections.calendar.choice import Calendar, Listing
    from recommender.suggester import Suggester

_REDIS_SECONDS = 0.5


async def calendar(call: Call) -> http.Response:
    if (suggester := await call.suggester()) is None:
        return answers.data({"events": [], "subscription": None})
    events = suggester.calendar.of(call.identity.visitor)
    return answers.data({"events": events, "subscription": await _subscription(call, suggester)})


async def event_file(call: Call) -> http.Response:
    if (listing := (await _calendar(call)).find(call.request.query.get("id", ""))) is None:
        raise RefusedError(404, "This event is over, or no longer announced.")
    response = await _ics(call, [listing])
    name = "-".join(re.findall("[a-z0-9]+", listing.title.lower()))[:60] or "event"
    response.headers["Content-Disposition"] = f'attachment; filename="{name}.ics"'
    return response


async def feed(call: Call) -> http.Response:
    """For calendar apps, which have no cookie: the address alone says whose calendar it is."""
    events = await _calendar(call)
    visitor = await asyncio.to_thread(subscriptions.visitor_of, call.served.store, call.request.query.get("key", ""))
    if not events.remembers(visitor):
        raise RefusedError(404, "There is no calendar at this address. Subscribe again on the site.")
    heading = call.served.settings.labels.get("calendar", LABELS["calendar"])
    return await _ics(call, events.of(visitor), f"{heading} ({call.served.site.name})")


async def _calendar(call: Call) -> "Calendar":
    if call.served.suggester is None and call.served.settings.panel != "off":
        # An app would take 404, or an empty calendar, for the end of the subscription.
        raise RefusedError(503, "The calendar is not ready yet. Try again soon.")
    if (suggester := await call.suggester()) is None:
        raise RefusedError(404, "This site offers you no calendar.")
    return suggester.calendar


async def _subscription(call: Call, suggester: "Suggester") -> str | None:
    """None behind a login, since a calendar app cannot log in."""
    visitor = call.identity.visitor
    if visitor is None or suggester.gate or not suggester.calendar.remembers(visitor):
        return None
    try:
        async with asyncio.timeout(_REDIS_SECONDS):
            token = await asyncio.to_thread(subscriptions.token_of, call.served.store, visitor)
    except (redis.RedisError, TimeoutError):
        return None
    return f"/_footpath/calendar.ics?key={token}"


async def _ics(call: Call, listings: "list[Listing]", name: str = "") -> http.Response:
    def write() -> bytes:
        from recommender.sections.calendar.ics import write_ics

        return write_ics(listings, call.arrival.origin, call.served.site.name, name)

    return answers.private(await asyncio.to_thread(write), "text/calendar; charset=utf-8")
