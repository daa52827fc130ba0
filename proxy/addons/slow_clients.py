import asyncio
import time

from mitmproxy import http
from mitmproxy.connection import Client

from proxy.counters import counts
from proxy.mitm.connections import close_client

FIRST_REQUEST_SECONDS = 20
# A front server must close an idle connection first, or it may send a request into one that we are closing.
# Traefik keeps one for 90 s, Caddy for 120 s, and Google Cloud's load balancers for 600 s.
NEXT_REQUEST_SECONDS = 620
OWN_BODY_SECONDS = 10


class SlowClients:
    """Closes connections that do not get to the end of a request. Trickling bytes does not buy more time."""

    def __init__(self) -> None:
        self._deadlines: dict[Client, float] = {}

    def running(self) -> None:
        self._sweeper = asyncio.create_task(self._sweep())

    def client_connected(self, client: Client) -> None:
        self._deadlines[client] = time.monotonic() + FIRST_REQUEST_SECONDS

    def http_connected(self, flow: http.HTTPFlow) -> None:
        self._deadlines.pop(flow.client_conn, None)

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        if flow.request.stream:  # an upload may take as long as the origin allows
            self._deadlines.pop(flow.client_conn, None)
        else:
            self._deadlines[flow.client_conn] = time.monotonic() + OWN_BODY_SECONDS

    def response(self, flow: http.HTTPFlow) -> None:
        assert flow.response
        if flow.response.status_code != 101 and flow.request.timestamp_end:
            self._deadlines[flow.client_conn] = time.monotonic() + NEXT_REQUEST_SECONDS

    def client_disconnected(self, client: Client) -> None:
        self._deadlines.pop(client, None)
        close_client(client)  # mitmproxy leaves the socket open if it was interrupted while closing it

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(1)
            now = time.monotonic()
            for client in [client for client, deadline in self._deadlines.items() if deadline < now]:
                del self._deadlines[client]
                counts["connections_timed_out"] += 1
                close_client(client)
