"""Which of a site's two names its origin has a certificate for."""

import asyncio
import functools
import ssl

from ada_url import URL

from recommender.settings import Settings
from recommender.site import Site

_SECONDS = 5


def has_two_names(site: Site, settings: Settings) -> bool:
    """Whether an HTTPS origin is asked for the public host. Only the operator's name counts, never a request's."""
    return settings.keep_host and bool(site.public) and site.origin.startswith("https:")


async def certificate_name(site: Site, settings: Settings) -> str:
    """Return the public host if the origin is asked for it and proves it in a handshake, or else the origin's."""
    origin = URL(site.origin)
    own = origin.hostname.strip("[]")
    if not has_two_names(site, settings):
        return own
    public = URL(site.public).hostname.strip("[]")
    try:
        async with asyncio.timeout(_SECONDS):
            trust = _trust(settings.origin_ca)
            _, writer = await asyncio.open_connection(own, int(origin.port or 443), ssl=trust, server_hostname=public)
    except OSError:
        return own
    writer.transport.abort()
    return public


@functools.cache
def _trust(authorities: str) -> ssl.SSLContext:
    context = ssl.create_default_context(cafile=authorities or None)
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # as lenient as mitmproxy's handshake
    return context
