"""A person's own reading as HTML, for the proxy's home page and for a frame in the panel.

The frame is at another origin than the site, whose scripts must not learn what was read elsewhere.
"""

import time
from collections.abc import Iterable, Mapping
from html import escape
from itertools import chain, zip_longest
from pathlib import Path

from mitmproxy import http

from proxy import answers
from proxy.answers import RefusedError
from proxy.routes.call import Call
from proxy.site.reading import Card, Reading, Shelf
from proxy.site.state import Login, ServedSite
from proxy.tracking.identity import owner, pseudonyms_of
from recommender.library.collection import Place
from recommender.sections import labels_in
from recommender.translations import RIGHT_TO_LEFT, language_of

MAX_QUERY = 200  # characters
FOUND, CHANGED, SUGGESTED, LATEST = 20, 50, 6, 8
STYLE = Path(__file__).with_suffix(".css")


async def reading_html(
    reading: Reading,
    visitors: Mapping[ServedSite, int],
    shelf: Shelf,
    text: str,
    labels: Mapping[str, str],
    **kept: str,
) -> str:
    """Return a search form with what it found for `text`, or else the lists. The form sends the fields `kept` again."""
    text = text.strip()[:MAX_QUERY]
    history = await reading.history(shelf, visitors)
    if text:
        cards = await shelf.allowed(map(shelf.card, shelf.collection.find(text, history)), FOUND, text)
        body = _list(labels["reading_found"], cards, history) or f"<p>{escape(labels['reading_none'])}</p>"
    else:
        changed = await shelf.allowed(shelf.changed(history), CHANGED)
        latest = await shelf.allowed(map(shelf.card, history), LATEST)
        body = (
            _list(labels["reason_changed_since"], changed, history, removal=labels["reading_removed"])
            + _list(labels["reading_related"], await _suggested(shelf, latest, history, visitors), history)
            + _list(labels["reading_latest"], latest, history)
        ) or f"<p>{escape(labels['reading_empty'])}</p>"
    unseen = (
        served for served in visitors if served.site.name in shelf.collection.restricted and not shelf.logins(served)
    )
    notes = (f"<p>{escape(labels['reading_login'].replace('{site}', served.site.name))}</p>" for served in unseen)
    hidden = "".join(f'<input type="hidden" name="{name}" value="{escape(value)}">' for name, value in kept.items())
    prompt = escape(labels["reading_search"])
    return (
        f'<div class="reading"><form role="search">{hidden}<input type="search" name="q" value="{escape(text)}" '
        f'maxlength="{MAX_QUERY}" placeholder="{prompt}" aria-label="{prompt}" dir="auto">'
        f"<button>{escape(labels['reading_find'])}</button></form>{body}{''.join(notes)}</div>"
    )


async def _suggested(
    shelf: Shelf, latest: list[Card], history: Mapping[Place, float], visitors: Mapping[ServedSite, int]
) -> list[Card]:
    """The unread pages of other sites that concern the latest reading, for each page in turn."""
    related = [await shelf.related(card.place, shelf.sites, visitors) for card in latest]
    places = dict.fromkeys(chain.from_iterable(zip_longest(*related)))
    return await shelf.allowed((shelf.card(place) for place in places if place and place not in history), SUGGESTED)


def _list(heading: str, cards: Iterable[Card], history: Mapping[Place, float], removal: str = "") -> str:
    """With `removal`, the cards' lines are new sentences, and that is said of a page which has none."""
    tag, items = "ins" if removal else "span", ""
    for card in cards:
        lines = "".join(f'<{tag} dir="auto">{escape(line)}</{tag}>' for line in card.lines)
        day = [time.strftime("%Y-%m-%d", time.localtime(history[card.place]))] if card.place in history else []
        facts = " · ".join([card.place.site, *day, *([removal] if removal and not lines else [])])
        link = f'<a href="{escape(card.origin + card.address)}" target="_top" dir="auto">{escape(card.title)}</a>'
        items += f"<li>{link}{lines}<small>{escape(facts)}</small></li>"
    return items and f"<h3>{escape(heading)}</h3><ul>{items}</ul>"


async def reading_frame(reading: Reading, call: Call) -> http.Response:
    arrival, settings = call.arrival, call.served.settings
    if not arrival.is_own_page:
        raise RefusedError(403, "Your reading is on the proxy's home page.")
    language = language_of(call.parameter("lang"), settings.locale)
    labels, scheme = labels_in(language, settings.labels), call.parameter("scheme")
    scheme = scheme if scheme in ("light", "dark") else "light dark"

    def logins(served: ServedSite) -> Login:
        return call.login if served is call.served else served.login_of(arrival.person)

    if arrival.person:
        visitors = pseudonyms_of(arrival.person, reading.sites.values())
    else:
        visitors = {} if (visitor := owner(call.request, arrival)) is None else {call.served: visitor}
    shelf = await reading.shelf(logins, call.browser)
    content = await reading_html(reading, visitors, shelf, _typed(call), labels, lang=language, scheme=scheme)
    page = (
        f'<!doctype html><html lang="{language}" dir="{"rtl" if language in RIGHT_TO_LEFT else "ltr"}">'
        f'<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f'<meta name="color-scheme" content="{scheme}"><title>{escape(labels["reading"])}</title>'
        f"<style>body {{ max-width: 44em; margin: auto; padding: 8px; font: 14px/1.35 system-ui }}"
        f"{STYLE.read_text()}</style>"
        f"<main>{content}</main>"
    )
    response = answers.private(page.encode(), "text/html; charset=utf-8")
    policy = f"default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors {arrival.origin}"
    response.headers["Content-Security-Policy"] = policy
    response.headers["Referrer-Policy"] = "same-origin"
    return response


def _typed(call: Call) -> str:
    """Only the frame's own form may search. A site that could would learn from the time that each search takes."""
    headers = call.request.headers
    is_own = headers.get("referer", "").startswith(f"{call.arrival.side}/") or headers.get("sec-fetch-site") == "none"
    return call.parameter("q") if is_own else ""
