from typing import Literal

import msgspec
from mitmproxy import http

from proxy import answers
from proxy.answers import RefusedError
from proxy.routes.call import Call
from proxy.tracking.identity import new_secret, set_cookie


class _Consent(msgspec.Struct):
    choice: Literal["remember", "anonymous", "off"]


async def consent(call: Call) -> http.Response:
    """Keeps the visitor's choice, in their own browser."""
    try:
        choice = msgspec.json.decode(call.request.raw_content or b"", type=_Consent).choice
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise RefusedError(400, 'Send {"choice": "remember"}, "anonymous" or "off".') from None
    response = answers.done()
    if choice == "off":
        set_cookie(response, call.arrival, "off")
    elif choice == "anonymous":
        # Where everyone is remembered, having no cookie would mean getting a new id.
        set_cookie(response, call.arrival, "anonymous" if call.served.settings.identify == "always" else "")
    elif call.request.headers.get("sec-gpc") != "1":
        set_cookie(response, call.arrival, call.identity.secret or new_secret())
    return response
