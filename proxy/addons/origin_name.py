import asyncio

from mitmproxy.proxy.server_hooks import ServerConnectionHookData
from mitmproxy.tls import TlsData

from proxy.certificate_name import certificate_name
from recommender.settings import Settings
from recommender.site import Site


class OriginName:
    """Sets the TLS server name (SNI) to the one on the origin's certificate. It probes again after a failure."""

    def __init__(self, site: Site, settings: Settings) -> None:
        self._site = site
        self._settings = settings
        self._name: asyncio.Task[str] | None = None

    async def server_connect(self, data: ServerConnectionHookData) -> None:
        self._name = self._name or asyncio.create_task(certificate_name(self._site, self._settings))
        data.server.sni = await asyncio.shield(self._name)

    def server_connect_error(self, data: ServerConnectionHookData) -> None:
        self._name = None

    def tls_failed_server(self, data: TlsData) -> None:
        self._name = None
