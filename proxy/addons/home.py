from collections.abc import Awaitable, Sequence

from mitmproxy import http
from mitmproxy.proxy.server_hooks import ServerConnectionHookData

from proxy import answers
from proxy.forward.listing import read_added
from proxy.forward.people import People
from proxy.home import routes
from proxy.home.call import Call, is_own_address
from proxy.home.set_up import CHECK_DOMAIN
from proxy.mitm.connections import close_origins
from proxy.mitm.exchange import DIRECT, MAX_OWN_BODY
from proxy.site.reading import Reading
from proxy.site.state import ServedSite
from recommender.settings import Settings


class Home:
    """Answers what is asked of the forward proxy's own address. `shared` is true in a user's own mitmproxy."""

    def __init__(
        self, sites: Sequence[ServedSite], settings: Settings, people: People, reading: Reading, *, shared: bool
    ) -> None:
        self._sites, self._settings, self._shared = sites, settings, shared
        self._people, self._reading = people, reading
        self._added = [] if shared else read_added(settings.data)

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        request = flow.request
        if flow.response:
            return
        if flow.metadata.get(DIRECT) or is_own_address(request.host, request.port, flow.client_conn.sockname[:2]):
            flow.metadata[DIRECT] = True
            # With an answer in place, the body is read and not passed on. This one stands only if that is too large.
            flow.response = answers.refusal(413, f"The limit is {MAX_OWN_BODY} bytes.")
        elif request.host.endswith(CHECK_DOMAIN):
            flow.response = answers.done()

    def request(self, flow: http.HTTPFlow) -> Awaitable[None] | None:
        """It is no coroutine itself, so that the sites' own requests have nothing to wait for."""
        return self._respond(flow) if flow.metadata.get(DIRECT) else None

    async def _respond(self, flow: http.HTTPFlow) -> None:
        call = Call(flow, self._sites, self._settings, self._shared, self._added, self._people, self._reading)
        flow.response = await routes.answer(call)

    def server_connected(self, data: ServerConnectionHookData) -> None:
        # Through a tunnel to the proxy itself, anyone would seem to be the account that runs it.
        assert data.server.peername
        if is_own_address(*data.server.peername[:2], data.client.sockname[:2]):
            close_origins(data.client)
