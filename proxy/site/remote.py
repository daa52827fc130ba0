"""Sites whose pages do not pass through Footpath, and whose script tag names Footpath's own host."""

import functools

from mitmproxy import http

from recommender.site import Site, without_www


@functools.lru_cache(256)
def origins_of(site: Site) -> frozenset[str]:
    """The addresses at which visitors have a site's pages, with and without `www.`."""
    scheme, _, host = site.origins[0].partition("://")
    return frozenset(f"{scheme}://{prefix}{without_www(host)}" for prefix in ("", "www."))


def remote_page(request: http.Request, site: Site, asked_at: str) -> str:
    """Return the origin of the site's page that asks from another address than `asked_at`, or "".

    A link to one of our routes sends no Origin, and names its site in the query.
    """
    headers = request.headers
    page = headers.get("origin") or (site.origins[0] if named_site(request) == without_www(site.name) else "")
    # A server in front may have ended TLS without saying so.
    is_here = page.partition("//")[2] == asked_at.partition("//")[2] or headers.get("sec-fetch-site") == "same-origin"
    return page if page in origins_of(site) and not is_here else ""


def named_site(request: http.Request) -> str:
    return without_www(request.query.get("site", "")) if b"site=" in request.data.path else ""


def withholds_cookies(request: http.Request) -> bool:
    """Whether a remote page's browser keeps our cookie back. Only over HTTPS does it say that it does not."""
    return request.headers.get("sec-fetch-site") != "same-site"


def let_read(response: http.Response, page: str) -> None:
    response.headers["Access-Control-Allow-Origin"] = page
    response.headers["Access-Control-Allow-Credentials"] = "true"
    response.headers["Access-Control-Expose-Headers"] = "Footpath-Off, Footpath-Resumed"
