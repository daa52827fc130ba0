"""Forward mode's additions to the panel: other sites, changed sentences, one's reading, the crawl's progress."""

import asyncio
import contextlib
from typing import Any

import msgspec
import redis
from mitmproxy import http

from proxy import answers
from proxy.routes.call import Call
from proxy.routes.suggest import Suggest
from proxy.site.reading import Card, Reading, Shelf
from proxy.tracking.identity import DailyPseudonyms
from recommender.library.collection import Place
from recommender.sections import GUEST_SECTION_IDS, labels_in
from recommender.store import catalog

_SECONDS = 4  # after which the panel does without them
_LABELS = "crawl_busy", "crawl_stopped", "elsewhere", "reading", "reading_open"

type Answer = dict[str, Any]


class GuestSuggest(Suggest):
    def __init__(self, pseudonyms: DailyPseudonyms, replacements: dict[str, str], reading: Reading) -> None:
        super().__init__(pseudonyms, replacements)
        self._reading = reading

    async def __call__(self, call: Call) -> http.Response:
        answer: Answer = msgspec.json.decode((await super().__call__(call)).raw_content or b"")
        page, served = call.trail()[1], call.served
        is_hidden = page is None or page in served.hidden or served.settings.panel == "off"
        if page and not is_hidden and call.parameter("status") in ("", "200") and not await self._is_held_out(call):
            with contextlib.suppress(redis.RedisError, TimeoutError):
                async with asyncio.timeout(_SECONDS):
                    await self._extend(call, page, answer)
        labels = labels_in(answer["language"], served.settings.labels)
        answer["labels"] |= {name: labels[name] for name in _LABELS}
        return answers.data(answer)

    async def _extend(self, call: Call, page: str, answer: Answer) -> None:
        served, shelf = call.served, await self._reading.shelf(lambda _: call.login, call.browser)
        name, sections, is_panel = served.site.name, answer["sections"], "panel" in answer
        here = shelf.collection.resolved(Place(name, page))
        is_known = bool(served.suggester and served.suggester.is_public(page))
        # Behind a login, a page that is refused must look like one that has yet to be read.
        is_restricted = name in shelf.collection.restricted
        is_known = is_known and (not is_restricted or await call.can_open(page))
        if answer.get("panel") == "off" and (is_known or (here in shelf.collection.refused and not is_restricted)):
            return
        if is_panel:
            status = await served.query(catalog.status) or catalog.Status(waiting=1)
            is_behind = not served.suggester or served.suggester.snapshot.catalog != await served.query(catalog.version)
            is_busy = status.waiting or (not is_known and (is_behind or status.problem))
            note = "" if not is_busy else "crawl_stopped" if status.problem else "crawl_busy"
            answer["guest"] = {
                "side": call.arrival.side,
                "note": note,
                "waits": bool(note) or is_behind or not is_known,
            }
            if note:
                answer["panel"] = served.settings.panel
                if not any(section["id"] == "next" for section in sections):
                    sections.insert(0, {"id": "next", "items": []})
        if not is_known:
            return
        wanted = served.settings.sections or GUEST_SECTION_IDS
        if "elsewhere" in wanted:
            if await self._reading.follow_leads(shelf, here) and is_panel:
                answer["guest"]["waits"] = True
            if items := await self._elsewhere(call, shelf, here, answer["language"]):
                sections.insert(1, {"id": "elsewhere", "items": items})
        if (visitor := call.identity.visitor) is not None:
            if "reading" in wanted and is_panel:
                sections.append({"id": "reading", "items": []})
            if news := next((section["items"] for section in sections if section["id"] == "news"), None):
                await self._add_sentences(call, shelf, visitor, news)

    async def _elsewhere(self, call: Call, shelf: Shelf, here: Place, language: str) -> list[dict[str, str]]:
        """This site's scripts can read them, so what the person has read is neither favoured nor left out."""
        related = await shelf.related(here, await self._reading.may_name(shelf, here.site))
        labels, linked = labels_in(language, call.served.settings.labels), shelf.collection.linked(here)

        def item(card: Card) -> dict[str, str]:
            reason = f"{card.place.site} · {labels['reason_linked' if card.place in linked else 'reason_related']}"
            url, description = card.origin + card.address, " ".join(card.lines)
            return {"id": "", "url": url, "title": card.title, "reason": reason, "description": description}

        return list(map(item, await shelf.allowed(map(shelf.card, related), call.served.settings.suggestions)))

    async def _add_sentences(self, call: Call, shelf: Shelf, visitor: int, news: list[dict[str, Any]]) -> None:
        by_address = {item["url"]: item for item in news}
        changed = shelf.changed(await self._reading.history(shelf, {call.served: visitor}))
        for card in await shelf.allowed((card for card in changed if card.address in by_address), len(news)):
            by_address[card.address]["sentences"] = card.lines
