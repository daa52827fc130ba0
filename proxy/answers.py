"""The responses that Footpath makes itself."""

import msgspec
from mitmproxy.http import Response

_PRIVATE = {"Cache-Control": "private, no-store", "X-Content-Type-Options": "nosniff"}


class RefusedError(Exception):
    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status


def private(body: bytes, content_type: str, status: int = 200) -> Response:
    return Response.make(status, body, {"Content-Type": content_type, **_PRIVATE})


def data(value: object, status: int = 200) -> Response:
    return private(msgspec.json.encode(value), "application/json", status)


def done() -> Response:
    response = Response.make(204, b"", dict(_PRIVATE))
    del response.headers["Content-Length"]
    return response


def redirect(address: str) -> Response:
    response = private(b"", "text/plain", 303)
    response.headers["Location"] = address
    return response


def refusal(status: int, reason: str) -> Response:
    response = data({"error": reason}, status)
    if status in (429, 503):
        response.headers["Retry-After"] = "60" if status == 429 else "5"
    return response


def origin_failed(timed_out: bool) -> Response:
    status, name = (504, "Gateway Timeout") if timed_out else (502, "Bad Gateway")
    page = (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{status} {name}</title>'
        '<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">'
        '<body style="font:1.1rem/1.5 system-ui;max-width:32rem;margin:20vh auto;padding:1rem">'
        f"<h1>The site is not answering</h1><p>{status} {name}: Footpath could not get this page from the site's "
        "origin server. Please try again in a moment.</p>"
    )
    return private(page.encode(), "text/html; charset=utf-8", status)
