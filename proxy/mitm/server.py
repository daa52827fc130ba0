"""mitmproxy without its tools and default addons, serving a socket that is already open."""

import asyncio
import socket
import ssl
from pathlib import Path

from mitmproxy import ctx, http
from mitmproxy.addons.proxyserver import Proxyserver
from mitmproxy.addons.tlsconfig import TlsConfig
from mitmproxy.master import Master
from mitmproxy.options import Options
from mitmproxy.proxy.mode_servers import ServerInstance

from proxy.mitm import speedups


class OriginTls(TlsConfig):
    """TLS towards the origin only. mitmproxy's own addon would make a certificate authority that nobody needs."""

    name = "tlsconfig"

    def configure(self, updated: set[str]) -> None:
        pass

    def request(self, flow: http.HTTPFlow) -> None:
        pass


async def run(addons: list[object], authority: Path, origin_ca: str, *, forward: bool, idle_seconds: int) -> None:
    """Run until shut down. `authority` is the folder of the authority that signs for forward mode's sites."""
    master = Master(Options(confdir=str(authority), server=False, tcp_timeout=idle_seconds))
    speedups.apply(master)
    master.addons.add(Proxyserver(), *([TlsConfig(), *addons] if forward else [*addons, OriginTls()]))
    master.options.update(upstream_cert=False, connection_strategy="lazy")
    trust_for_origins(origin_ca)
    await master.run()


def trust_for_origins(authorities: str) -> None:
    """Have the next handshake trust a PEM file, or else the system's authorities. mitmproxy has one option for all."""
    wanted = authorities or ssl.get_default_verify_paths().cafile
    if ctx.options.ssl_verify_upstream_trusted_ca != wanted:
        ctx.options.update(ssl_verify_upstream_trusted_ca=wanted)


async def accept(mode: str, listener: socket.socket) -> asyncio.Server:
    instance = ServerInstance.make(mode, ctx.master.addons.get("proxyserver"))  # type: ignore[var-annotated]
    # asyncio accepts `backlog` connections in a row. With one, the workers share a burst between them.
    server = await asyncio.start_server(instance.handle_stream, sock=listener, backlog=1)
    listener.listen(1024)
    return server
