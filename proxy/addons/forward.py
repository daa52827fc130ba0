from collections.abc import Sequence

from ada_url import URL
from mitmproxy import http

from proxy import answers
from proxy.answers import RefusedError
from proxy.forward import SIDE_PORT
from proxy.forward.people import People
from proxy.mitm.exchange import DIRECT
from proxy.rewriting.purpose import purpose_of
from proxy.site.asking import login_sent, sites_own
from proxy.site.state import Arrival, Login, ServedSite, is_ours


class Forward:
    """Recognises the listed sites among a browser's requests, and the person who makes them."""

    def __init__(self, sites: Sequence[ServedSite], people: People) -> None:
        self._people = people
        self._sites: dict[tuple[str, int], ServedSite] = {}
        for served in sites:
            origin = URL(served.site.origin)
            for port in (SIDE_PORT, *([int(origin.port)] if origin.port else [80, 443])):
                self._sites[origin.hostname.strip("[]"), port] = served

    def listed(self, host: str, port: int) -> ServedSite | None:
        return self._sites.get((host.lower(), port))

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        request = flow.request
        if flow.response or flow.metadata.get(DIRECT) or not (served := self.listed(request.host, request.port)):
            return
        origin = asked = URL(request.url).origin
        if request.port == SIDE_PORT:
            origin = f"{request.scheme}://{served.site.origin.partition('//')[2]}"
            if not is_ours(flow):
                is_link = request.path == "/"
                flow.response = answers.redirect(served.site.origin + served.site.home) if is_link else answers.done()
                return
        remote = origin if asked != origin == request.headers.get("origin") else ""
        arrival = Arrival(served, origin, asked, flow.client_conn.peername[0], remote=remote)
        try:
            self._with_person(arrival, flow).attach(flow)
        except RefusedError as refused:
            flow.response = answers.refusal(refused.status, str(refused))

    def _with_person(self, arrival: Arrival, flow: http.HTTPFlow) -> Arrival:
        """Keep the login of the person's last page. Requests to Footpath lack a cookie that is for one folder."""
        request, served = flow.request, arrival.served
        is_page = not is_ours(flow) and served.settings.crawl_headers and purpose_of(request.headers).is_page
        if not (is_page or is_ours(flow)) or not (person := self._people.behind(flow.client_conn)):
            return arrival
        sent = login_sent(request)
        if is_page and served.site.covers(request.path):
            served.logins[person.key] = sent
        return arrival._replace(person=person, login=_merged(served.login_of(person), sent))


def _merged(earlier: Login, sent: Login) -> Login:
    pairs = (pair.strip() for name, value in (*earlier, *sent) if name == "Cookie" for pair in value.split(";"))
    cookies = {pair.partition("=")[0]: pair for pair in pairs}
    return sites_own((*earlier, *sent, ("Cookie", "; ".join(cookies.values()))))
