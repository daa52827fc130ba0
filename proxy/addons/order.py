"""The addons in their order."""

from collections.abc import Sequence
from pathlib import Path

from proxy.addons.background import Background
from proxy.addons.deadlines import Deadlines
from proxy.addons.endpoints import Endpoints
from proxy.addons.forward import Forward
from proxy.addons.guard import Firewall, Password
from proxy.addons.hosts import Hosts
from proxy.addons.max_forwards import MaxForwards
from proxy.addons.origin_name import OriginName
from proxy.addons.overlay import OverlayFlag
from proxy.addons.own_traffic import OwnTraffic
from proxy.addons.pages import Pages
from proxy.addons.refusals import Refusals
from proxy.addons.reverse import Reverse
from proxy.addons.slow_clients import SlowClients
from proxy.addons.streaming import Streaming
from proxy.certificate_name import has_two_names
from proxy.forward.people import People
from proxy.mitm.layers import ForwardLayers, ReverseLayers
from proxy.site.permissions import CHECKS_PER_MINUTE, Permissions
from proxy.site.reading import Reading
from proxy.site.state import ServedSite
from proxy.tracking.rates import RateLimit
from proxy.tracking.spool import Spool
from proxy.tracking.writer import ReportWriter
from recommender.settings import Settings
from recommender.site import Site
from recommender.store.redis.connection import Store

_REDIS_SECONDS = 5


def assemble(
    sites: Sequence[Site],
    settings: Settings,
    redis_url: str,
    *,
    forward: bool,
    shared: bool,
    off_loopback: bool = False,
) -> list[object]:
    """`shared` is true in a user's own mitmproxy, whose other traffic is left alone."""
    store = Store(redis_url, timeout=_REDIS_SECONDS)
    served = [
        ServedSite(site, store.site(site.name), settings.of_site(site.name), is_one_of_several=bool(settings.sites))
        for site in sites
    ]
    writer = ReportWriter(store, Spool(Path(settings.data), settings.spool_megabytes))
    reading = Reading(served, Permissions(served, RateLimit(CHECKS_PER_MINUTE).allows))

    def own(*addons: object) -> list[object]:
        return [OwnTraffic(addon) if shared else addon for addon in addons]

    if forward:
        from proxy.addons.home import Home  # it imports Jinja, which reverse mode does without

        people = People(settings.data, settings.proxy_password)
        proxy, home = Forward(served, people), Home(served, settings, people, reading, shared=shared)
        # The firewall and the password guard the whole proxy, so they see all traffic.
        entrance = [ForwardLayers(proxy.listed, shared), Firewall(proxy.listed, everyone=off_loopback)]
        if settings.proxy_password:
            entrance.append(Password(people))
        entrance += own(proxy, home)
    elif settings.sites:
        entrance = [ReverseLayers(), Hosts(served)]
    else:
        entrance = [ReverseLayers(), *own(Reverse(served[0]))]
        if has_two_names(sites[0], settings):
            entrance += own(OriginName(sites[0], settings))
    return entrance + own(
        MaxForwards(),
        Streaming(),
        *([] if shared and forward else [SlowClients()]),  # such a connection's next request may not be ours
        OverlayFlag(),
        Pages(),
        Refusals(),
        Endpoints(served, writer, reading, store),
        Deadlines(),
        Background(served, writer, store),
    )
