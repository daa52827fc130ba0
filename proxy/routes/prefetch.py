import msgspec
from mitmproxy import http

from proxy import answers
from proxy.routes.call import Call


async def prefetch(call: Call) -> http.Response:
    """The Speculation Rules that a page's header names."""
    saves_data = call.request.headers.get("save-data", "").lower().startswith("on")
    page, urls = call.trail()[1], []
    if page is not None and not saves_data and (suggester := await call.suggester()):
        urls = suggester.to_prefetch(page)
    rules = {"prefetch": [{"source": "list", "urls": urls}]} if urls else {}
    return answers.private(msgspec.json.encode(rules), "application/speculationrules+json")
