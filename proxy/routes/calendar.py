"""A visitor's calendar: as data for the month view, as one event's file, and as a subscription."""

import asyncio
import re

from mitmproxy import http

from proxy import answers
from proxy.answers import RefusedError
from proxy.routes.call import Call
from recommender.sections.calendar.section import Calendar, Listing
from recommender.store import subscriptions
from recommender.suggester import Suggester

_MAX_IN_FEED = 500


async def calendar(call: Call) -> http.Response:
    if (suggester := call.suggester()) is None:
        return answers.data({"events": [], "subscription": None})
    speaking, visitor = suggester.speaking(suggester.language_on(None, call.parameter("lang"))), call.identity.visitor
    events = await call.checked(speaking, lambda own: own.section(Calendar).listings(own.context, visitor))
    return answers.data({"events": events, "subscription": await _subscription(call, suggester)})


async def event_file(call: Call) -> http.Response:
    event = call.parameter("id")
    listing = await call.checked(_suggester(call), lambda own: own.section(Calendar).find(own.context, event))
    if listing is None:
        raise RefusedError(404, "This event is over, or no longer announced.")
    response = await _ics(call, [listing])
    name = "-".join(re.findall("[a-z0-9]+", listing.title.lower()))[:60] or "event"
    response.headers["Content-Disposition"] = f'attachment; filename="{name}.ics"'
    return response


async def feed(call: Call) -> http.Response:
    """A visitor's calendar for an app. An app has no cookie, so the address alone says whose it is."""
    suggester = _suggester(call)
    visitor = await asyncio.to_thread(subscriptions.visitor_of, call.served.store, call.request.query.get("key", ""))
    if suggester.context.access or suggester.snapshot.readers.row_of(visitor) is None:
        raise RefusedError(404, "There is no calendar at this address. Subscribe again on the site.")
    name = f"{suggester.context.labels['calendar']} ({call.served.site.name})"
    listings = suggester.section(Calendar).listings(suggester.context, visitor)
    return await _ics(call, sorted(listings, key=lambda one: not one.highlighted)[:_MAX_IN_FEED], name)


def _suggester(call: Call) -> Suggester:
    if call.served.suggester is None and call.served.settings.panel != "off":
        # An app would take 404, or an empty calendar, for the end of the subscription.
        raise RefusedError(503, "The calendar is not ready yet. Try again soon.")
    if (suggester := call.suggester()) is None:
        raise RefusedError(404, "This site offers you no calendar.")
    return suggester.speaking(suggester.language_on(None, call.parameter("lang")))


async def _subscription(call: Call, suggester: Suggester) -> str | None:
    """The address of the visitor's calendar. There is none behind a login, since a calendar app cannot log in."""
    visitor = call.identity.visitor
    if visitor is None or suggester.context.access or suggester.snapshot.readers.row_of(visitor) is None:
        return None
    token = await call.served.query(subscriptions.token_of, visitor)
    return token and f"/_footpath/calendar.ics?key={token}"


async def _ics(call: Call, listings: list[Listing], name: str = "") -> http.Response:
    def write() -> bytes:
        from recommender.sections.calendar.ics import write_ics

        return write_ics(listings, call.arrival.origin, call.served.site.name, name)

    return answers.private(await asyncio.to_thread(write), "text/calendar; charset=utf-8")
