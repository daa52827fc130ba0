import asyncio
from typing import TYPE_CHECKING

import redis
from mitmproxy import http

from proxy import answers
from proxy.answers import RefusedError
from proxy.identity import DailyPseudonyms
from proxy.labels import LABELS
from proxy.routes.call import Call
from recommender.store import log

if TYPE_CHECKING:
    from recommender.suggester import Section

_MAX_SEEN = 200
_REDIS_SECONDS = 0.5


class Suggest:
    """Ranks pages from the snapshot and the visit so far."""

    def __init__(self, pseudonyms: DailyPseudonyms, replacements: dict[str, str]) -> None:
        self._pseudonyms = pseudonyms
        self._labels = {name: replacements.get(name, text) for name, text in LABELS.items()}

    async def __call__(self, call: Call) -> http.Response:
        query = call.request.query.fields
        url = next((value for name, value in query if name == "url"), "")
        if not call.pages.is_own(url):
            raise RefusedError(400, "Give url=, a page of this site.")
        sections = await self._sections(call, url, [value for name, value in query if name == "seen"])
        return answers.data({"sections": sections, "visitor": call.identity.state, "labels": self._labels})

    async def _sections(self, call: Call, url: str, seen: list[str]) -> "list[Section]":
        pages = call.pages
        if (page := pages.page(url)) is None or (suggester := await call.suggester()) is None:
            return []
        tab = [earlier for earlier in map(pages.page, seen[-_MAX_SEEN:]) if earlier]
        # Colleagues can share an anonymous pseudonym, so there the tab's own trail is the truer one.
        use_store = call.identity.state == "remembered" or (call.identity.state == "anonymous" and not seen)
        stored = await self._visit_so_far(call) if use_store else []
        in_tab = set(tab)
        trail = [earlier for earlier in stored if earlier not in in_tab] + tab
        if not trail or trail[-1] != page:
            trail.append(page)
        return suggester.sections(trail, call.identity.visitor)

    async def _visit_so_far(self, call: Call) -> list[str]:
        try:
            async with asyncio.timeout(_REDIS_SECONDS):
                visitor = call.identity.visitor or await self._pseudonyms.of(call.arrival, call.agent)
                return await asyncio.to_thread(log.visit_so_far, call.served.store, visitor)
        except (redis.RedisError, TimeoutError):
            return []
