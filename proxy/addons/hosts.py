from collections.abc import Sequence
from weakref import WeakKeyDictionary

from ada_url import URL
from mitmproxy import http
from mitmproxy.connection import Client
from mitmproxy.proxy.server_hooks import ServerConnectionHookData
from mitmproxy.tls import TlsData

from proxy import answers
from proxy.addons.origin_name import OriginName
from proxy.addons.reverse import Reverse
from proxy.addresses import is_loopback
from proxy.mitm.layers import POOL
from proxy.mitm.server import trust_for_origins
from proxy.site.remote import is_preview, named_site, origins_of
from proxy.site.state import ServedSite, arrival_of, is_ours
from recommender.site import port_of, without_www


class _VirtualHost:
    """One site's origin address, and the addons that handle its requests."""

    def __init__(self, served: ServedSite) -> None:
        origin = URL(served.site.origin)
        self.served, self.reverse, self.name = served, Reverse(served), OriginName(served.site, served.settings)
        self.scheme, self.host = origin.protocol[:-1].encode(), origin.hostname.strip("[]")
        self.port = port_of(origin)


class Hosts:
    """A reverse proxy for several origins, chosen by a request's Host. Any other host is refused."""

    def __init__(self, sites: Sequence[ServedSite]) -> None:
        self._hosts = {without_www(served.site.name): _VirtualHost(served) for served in sites}
        self._by_origin = {origin: host for host in self._hosts.values() for origin in origins_of(host.served.site)}
        # A server in front sends the requests for all sites over one connection, though one at a time.
        self._current = WeakKeyDictionary[Client, _VirtualHost]()

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        request = flow.request
        if (vhost := self._host_for(flow)) is None:
            flow.response = answers.refusal(421, "Footpath serves no site of this name.")
            return
        self._current[flow.client_conn], flow.metadata[POOL] = vhost, vhost
        request.data.scheme, request.data.host, request.data.port = vhost.scheme, vhost.host, vhost.port
        vhost.reverse.requestheaders(flow)

    def _host_for(self, flow: http.HTTPFlow) -> _VirtualHost | None:
        request = flow.request
        by_host = self._hosts.get(_host_in(request.authority or request.headers.get("host", "")))
        if not is_ours(flow) or (by_host and request.headers.get("sec-fetch-site") == "same-origin"):
            return by_host
        # A site that is not proxied asks at any name of Footpath's.
        by_page = self._by_origin.get(request.headers.get("origin", "")) or self._hosts.get(named_site(request))
        # Scripts are the same for all, and a load balancer asks by address.
        is_for_all = request.path.partition("?")[0].endswith((".js", "/health"))
        # With one site, it is plain which a preview on this machine is of. That site decides whether to answer.
        first = next(iter(self._hosts.values()))
        is_trial = is_preview(request.headers.get("origin", ""), first.served.site) or is_loopback(named_site(request))
        return by_page or by_host or (first if is_for_all or (is_trial and len(self._hosts) == 1) else None)

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        if arrival_of(flow):
            flow.metadata[POOL].reverse.responseheaders(flow)

    async def server_connect(self, data: ServerConnectionHookData) -> None:
        if data.server.tls:
            await self._current[data.client].name.server_connect(data)

    def server_connect_error(self, data: ServerConnectionHookData) -> None:
        self._current[data.client].name.server_connect_error(data)

    def tls_start_server(self, data: TlsData) -> None:
        trust_for_origins(self._current[data.context.client].served.settings.origin_ca)

    def tls_failed_server(self, data: TlsData) -> None:
        self._current[data.context.client].name.tls_failed_server(data)


def _host_in(header: str) -> str:
    host = header.lower() if header.endswith("]") else header.lower().rsplit(":", 1)[0]
    return without_www(host.removesuffix("."))
