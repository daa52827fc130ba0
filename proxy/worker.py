"""One proxy process: mitmproxy with only the addons that we need, on a socket that the supervisor opened."""

import asyncio
import contextlib
import ipaddress
import logging
import resource
import socket
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from mitmproxy import connection, ctx, http

from proxy.addons.order import assemble
from proxy.addons.slow_clients import NEXT_REQUEST_SECONDS
from proxy.forward.authority import authority_for, stored_authorities
from proxy.mitm import server
from recommender.settings import Settings
from recommender.site import Site

DRAIN_SECONDS = 5
_FIRST_REQUEST_SECONDS = 1  # a browser tries again if an idle connection closes, but not if a new one does


class Lifetime:
    """Accepts connections until told to stop, then lets the requests in flight finish."""

    def __init__(self, mode: str, listener: socket.socket, ready: Callable[[], None], stop: threading.Event) -> None:
        self._mode = mode
        self._listener = listener
        self._ready = ready
        self._stop = stop
        self._busy: set[connection.Client] = set()
        self._new: dict[connection.Client, float] = {}

    async def running(self) -> None:
        self._server = await server.accept(self._mode, self._listener)
        self._ready()
        threading.Thread(target=self._wait_for_stop, daemon=True).start()

    def _wait_for_stop(self) -> None:
        self._stop.wait()
        asyncio.run_coroutine_threadsafe(self._drain(), ctx.master.event_loop)

    def client_connected(self, client: connection.Client) -> None:
        self._new[client] = time.monotonic() + _FIRST_REQUEST_SECONDS

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        self._new.pop(flow.client_conn, None)
        self._busy.add(flow.client_conn)

    def response(self, flow: http.HTTPFlow) -> None:
        self._busy.discard(flow.client_conn)

    def client_disconnected(self, client: connection.Client) -> None:
        self._new.pop(client, None)
        self._busy.discard(client)

    async def _drain(self) -> None:
        self._server.close()
        deadline = time.monotonic() + DRAIN_SECONDS
        while True:
            await asyncio.sleep(0.05)
            now = time.monotonic()
            if now > deadline or not (self._busy or any(now < until for until in self._new.values())):
                break
        # What is left is idle, or a stream that never ends.
        logging.disable()
        ctx.master.shutdown()


def serve(
    sites: Sequence[Site],
    settings: Settings,
    redis_url: str,
    forward: bool,
    chains: Mapping[str, str],
    listener: socket.socket,
    ready: Callable[[], None],
    stop: threading.Event,
) -> None:
    """`chains` has, by an authority's name, the certificates that lead from it to a `SessionRoot`."""
    # mitmproxy's warnings quote requests and name visitors' addresses.
    logging.getLogger("mitmproxy").setLevel(logging.ERROR)
    # Each visitor needs two descriptors, and the usual soft limit is 1,024 or less.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65_536)), hard))
    off_loopback = not ipaddress.ip_address(listener.getsockname()[0]).is_loopback
    addons = assemble(sites, settings, redis_url, forward=forward, shared=False, off_loopback=off_loopback)
    addons.append(Lifetime("regular" if forward else f"reverse:{sites[0].origin}", listener, ready, stop))
    signers = _signers(sites, settings, chains) if forward else {}
    asyncio.run(server.run(addons, signers, settings.origin_ca, idle_seconds=NEXT_REQUEST_SECONDS))


def _signers(sites: Sequence[Site], settings: Settings, chains: Mapping[str, str]) -> dict[str, server.Signer]:
    authorities = stored_authorities(Path(settings.data))
    return {
        site.name.strip("[]"): server.Signer(
            authority.key_file, chains.get(authority.name, ""), settings.of_site(site.name).origin_ca
        )
        for site in sites
        if (authority := authority_for(site.name, authorities))
    }
