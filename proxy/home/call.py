"""A request to the proxy's own address, and who may make it."""

import socket
from collections.abc import Sequence
from typing import NamedTuple

from mitmproxy import http

from proxy.addresses import parse_address
from proxy.forward.people import People
from proxy.site.reading import Reading
from proxy.site.state import ServedSite
from recommender.settings import Settings


class Call(NamedTuple):
    flow: http.HTTPFlow
    sites: Sequence[ServedSite]
    settings: Settings
    shared: bool  # in a user's own mitmproxy, which has its own authority and fixed sites
    added: Sequence[str]  # the owner's additions when this worker started
    people: People
    reading: Reading

    @property
    def request(self) -> http.Request:
        return self.flow.request

    @property
    def home(self) -> str:
        """The first page's path. A user's own mitmproxy leaves us only what is under /_footpath/."""
        return "/_footpath/" if self.shared else "/"

    def field(self, name: str) -> str:
        return str(self.request.urlencoded_form.get(name, "")).encode(errors="replace").decode().strip()


def is_cross_origin(request: http.Request) -> bool:
    """Whether another page sent this. Same-site is not enough, as a listed site may be that."""
    if (site := request.headers.get("sec-fetch-site")) is not None:
        return bool(site != "same-origin")
    return request.headers.get("origin") not in (None, f"http://{request.host_header}")


def is_own_address(host: str, port: int, own: tuple[str, int]) -> bool:
    """Whether a host and port name `own`, the address at which a connection reached the proxy."""
    if port != own[1]:
        return False
    ours = parse_address(own[0])
    if address := parse_address(host):
        return address == ours
    is_local = ours is not None and ours.is_loopback
    return host.lower() == socket.gethostname().lower() or (is_local and host.lower() == "localhost")
