"""mitmproxy without its tools and default addons, serving a socket that is already open."""

import asyncio
import socket
import ssl
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from cryptography import x509
from mitmproxy import ctx, http
from mitmproxy.addons.proxyserver import Proxyserver
from mitmproxy.addons.tlsconfig import TlsConfig
from mitmproxy.certs import Cert, CertStore, CertStoreEntry
from mitmproxy.connection import Connection, Server
from mitmproxy.master import Master
from mitmproxy.options import Options
from mitmproxy.proxy.context import Context
from mitmproxy.proxy.mode_servers import ServerInstance
from mitmproxy.tls import TlsData

from proxy.addresses import parse_address
from proxy.mitm import speedups


class OriginTls(TlsConfig):
    """TLS towards the origin only. mitmproxy's own addon would make a certificate authority that nobody needs."""

    name = "tlsconfig"

    def configure(self, updated: set[str]) -> None:
        pass

    def request(self, flow: http.HTTPFlow) -> None:
        pass


class Signer(NamedTuple):
    """How forward mode opens one host's HTTPS."""

    key_file: Path  # its authority's key and certificate
    chain: str  # PEM certificates to send after the host's own
    origin_ca: str


class ForwardTls(OriginTls):
    """TLS towards browsers too. Each host has its own authority, and its own trust in its origin."""

    def __init__(self, signers: Mapping[str, Signer]) -> None:
        self._signers = signers
        self._stores: dict[str, CertStore] = {}
        for host, signer in signers.items():
            store = CertStore.from_files(signer.key_file, signer.key_file.with_name("mitmproxy-dhparam.pem"))
            if signer.chain:
                store.default_chain_certs = list(map(Cert, x509.load_pem_x509_certificates(signer.chain.encode())))
            self.certstore = self._stores[host] = store  # mitmproxy reads only its Diffie-Hellman parameters

    def get_cert(self, conn_context: Context) -> CertStoreEntry:
        # mitmproxy would also name the proxy's own address, which breaks the constraints.
        host = _host_of(conn_context.server)
        address = parse_address(host)
        return self._stores[host].get_cert(host, [x509.IPAddress(address) if address else x509.DNSName(host)])

    def tls_start_server(self, tls_start: TlsData) -> None:
        signer = self._signers.get(_host_of(tls_start.conn))
        trust_for_origins(signer.origin_ca if signer else "")
        super().tls_start_server(tls_start)


def _host_of(server: Connection) -> str:
    assert isinstance(server, Server)
    assert server.address
    return server.address[0].lower()


async def run(addons: list[object], signers: Mapping[str, Signer], origin_ca: str, *, idle_seconds: int) -> None:
    """Run until shut down. `signers` has forward mode's hosts, and is empty in reverse mode."""
    master = Master(Options(server=False, tcp_timeout=idle_seconds))
    speedups.apply(master)
    master.addons.add(Proxyserver(), *addons, ForwardTls(signers) if signers else OriginTls())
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
