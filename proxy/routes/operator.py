"""The routes that the dashboard links to: the click overlay, and leaving a staff member's browser uncounted."""

import re

from mitmproxy import http

from proxy import answers
from proxy.answers import RefusedError
from proxy.routes.call import Call
from proxy.tracking.identity import set_cookie
from recommender.staff.members import COOKIE
from recommender.store import overlays

# No frames, so that no other site can trick a visitor into pressing the button.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'"


async def staff_page(call: Call) -> http.Response:
    if COOKIE in call.request.cookies:
        state, choice, button = "not counted", "count", "Count them again"
    else:
        state, choice, button = "counted", "skip", "Leave my visits out"
    form = f'<form method="post" action="staff-choice"><button name="choice" value="{choice}">{button}</button></form>'
    if call.is_staff and COOKIE not in call.request.cookies:
        state = "not counted, because of its address or a cookie of the site's"
    page = (
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>Your own visits</title>'
        '<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">'
        '<meta name="robots" content="noindex"><style>button{font:inherit;padding:.4em 1em}</style>'
        '<body style="font:1.1rem/1.5 system-ui;max-width:32rem;margin:20vh auto;padding:1rem">'
        f"<h1>Your own visits</h1><p>Visits from this browser are <strong>{state}</strong>.</p>{form}"
        '<p>The choice is kept in a cookie, so make it in each browser that you use. <a href="/">To the site</a></p>'
    )
    response = answers.private(page.encode(), "text/html; charset=utf-8")
    response.headers["Content-Security-Policy"] = _POLICY
    return response


async def staff_choice(call: Call) -> http.Response:
    response = answers.redirect("/_footpath/staff")
    set_cookie(response, call.arrival, "1" if call.request.raw_content == b"choice=skip" else "", COOKIE)
    return response


async def overlay(call: Call) -> http.Response:
    """Answer with one page's click counts. The body is a one-time secret from the dashboard."""
    secret = call.request.raw_content or b""
    if not re.fullmatch(rb"[0-9a-f]{32}", secret):
        raise RefusedError(400, "Open the overlay from the dashboard.")
    if (found := await call.served.query(overlays.take, secret.decode())) is None:
        raise RefusedError(404, "This overlay has been used or has expired. Open it again from the dashboard.")
    return answers.private(found, "application/json")
