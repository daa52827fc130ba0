import msgspec
from mitmproxy import http

from proxy import answers
from proxy.answers import RefusedError
from proxy.routes.call import Call


async def prefetch(call: Call) -> http.Response:
    """The Speculation Rules that a page's header names."""
    url = call.request.query.get("url", "")
    if not call.pages.is_own(url):
        raise RefusedError(400, "Give url=, a page of this site.")
    saves_data = call.request.headers.get("save-data", "").lower().startswith("on")
    page, urls = call.pages.page(url), []
    if page is not None and not saves_data and (suggester := await call.suggester()):
        urls = suggester.to_prefetch(page)
    rules = {"prefetch": [{"source": "list", "urls": urls}]} if urls else {}
    return answers.private(msgspec.json.encode(rules), "application/speculationrules+json")
