import json
from collections.abc import Sequence

from ada_url import URL
from mitmproxy import http

from proxy import answers
from proxy.mitm.exchange import DIRECT
from proxy.site.state import Arrival, ServedSite


class Forward:
    """Recognises the listed sites among a browser's requests, and serves the PAC file."""

    def __init__(self, sites: Sequence[ServedSite]) -> None:
        self._sites: dict[tuple[str, int], ServedSite] = {}
        for served in sites:
            origin = URL(served.site.origin)
            for port in [int(origin.port)] if origin.port else [80, 443]:
                self._sites[origin.hostname.strip("[]"), port] = served

    def listed(self, host: str, port: int) -> ServedSite | None:
        return self._sites.get((host.lower(), port))

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        request = flow.request
        if flow.metadata.get(DIRECT):
            flow.response = self._own_page(flow)
        elif served := self.listed(request.host, request.port):
            origin = URL(request.url).origin
            Arrival(served, origin, origin, flow.client_conn.peername[0]).attach(flow)

    def _own_page(self, flow: http.HTTPFlow) -> http.Response:
        if flow.request.path == "/_footpath/health":
            return answers.data({"status": "ok"})
        if flow.request.path != "/_footpath/proxy.pac":
            return answers.refusal(404, "This is a proxy. Name it in your browser's proxy settings.")
        hosts = json.dumps(sorted({host for host, _ in self._sites}))
        route = json.dumps(f"PROXY {flow.request.host_header}; DIRECT")
        script = (
            f'function FindProxyForURL(url, host) {{\n  return {hosts}.indexOf(host) < 0 ? "DIRECT" : {route};\n}}\n'
        )
        return answers.private(script.encode(), "application/x-ns-proxy-autoconfig")
