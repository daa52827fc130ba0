import functools
import re

from ada_url import URL
from mitmproxy import http

from proxy import answers
from proxy.addresses import TrustedProxies, map_cookie, map_links, map_url
from proxy.site.remote import remote_page
from proxy.site.state import Arrival, ServedSite, arrival_of, is_ours
from recommender.dimensions.countries import country_code

_HOST = re.compile(r"(?:[A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(?::\d{1,5})?")
# CGI and WSGI read an underscore in a name as a dash.
_FORWARDING = re.compile(rb"forwarded|x[-_]forwarded[-_]|x[-_]real[-_]ip|proxy-authorization$", re.I)
# What a front server says of the user, such as X-Forwarded-User. We state the visitor's and the site's address anew.
_PASSED_ON = re.compile(rb"x-forwarded-(?!(?:for|host|server|port|proto|protocol|scheme|ssl)$)", re.I)
_ADDRESSES = ("location", "content-location", "access-control-allow-origin")
_REFRESH = re.compile(r"(?:https?:)?//.*")


class Reverse:
    """A reverse proxy for one origin, which sees each request as if it had been browsed at its own address.

    With `keep_host`, the origin sees the public address instead.
    """

    def __init__(self, served: ServedSite) -> None:
        self._served = served
        self._site = served.site
        self._origin = URL(served.site.origin)
        self._host, self._scheme = self._origin.host, self._origin.protocol[:-1]
        self._trusted = TrustedProxies(served.settings.trusted_proxies)

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        request, headers = flow.request, flow.request.headers
        address, scheme = self._take_forwarding(headers, flow.client_conn.peername[0])
        named = request.authority or headers.get("host", self._host if request.is_http10 else "")
        if (request_origin := _origin_of(scheme, named)) is None:
            flow.response = answers.refusal(400, "The Host header is not a host.")
            return
        if is_ours(flow):
            remote = remote_page(request, self._site, request_origin, address)
            public, country = remote or self._site.public or request_origin, self._named_country(flow)
            moved = public != self._site.origin
            Arrival(self._served, public, request_origin, address, moved, country, remote).attach(flow)
            return
        public = self._site.public or request_origin
        Arrival(self._served, public, request_origin, address, public != self._site.origin).attach(flow)
        seen_as = public if self._served.settings.keep_host else self._site.origin
        scheme, _, host = seen_as.partition("://")
        request.authority = ""
        headers["Host"] = host
        # Frameworks check Origin against these, so they must all name the same address.
        added = {b"X-Forwarded-For": address, b"X-Forwarded-Proto": scheme, b"X-Forwarded-Host": host}
        headers.fields += tuple((name, value.encode()) for name, value in added.items())
        for name in ("Origin", "Referer", "Destination"):
            if (value := headers.get(name)) and (value == public or value.startswith(public + "/")):
                headers[name] = seen_as + value.removeprefix(public)

    def _named_country(self, flow: http.HTTPFlow) -> str | None:
        header = self._served.settings.country_header
        believed = header and flow.client_conn.peername[0] in self._trusted
        return country_code(flow.request.headers.get(header, "")) if believed else None

    def _take_forwarding(self, headers: http.Headers, peer: str) -> tuple[str, str]:
        """Return the visitor's address and scheme, and remove the forwarding headers that the origin must not see."""
        fields = headers.fields
        if not any(map(_FORWARDING.match, [name for name, _ in fields if name[:1] in b"FfXxPp"])):
            return peer, "http"
        if peer not in self._trusted:
            headers.fields = tuple(field for field in fields if not _FORWARDING.match(field[0]))
            return peer, "http"
        address = self._trusted.visitor(peer, headers.get("x-forwarded-for", ""))
        scheme = "https" if headers.get("x-forwarded-proto", "").startswith("https") else "http"
        real = [(b"X-Real-IP", address.encode())] if "x-real-ip" in headers else []
        forwarded = [field for field in fields if _PASSED_ON.match(field[0]) or not _FORWARDING.match(field[0])]
        headers.fields = (*forwarded, *real)
        return address, scheme

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        arrival = arrival_of(flow)
        if arrival is None or not arrival.moved or is_ours(flow):
            return
        assert flow.response
        headers, old, new = flow.response.headers, self._site.origin, arrival.origin
        present = {name.lower() for name, _ in headers.fields}
        for name in _ADDRESSES:
            if name.encode() in present and not (name == "location" and self._only_changes_scheme(flow, headers[name])):
                headers[name] = map_url(headers[name], old, new)
        if b"link" in present:
            headers.set_all("link", [map_links(links, old, new) for links in headers.get_all("link")])
        if b"refresh" in present:
            headers["refresh"] = _REFRESH.sub(lambda url: map_url(url[0], old, new), headers["refresh"])
        if b"set-cookie" in present:
            hosts = self._origin.hostname, URL(new).hostname
            headers.set_all("set-cookie", [map_cookie(cookie, *hosts) for cookie in headers.get_all("set-cookie")])
        if b"alt-svc" in present:  # it would send browsers to a port of ours that does not exist
            del headers["alt-svc"]

    def _only_changes_scheme(self, flow: http.HTTPFlow, location: str) -> bool:
        """Whether the origin redirects to the same page over HTTPS. Mapping that address would make a loop."""
        return self._scheme == "http" and location == f"https://{self._host}{flow.request.path}"


@functools.lru_cache(256)
def _origin_of(scheme: str, host: str) -> str | None:
    url = f"{scheme}://{host}"
    return URL(url).origin if _HOST.fullmatch(host) and URL.can_parse(url) else None
