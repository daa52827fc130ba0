import json
from collections.abc import Sequence

from mitmproxy import http

from proxy import answers
from proxy.mitm.exchange import DIRECT
from proxy.site.state import ServedSite
from recommender.settings import Settings


class Home:
    """Answers what is asked of the forward proxy's own address. `shared` is true in a user's own mitmproxy."""

    def __init__(self, sites: Sequence[ServedSite], settings: Settings, *, shared: bool) -> None:
        self._sites = sites

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        if flow.metadata.get(DIRECT):
            flow.response = self._own_page(flow)

    def _own_page(self, flow: http.HTTPFlow) -> http.Response:
        if flow.request.path == "/_footpath/health":
            return answers.data({"status": "ok"})
        if flow.request.path != "/_footpath/proxy.pac":
            return answers.refusal(404, "This is a proxy. Name it in your browser's proxy settings.")
        hosts = json.dumps(sorted(served.site.name.strip("[]") for served in self._sites))
        route = json.dumps(f"PROXY {flow.request.host_header}; DIRECT")
        script = (
            f'function FindProxyForURL(url, host) {{\n  return {hosts}.indexOf(host) < 0 ? "DIRECT" : {route};\n}}\n'
        )
        return answers.private(script.encode(), "application/x-ns-proxy-autoconfig")
