"""The routes that answer from the snapshot: the sections, the map and the prefetch rules."""

import msgspec
from mitmproxy import http

from proxy import answers
from proxy.answers import RefusedError
from proxy.routes.call import Call
from proxy.tracking.identity import DailyPseudonyms
from recommender.sections import LABELS, holdout
from recommender.sections.context import Visit
from recommender.sections.map.section import Map
from recommender.store.views import log

_MAX_DIGITS = 9


class Suggest:
    """Ranks pages from the snapshot and the visit so far."""

    def __init__(self, pseudonyms: DailyPseudonyms, replacements: dict[str, str]) -> None:
        self._pseudonyms = pseudonyms
        # Each item brings its own reason.
        self._labels = {name: text for name, text in (LABELS | replacements).items() if not name.startswith("reason_")}

    async def __call__(self, call: Call) -> http.Response:
        return answers.data({**await self._suggestions(call), "visitor": call.identity.state, "labels": self._labels})

    async def _suggestions(self, call: Call) -> dict[str, object]:
        (tab, page), settings, state = call.trail(), call.served.settings, call.identity.state
        if page is None or (suggester := await call.suggester()) is None or await self._is_held_out(call):
            return {"sections": []}
        # Colleagues can share an anonymous pseudonym, so there the tab's own trail is the truer one.
        stored: dict[str, float] = {}
        if state == "remembered" or (state == "anonymous" and tab is None):
            stored = await call.served.ask(log.visit_so_far, await self._visitor(call)) or {}
        in_tab = set(tab or ())
        trail = [earlier for earlier in stored if earlier not in in_tab] + (tab or [])
        if not trail or trail[-1] != page:
            trail.append(page)
        found: dict[str, object] = {"sections": suggester.sections(trail, call.identity.visitor, stored)}
        if settings.slots:
            found["slots"] = settings.slots
        if settings.mark_links:
            found["marks"] = suggester.to_mark(trail)
        return found

    async def _is_held_out(self, call: Call) -> bool:
        share = holdout.share_for(call.served.settings, call.identity.state == "remembered")
        if share is None or call.identity.state == "off":
            return False
        return holdout.is_held_out(await self._visitor(call), share)

    async def _visitor(self, call: Call) -> int:
        return call.identity.visitor or await self._pseudonyms.of(call.arrival, call.agent)


async def site_map(call: Call) -> http.Response:
    """Answer with the opened part of the map, or with `node` some children of one node. The trail is the tab's."""
    (tab, page), query = call.trail(), call.request.query
    node, start = query.get("node"), query.get("from", "0")
    if not (start.isascii() and start.isdigit() and len(start) <= _MAX_DIGITS):
        raise RefusedError(400, "Give from=, the number of children to skip.")
    if page is None or (suggester := await call.suggester()) is None:
        return answers.data({"nodes": []})
    context = suggester.context
    explorer, visit = (
        suggester.section(Map).explorer(context),
        Visit(context, [*(tab or ()), page], call.identity.visitor),
    )
    nodes = explorer.opened(visit) if node is None else explorer.children(node, int(start), visit)
    return answers.data({"nodes": nodes})


async def prefetch(call: Call) -> http.Response:
    """The Speculation Rules that a page's header names."""
    saves_data = call.request.headers.get("save-data", "").lower().startswith("on")
    page, urls = call.trail()[1], []
    if page is not None and not saves_data and (suggester := await call.suggester()):
        urls = suggester.to_prefetch(page)
    rules = {"prefetch": [{"source": "list", "urls": urls}]} if urls else {}
    return answers.private(msgspec.json.encode(rules), "application/speculationrules+json")
