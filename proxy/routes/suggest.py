from mitmproxy import http

from proxy import answers
from proxy.answers import RefusedError
from proxy.routes.call import Call
from proxy.tracking.identity import DailyPseudonyms
from recommender.sections import LABELS, holdout
from recommender.store.views import log

_MAX_SEEN = 200


class Suggest:
    """Ranks pages from the snapshot and the visit so far."""

    def __init__(self, pseudonyms: DailyPseudonyms, replacements: dict[str, str]) -> None:
        self._pseudonyms = pseudonyms
        # Each item brings its own reason.
        self._labels = {name: text for name, text in (LABELS | replacements).items() if not name.startswith("reason_")}

    async def __call__(self, call: Call) -> http.Response:
        query = call.request.query.fields
        url = next((value for name, value in query if name == "url"), "")
        if not call.pages.is_own(url):
            raise RefusedError(400, "Give url=, a page of this site.")
        found = await self._suggestions(call, url, [value for name, value in query if name == "seen"])
        return answers.data({**found, "visitor": call.identity.state, "labels": self._labels})

    async def _suggestions(self, call: Call, url: str, seen: list[str]) -> dict[str, object]:
        pages, settings = call.pages, call.served.settings
        if (page := pages.page(url)) is None or (suggester := await call.suggester()) is None:
            return {"sections": []}
        if await self._is_held_out(call):
            return {"sections": []}
        tab = [earlier for earlier in map(pages.page, seen[-_MAX_SEEN:]) if earlier]
        # Colleagues can share an anonymous pseudonym, so there the tab's own trail is the truer one.
        use_store = call.identity.state == "remembered" or (call.identity.state == "anonymous" and not seen)
        stored = await self._visit_so_far(call) if use_store else {}
        in_tab = set(tab)
        trail = [earlier for earlier in stored if earlier not in in_tab] + tab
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

    async def _visit_so_far(self, call: Call) -> dict[str, float]:
        return await call.served.ask(log.visit_so_far, await self._visitor(call)) or {}

    async def _visitor(self, call: Call) -> int:
        return call.identity.visitor or await self._pseudonyms.of(call.arrival, call.agent)
