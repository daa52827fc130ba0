"""The addons in their order, and the mitmproxy options that they rely on."""

from collections.abc import Sequence
from pathlib import Path

from proxy.addons.background import Background
from proxy.addons.deadlines import Deadlines
from proxy.addons.endpoints import Endpoints
from proxy.addons.forward import Forward
from proxy.addons.guard import Fence, Password
from proxy.addons.overlay import OverlayFlag
from proxy.addons.pages import Pages
from proxy.addons.refusals import Refusals
from proxy.addons.reverse import Reverse
from proxy.addons.slow_clients import SlowClients
from proxy.addons.streaming import Streaming
from proxy.site.state import ServedSite
from proxy.tracking.spool import Spool
from proxy.tracking.writer import ReportWriter
from recommender.settings import Settings
from recommender.site import Site
from recommender.store.redis.connection import Store

OPTIONS = {
    # Reports and suggestions need no origin, and a connection made early may be stale when it is needed.
    "connection_strategy": "lazy",
    "keep_host_header": True,
    # mitmproxy's HTTP/2 buffers a download without bound when the client stalls, and blocks a sixth long request.
    "http2": False,
    "websocket": False,
    "rawtcp": True,
}
_REDIS_SECONDS = 5


def assemble(
    sites: Sequence[Site], settings: Settings, redis_url: str, *, forward: bool, off_loopback: bool = False
) -> list[object]:
    store = Store(redis_url, timeout=_REDIS_SECONDS)
    served = [ServedSite(site, store.site(site.name), settings) for site in sites]
    writer = ReportWriter(store, Spool(Path(settings.data), settings.spool_megabytes))
    entrance: list[object]
    if forward:
        proxy = Forward(served)
        entrance = [proxy, Fence(proxy.listed, everyone=off_loopback)]
        if settings.proxy_password:
            entrance.append(Password(settings.proxy_password))
    else:
        entrance = [Reverse(served[0])]
    return [
        *entrance,
        Streaming(),
        SlowClients(),
        OverlayFlag(),
        Pages(),
        Refusals(),
        Endpoints(settings, writer),
        Deadlines(settings.origin_timeout_seconds),
        Background(served, writer, store),
    ]
