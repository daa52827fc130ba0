from collections.abc import Sequence

from ada_url import URL
from mitmproxy import http

from proxy.forward import SIDE_PORT
from proxy.mitm.exchange import DIRECT
from proxy.site.state import Arrival, ServedSite


class Forward:
    """Recognises the listed sites among a browser's requests."""

    def __init__(self, sites: Sequence[ServedSite]) -> None:
        self._sites: dict[tuple[str, int], ServedSite] = {}
        for served in sites:
            origin = URL(served.site.origin)
            for port in (SIDE_PORT, *([int(origin.port)] if origin.port else [80, 443])):
                self._sites[origin.hostname.strip("[]"), port] = served

    def listed(self, host: str, port: int) -> ServedSite | None:
        return self._sites.get((host.lower(), port))

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        request = flow.request
        if not flow.metadata.get(DIRECT) and (served := self.listed(request.host, request.port)):
            origin = URL(request.url).origin
            Arrival(served, origin, origin, flow.client_conn.peername[0]).attach(flow)
