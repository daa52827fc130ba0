import asyncio
import logging
import time

from mitmproxy import http
from mitmproxy.connection import Client
from mitmproxy.proxy.server_hooks import ServerConnectionHookData
from mitmproxy.tls import TlsData

from proxy.mitm.connections import cancel_origins
from proxy.mitm.exchange import TIMED_OUT, origin_failure
from proxy.site.state import arrival_of

logger = logging.getLogger(__name__)

CONNECT_SECONDS = 10
_SECONDS_BETWEEN_WARNINGS = 10


class Deadlines:
    """Times out an origin that does not connect or answer, and logs a warning. mitmproxy would keep waiting.

    A client has one request at a time, since HTTP/2 is off.
    """

    def __init__(self) -> None:
        self._waiting: dict[Client, tuple[float, http.HTTPFlow]] = {}
        self._connecting: dict[Client, float] = {}
        self._warned = -float("inf")

    def running(self) -> None:
        self._sweeper = asyncio.create_task(self._sweep())

    def request(self, flow: http.HTTPFlow) -> None:
        if flow.response is None and (arrival := arrival_of(flow)):
            self._waiting[flow.client_conn] = (time.monotonic() + arrival.served.settings.origin_timeout_seconds, flow)

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        self._waiting.pop(flow.client_conn, None)

    def server_connect(self, data: ServerConnectionHookData) -> None:
        self._connecting[data.client] = time.monotonic() + CONNECT_SECONDS

    def server_connected(self, data: ServerConnectionHookData) -> None:
        if not data.server.tls:
            self._connecting.pop(data.client, None)

    def tls_established_server(self, data: TlsData) -> None:
        self._connecting.pop(data.context.client, None)

    def client_disconnected(self, client: Client) -> None:
        self._waiting.pop(client, None)
        self._connecting.pop(client, None)

    def error(self, flow: http.HTTPFlow) -> None:
        arrival, cause = arrival_of(flow), origin_failure(flow)
        if arrival and cause is not None and time.monotonic() - self._warned > _SECONDS_BETWEEN_WARNINGS:
            self._warned = time.monotonic()
            logger.warning("%s failed: %s", arrival.served.site.origin, cause)

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(0.25)
            now = time.monotonic()
            for client in [client for client, (deadline, _) in self._waiting.items() if deadline < now]:
                self._waiting.pop(client)[1].metadata[TIMED_OUT] = True
                cancel_origins(client)
            for client in [client for client, deadline in self._connecting.items() if deadline < now]:
                del self._connecting[client]
                cancel_origins(client)
