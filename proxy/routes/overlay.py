import re

from mitmproxy import http

from proxy import answers
from proxy.answers import RefusedError
from proxy.routes.call import Call
from recommender.store import overlays


async def overlay(call: Call) -> http.Response:
    """Answer with one page's click counts. The body is a one-time secret from the dashboard."""
    secret = call.request.raw_content or b""
    if not re.fullmatch(rb"[0-9a-f]{32}", secret):
        raise RefusedError(400, "Open the overlay from the dashboard.")
    if (found := await call.served.ask(overlays.take, secret.decode())) is None:
        raise RefusedError(404, "This overlay has been used or has expired. Open it again from the dashboard.")
    return answers.private(found, "application/json")
