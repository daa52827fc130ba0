"""Sites whose pages do not pass through Footpath, and whose script tag names Footpath's own host."""

import functools

from ada_url import URL
from mitmproxy import http

from proxy.addresses import is_loopback
from recommender.site import Site, without_www


@functools.lru_cache(256)
def origins_of(site: Site) -> frozenset[str]:
    """The addresses at which visitors have a site's pages, with and without `www.`."""
    scheme, _, host = site.origins[0].partition("://")
    return frozenset(f"{scheme}://{prefix}{without_www(host)}" for prefix in ("", "www."))


def is_preview(page: str, site: Site) -> bool:
    """Whether an origin on this machine may be a copy of a site, as `hugo server` or `jekyll serve` shows it.

    A site that is on this machine itself has only its own port, under any name. One with a public address is proxied.
    """
    if site.public or not _is_local(page):
        return False
    shown, own = URL(page), URL(site.origin)
    return not is_loopback(own.hostname) or (shown.protocol, shown.port) == (own.protocol, own.port)


def _is_local(origin: str) -> bool:
    return URL.can_parse(origin) and (url := URL(origin)).origin == origin and is_loopback(url.hostname)


def remote_page(request: http.Request, site: Site, request_origin: str, visitor: str) -> str:
    """Return the origin of the site's page that asks from another address than `request_origin`, or "".

    A link to one of our routes sends no Origin, and names its site in the query. `visitor` is a network address.
    """
    headers, named = request.headers, named_site(request)
    # Only Footpath's own machine may try the tag. A deployment is asked by its name, and from elsewhere.
    is_trial = is_loopback(visitor) and _is_local(request_origin)
    is_named = named == without_www(site.name) or (is_trial and not site.public and is_loopback(named))
    page = headers.get("origin") or (site.origins[0] if is_named else "")
    # A server in front may have ended TLS without saying so.
    is_same_host = page.partition("//")[2] == request_origin.partition("//")[2]
    is_here = is_same_host or headers.get("sec-fetch-site") == "same-origin"
    return page if not is_here and (page in origins_of(site) or (is_trial and is_preview(page, site))) else ""


def named_site(request: http.Request) -> str:
    return without_www(request.query.get("site", "")) if b"site=" in request.data.path else ""


def add_cors_headers(response: http.Response, page: str) -> None:
    response.headers["Access-Control-Allow-Origin"] = page
    response.headers["Access-Control-Allow-Credentials"] = "true"
    response.headers["Access-Control-Expose-Headers"] = "Footpath-Off, Footpath-Resumed"
