"""One proxy process: mitmproxy with only the addons that we need, on a socket that the supervisor opened."""

import asyncio
import contextlib
import gc
import ipaddress
import logging
import resource
import socket
import ssl
import threading
import time
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

from mitmproxy import connection, http
from mitmproxy.addonmanager import AddonManager
from mitmproxy.addons.proxyserver import Proxyserver
from mitmproxy.addons.tlsconfig import TlsConfig
from mitmproxy.hooks import Hook
from mitmproxy.master import Master
from mitmproxy.options import Options
from mitmproxy.proxy.mode_servers import ServerInstance

from proxy.addons.order import OPTIONS, assemble
from proxy.forward.authority import authority_folder
from recommender.settings import Settings
from recommender.site import Site

logger = logging.getLogger(__name__)

DRAIN_SECONDS = 5


class OriginTls(TlsConfig):
    """TLS towards the origin only. mitmproxy's own would make a certificate authority that nobody needs."""

    name = "tlsconfig"

    def configure(self, updated: set[str]) -> None:
        pass

    def request(self, flow: http.HTTPFlow) -> None:
        pass


class Dispatch(AddonManager):
    """Looks each hook's handlers up once. mitmproxy does it for every event, since its addons can change."""

    def __init__(self, master: Master) -> None:
        super().__init__(master)  # type: ignore[no-untyped-call]
        self._handlers: dict[str, list[Callable[..., Awaitable[None] | None]]] = {}

    async def handle_lifecycle(self, event: Hook) -> None:
        if (handlers := self._handlers.get(event.name)) is None:
            found = (getattr(addon, event.name, None) for addon in self.chain)
            handlers = self._handlers[event.name] = list(filter(None, found))
        arguments = event.args()
        for handler in handlers:
            try:
                if (waiting := handler(*arguments)) is not None:
                    await waiting
            except Exception:
                logger.exception("An addon failed in %s", event.name)


class Lifetime:
    """Accepts connections until told to stop, then lets the requests in flight finish."""

    def __init__(
        self, master: Master, mode: str, listener: socket.socket, ready: Callable[[], None], stop: threading.Event
    ) -> None:
        self._master = master
        self._mode = mode
        self._listener = listener
        self._ready = ready
        self._stop = stop
        self._busy: set[connection.Client] = set()

    async def running(self) -> None:
        instance = ServerInstance.make(self._mode, self._master.addons.get("proxyserver"))  # type: ignore[var-annotated]
        # asyncio accepts `backlog` connections in a row. With one, the workers share a burst between them.
        self._server = await asyncio.start_server(instance.handle_stream, sock=self._listener, backlog=1)
        self._listener.listen(1024)
        # Most of what a request allocates is freed without the collector, whose passes over old objects are waste.
        gc.freeze()
        gc.set_threshold(20_000)
        self._ready()
        threading.Thread(target=self._stop_when_told, daemon=True).start()

    def _stop_when_told(self) -> None:
        self._stop.wait()
        asyncio.run_coroutine_threadsafe(self._drain(), self._master.event_loop)

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        self._busy.add(flow.client_conn)

    def response(self, flow: http.HTTPFlow) -> None:
        self._busy.discard(flow.client_conn)

    def client_disconnected(self, client: connection.Client) -> None:
        self._busy.discard(client)

    async def _drain(self) -> None:
        self._server.close()
        deadline = time.monotonic() + DRAIN_SECONDS
        while True:
            await asyncio.sleep(0.05)
            if not self._busy or time.monotonic() > deadline:
                break
        # What is left is idle, or a stream that never ends.
        logging.disable()
        self._master.shutdown()


def serve(
    sites: Sequence[Site],
    settings: Settings,
    redis_url: str,
    forward: bool,
    listener: socket.socket,
    ready: Callable[[], None],
    stop: threading.Event,
) -> None:
    # mitmproxy's warnings quote requests and name visitors' addresses.
    logging.getLogger("mitmproxy").setLevel(logging.ERROR)
    # A developer's check of the types in each message, which takes a tenth of a small request's time.
    http.MessageData.__post_init__ = lambda self: None  # type: ignore[method-assign]
    # Each visitor needs two descriptors, and the usual soft limit is 1,024 or less.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65_536)), hard))

    async def run() -> None:
        master = Master(Options(confdir=str(authority_folder(Path(settings.data))), server=False))
        master.addons = Dispatch(master)
        lifetime = Lifetime(master, "regular" if forward else f"reverse:{sites[0].origin}", listener, ready, stop)
        off_loopback = not ipaddress.ip_address(listener.getsockname()[0]).is_loopback
        master.addons.add(  # type: ignore[no-untyped-call]
            Proxyserver(),
            TlsConfig() if forward else OriginTls(),
            *assemble(sites, settings, redis_url, forward=forward, off_loopback=off_loopback),
            lifetime,
        )
        trusted = settings.origin_ca or ssl.get_default_verify_paths().cafile
        master.options.update(**OPTIONS, ssl_verify_upstream_trusted_ca=trusted, upstream_cert=False)
        await master.run()

    asyncio.run(run())
