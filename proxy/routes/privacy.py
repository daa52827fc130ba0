"""The page of privacy choices, which any site may link to. Its script draws the switches."""

from collections.abc import Mapping
from html import escape

import msgspec
from mitmproxy import http

from proxy import answers
from proxy.routes.call import Call
from recommender.labels import PANEL_LABELS
from recommender.sections import labels_in
from recommender.translations import LANGUAGES, RIGHT_TO_LEFT, language_of

# No frames, so that no other site can trick a visitor into pressing a switch.
_POLICY = "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self'; frame-ancestors 'none'"
_OF_PROXY = ["privacy_intro", "privacy_searches", "my_data_leaving_detail"]
_OF_PERSON = ["remember_detail", "opt_out_detail", "status_remembered"]


async def privacy_page(call: Call) -> http.Response:
    """It is the same for every visitor of one language."""
    request, settings = call.request, call.served.settings
    if call.arrival.remote and "origin" not in request.headers:
        # A choice must be made on the site's own origin, where tracker_js/remote shows the choices in a dialog.
        return answers.redirect(f"{call.arrival.remote}{call.served.site.home}#footpath-privacy")
    is_guest = call.served.site.is_guest
    if (
        is_guest
        and call.arrival.request_origin != call.arrival.side
        and "text/html" in request.headers.get("accept", "")
    ):
        return answers.redirect(call.arrival.side + request.path)
    accepted = (tag.partition(";")[0].strip().lower() for tag in request.headers.get("accept-language", "").split(","))
    preferred = next((tag for tag in accepted if tag.partition("-")[0] in LANGUAGES), "")
    language = language_of(call.parameter("lang"), preferred, settings.locale)
    labels, direction = labels_in(language, settings.labels), "rtl" if language in RIGHT_TO_LEFT else "ltr"
    if is_guest:  # it is the proxy that counts, and not the site
        labels |= {name: labels[f"proxy_{name}"] for name in _OF_PROXY + _OF_PERSON * bool(call.arrival.person)}
    parts = ["privacy_intro", "privacy_details", *(["privacy_searches"] if settings.search_terms else [])]
    intro = " ".join(labels[name] for name in parts)
    if request.headers.get("accept") == "application/json":  # for that dialog
        return answers.data({"language": language, "direction": direction, "intro": intro, "labels": labels})
    response = answers.private(_page(language, direction, intro, labels).encode(), "text/html; charset=utf-8")
    response.headers["Content-Security-Policy"] = _POLICY
    return response


def _page(language: str, direction: str, intro: str, labels: Mapping[str, str]) -> str:
    labels = {name: text for name, text in labels.items() if name in PANEL_LABELS}
    title, back = escape(labels["privacy"]), escape(labels["privacy_back"])
    return f"""<!doctype html>
<html lang="{language}" dir="{direction}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="robots" content="noindex">
<title>{title}</title>
<script type="module" blocking="render" src="/_footpath/privacy.js"></script>
<main data-labels="{escape(msgspec.json.encode(labels).decode())}">
<a href="/">{back}</a>
<h1>{title}</h1>
<p>{escape(intro)}</p>
</main>
"""
