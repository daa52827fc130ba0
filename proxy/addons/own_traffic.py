from collections.abc import Callable
from typing import Any

from mitmproxy.connection import Client
from mitmproxy.flow import Flow
from mitmproxy.tls import TlsData

from proxy.mitm.layers import is_claimed


class OwnTraffic:
    """Wraps an addon in a user's own mitmproxy, so that it sees only the traffic of Footpath's sites."""

    def __init__(self, addon: object) -> None:
        self._addon = addon

    def __getattr__(self, hook: str) -> Callable[..., object]:
        handler = getattr(self._addon, hook)
        return lambda *about: handler(*about) if all(is_claimed(_client_of(one)) for one in about) else None


def _client_of(about: Any) -> Client:
    if isinstance(about, Flow):
        return about.client_conn
    return about if isinstance(about, Client) else (about.context if isinstance(about, TlsData) else about).client
