"""Choosing the TLS server name for an origin: its own host, or the site's public one."""

import asyncio
import functools
import ssl

from ada_url import URL

from recommender.settings import Settings
from recommender.site import Site

_SECONDS = 5


def has_two_names(site: Site, settings: Settings) -> bool:
    """Whether an HTTPS origin gets the public host as Host. Only the configured name counts, never a request's."""
    return settings.keep_host and bool(site.public) and site.origin.startswith("https:")


async def certificate_name(site: Site, settings: Settings) -> str:
    """Return the public host if `keep_host` sends it and the origin's certificate covers it, or else the origin's."""
    origin = URL(site.origin)
    own = origin.hostname.strip("[]")
    if not has_two_names(site, settings):
        return own
    public = URL(site.public).hostname.strip("[]")
    try:
        async with asyncio.timeout(_SECONDS):
            trust = _ssl_context(settings.origin_ca)
            _, writer = await asyncio.open_connection(own, int(origin.port or 443), ssl=trust, server_hostname=public)
    except OSError:
        return own
    writer.transport.abort()
    return public


@functools.cache
def _ssl_context(authorities: str) -> ssl.SSLContext:
    context = ssl.create_default_context(cafile=authorities or None)
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # as lenient as mitmproxy's handshake
    return context
