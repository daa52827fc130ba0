"""The routes that answer from the snapshot: the sections, the map and the prefetch rules."""

import re
import zlib

import msgspec
from mitmproxy import http

from proxy import answers
from proxy.answers import RefusedError
from proxy.routes.call import Call
from proxy.site.showing import MISSING, lost_a_parameter, shows_on, verifiable_title
from proxy.tracking.identity import COOKIE, DailyPseudonyms
from recommender.agents import is_robot
from recommender.labels import GUEST_LABELS
from recommender.sections import holdout, labels_in
from recommender.sections.map.section import Map
from recommender.sections.visit import Visit
from recommender.store.views import log
from recommender.suggester import ShownSection, Suggester
from recommender.translations import LANGUAGES, language_of

_MAX_DIGITS = 9
_INDEX_FILE = re.compile(r"[^?#]*/(index\.html?)(?:[?#]|$)")
_SITES_COOKIE = re.compile(rf"(?:^|;) *(?!{COOKIE}[=-])[^ ;]")


class Suggest:
    """Ranks pages from the snapshot and the visit so far."""

    def __init__(self, pseudonyms: DailyPseudonyms, replacements: dict[str, str]) -> None:
        self._pseudonyms = pseudonyms
        self._labels = {language: _panel_labels(language, replacements) for language in LANGUAGES}

    async def __call__(self, call: Call) -> http.Response:
        (tab, page), served, declared = call.trail(), call.served, call.parameter("lang")
        asked = call.parameter("status")
        status = _number(asked, "Give status=, the page's HTTP status.") if asked else None
        suggester, own = call.suggester(), page
        if suggester and suggester.is_behind_login and not await _can_open(call, suggester, page, status):
            # No part of the answer may tell a refused page from one that does not exist.
            suggester, own = suggester if status in MISSING else None, None
        language = suggester.language_on(own, declared) if suggester else language_of(declared, served.settings.locale)
        answer: dict[str, object] = {"sections": [], "visitor": call.identity.state}
        # Only a caller that gives the page's status is asking whether to draw on it.
        if status is not None:
            answer |= _panel_state(call, suggester, page, status)
        if page is not None and suggester and answer.get("panel") != "off" and not await self._is_held_out(call):
            answer |= await self._suggestions(
                call, suggester.speaking(language), tab, page, bool(answer.get("missing"))
            )
        return answers.data(answer | {"language": language, "labels": self._labels[language]})

    async def _suggestions(
        self, call: Call, suggester: Suggester, tab: list[str], page: str, missing: bool
    ) -> dict[str, object]:
        settings, visitor = call.served.settings, call.identity.visitor
        # Colleagues can share an anonymous pseudonym, so only a cookie may bring in what was read elsewhere.
        stored: dict[str, float] = {}
        if visitor is not None:
            stored = await call.served.query(log.visit_so_far, visitor) or {}
        in_tab = set(tab)
        trail = [earlier for earlier in stored if earlier not in in_tab] + tab
        if not trail or trail[-1] != page:
            trail.append(page)
        if missing:
            trail[-1] = _as_asked(page, call.parameter("url"))
        slots = call.parameter("slots").split(",")
        is_counted, seed = call.identity.state != "off" and not is_robot(call.agent), None
        if is_counted and not call.is_staff:  # nothing is tried on those from whom nothing is learned
            seed = zlib.crc32(f"{visitor or await self._pseudonyms.of(call.arrival, call.agent)} {page}".encode())
        earlier = call.parameter("earlier").split(",")[: settings.suggestions]

        def make(own: Suggester) -> tuple[list[ShownSection], list[str]]:
            sections = own.sections(trail, visitor, stored, missing=missing, slots=slots, seed=seed, earlier=earlier)
            return sections, own.to_mark(trail) if settings.mark_links and not (missing and own.is_behind_login) else []

        sections, marks = await call.checked(suggester, make, trail)
        if is_counted:
            call.served.note_offered(item.url for section in sections for item in section.items)
        found: dict[str, object] = {"sections": sections}
        if settings.slots:
            found["slots"] = settings.slots
        if settings.mark_links:
            found["marks"] = marks
        return found

    async def _is_held_out(self, call: Call) -> bool:
        share = holdout.share_for(call.served.settings, call.identity.state == "remembered")
        if share is None or call.identity.state == "off":
            return False
        if (visitor := call.identity.visitor) is None:
            daily = await self._pseudonyms.of(call.arrival, call.agent)
            visitor = await self._pseudonyms.carried.visitor(call.arrival, call.agent, daily)
        return holdout.is_held_out(visitor, share)


async def _can_open(call: Call, suggester: Suggester, page: str | None, status: int | None) -> bool:
    """Whether the site shows the caller the page that they say they are on. It is not asked where no panel belongs."""
    if page is None or status in MISSING or (status and not shows_on(call.served, call.parameter("url"), page, status)):
        return False
    return await call.can_open(page, verifiable_title(suggester.context, page, call.parameter("lang")))


def _as_asked(page: str, address: str) -> str:
    """Put back the index file that cleaning took out: it may be the very reason why a page was not found."""
    path, mark, query = page.partition("?")
    file = _INDEX_FILE.match(address)
    return path + file[1] + mark + query if file and path.endswith("/") else page


def _panel_labels(language: str, replacements: dict[str, str]) -> msgspec.Raw:
    # Each item brings its own reason.
    labels = labels_in(language, replacements)
    labels = {name: text for name, text in labels.items() if not (name.startswith("reason_") or name in GUEST_LABELS)}
    return msgspec.Raw(msgspec.json.encode(labels))


def _panel_state(call: Call, suggester: Suggester | None, page: str | None, status: int) -> dict[str, object]:
    """How the panel is to be drawn on a page, and what the browser must check first."""
    served, address = call.served, call.parameter("url")
    # Someone whom the site's login refuses must not learn which of its pages exist.
    refused = suggester is None and served.suggester is not None
    if page is None or refused or not shows_on(served, address, page, status):
        return {"panel": "off"}
    if status in MISSING or suggester is None:
        return {"panel": served.settings.panel, "missing": status in MISSING}
    # A login, or a query that cleaning dropped, may select another page than the crawler saw. Its title tells.
    headers = call.request.headers
    has_login = "authorization" in headers or any(map(_SITES_COOKIE.search, headers.get_all("cookie")))
    lost = lost_a_parameter(served, address, page)
    title = verifiable_title(suggester.context, page, call.parameter("lang")) if has_login or lost else ""
    return {"panel": "off"} if lost and not title else {"panel": served.settings.panel, "title": title}


def _number(text: str, advice: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) <= _MAX_DIGITS):
        raise RefusedError(400, advice)
    return int(text)


async def site_map(call: Call) -> http.Response:
    """Answer with the opened part of the map, or with `node` some children of one node. The trail is the tab's."""
    (tab, page), query = call.trail(), call.request.query
    node, start = query.get("node"), _number(query.get("from", "0"), "Give from=, the number of children to skip.")
    if page is None or (suggester := call.suggester()) is None:
        return answers.data({"nodes": []})
    context = suggester.context
    explorer = suggester.section(Map).explorer(context)
    visit = Visit(context, [*tab, page], call.identity.visitor)
    nodes = explorer.opened(visit) if node is None else explorer.children(node, start, visit)
    return answers.data({"nodes": nodes})


async def prefetch(call: Call) -> http.Response:
    """The Speculation Rules that a page's header names."""
    saves_data = call.request.headers.get("save-data", "").lower().startswith("on")
    page, urls = call.trail()[1], []
    if page is not None and not saves_data and (suggester := call.suggester()):
        urls = suggester.to_prefetch(page)
    rules = {"prefetch": [{"source": "list", "urls": urls}]} if urls else {}
    return answers.private(msgspec.json.encode(rules), "application/speculationrules+json")
