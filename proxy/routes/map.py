from mitmproxy import http

from proxy import answers
from proxy.answers import RefusedError
from proxy.routes.call import Call
from recommender.sections.context import Visit
from recommender.sections.map.section import Map

_MAX_DIGITS = 9


async def site_map(call: Call) -> http.Response:
    """Answer with the opened part of the map, or with `node` some children of one node. The trail is the tab's."""
    (tab, page), query = call.trail(), call.request.query
    node, start = query.get("node"), query.get("from", "0")
    if not (start.isascii() and start.isdigit() and len(start) <= _MAX_DIGITS):
        raise RefusedError(400, "Give from=, the number of children to skip.")
    if page is None or (suggester := await call.suggester()) is None:
        return answers.data({"nodes": []})
    context = suggester.context
    explorer, visit = suggester.section(Map).explorer(context), Visit(context, [*tab, page], call.identity.visitor)
    nodes = explorer.opened(visit) if node is None else explorer.children(node, int(start), visit)
    return answers.data({"nodes": nodes})
