"""Behind a login, a page is named only to someone whom the site lets open it. This asks the site, page by page."""

import asyncio
import hashlib
import time
from collections.abc import Callable, Container, Iterable
from itertools import islice
from weakref import WeakValueDictionary

from ada_url import URL
from cachetools import TTLCache
from mitmproxy import http

from proxy.site.asking import CONNECTIONS, Browser, Client, headers_for, login_sent, sites_own, text_of
from proxy.site.state import Arrival, Login, ServedSite
from recommender.catalog.page import About, Page
from recommender.catalog.page_index import PageIndex
from recommender.catalog.words import bag
from recommender.sections.access import OPEN, REFUSED, PageWords
from recommender.site import without_www
from recommender.store import catalog
from recommender.suggester import Suggester

CHECKS_PER_MINUTE = 600  # for one network address
CACHE_SECONDS = 50
MAX_ROUNDS = 12
MAX_CHECKS = 40  # for one answer

_CACHE_BYTES = 16 << 20
_ENTRY_BYTES = 600
_AT_ONCE = 3  # for one login: PHP serves one request of a session at a time, and the visitor's own must not wait long
_MAX_PENDING = 500
# The panel waits 8 seconds, for the open page's check and then the answer.
_CHECK_SECONDS = 4
_ANSWER_SECONDS = 3

type _Key = tuple[bytes, str, float]  # a visitor's digest, a page, and its change


class _Visitor:
    """Whoever sends these headers to this site."""

    def __init__(self, served: ServedSite, login: Login, browser: Browser) -> None:
        self.served, self.address, self.headers = served, browser.address, headers_for(served, login, browser)
        self.digest = hashlib.sha256(repr((served.site.name, self.headers)).encode()).digest()


class Permissions:
    def __init__(self, sites: Iterable[ServedSite], within_rate: Callable[[str], bool]) -> None:
        """`within_rate` counts one check for a network address, and says whether it may be made."""
        self._within_rate = within_rate
        self._clients = {served: Client(served) for served in sites}
        self._hosts = {without_www(served.site.name): served for served in self._clients}
        self._fetched = TTLCache[_Key, PageWords](
            _CACHE_BYTES, CACHE_SECONDS, lambda: time.monotonic(), lambda found: _ENTRY_BYTES + found.size
        )
        self._pending: dict[_Key, asyncio.Task[PageWords]] = {}
        self._turns = WeakValueDictionary[bytes, asyncio.Semaphore]()

    def login_in(self, request: http.Request, arrival: Arrival) -> Login:
        if arrival.login is not None:
            return sites_own(arrival.login)
        served = arrival.served
        # A remote page may ask at another site's host, and that site's login must not be shown to this one.
        if arrival.remote and self._hosts.get(without_www(URL(arrival.request_origin).hostname), served) is not served:
            return ()
        return login_sent(request)

    async def allows(
        self,
        served: ServedSite,
        login: Login,
        address: str,
        *texts: str,
        browser: Browser | None = None,
        changed: float = 0,
    ) -> bool:
        """Whether the site lets a login open a page, and shows it every word of `texts` there.

        Where they came with a change, give its time, so that no check from before it is used.
        """
        if (suggester := served.suggester) is None:
            return not served.settings.crawl_headers
        if not suggester.is_behind_login:
            return True
        # Only what the crawler has fetched is fetched, since any other address may act.
        if not (name := served.page_of(address)) or not suggester.is_public(name):
            return False
        visitor = _Visitor(served, login, browser or Browser())
        return (await self._check(visitor, suggester, suggester.context.numbers[name], changed)).has(*texts)

    async def answer[T](
        self,
        served: ServedSite,
        login: Login,
        browser: Browser,
        suggester: Suggester,
        make: Callable[[Suggester], T],
        within: Container[int] | None = None,
    ) -> T:
        """Return what `make` makes of a suggester that names only pages `within` these that a login can open."""
        visitor, urls = _Visitor(served, login, browser), suggester.context.pages.urls
        checked: dict[int, PageWords] = {}
        deadline = time.monotonic() + _ANSWER_SECONDS

        def fetched(page: int) -> PageWords | None:
            if within is not None and page not in within:
                return REFUSED
            if not suggester.is_behind_login:
                return OPEN
            return checked.get(page) or self._fetched.get((visitor.digest, urls[page], 0))

        for _ in range(MAX_ROUNDS):
            limited, access = suggester.limited(fetched)
            made = make(limited)
            if not access.wanted:
                return made
            pages = list(islice(access.wanted, MAX_CHECKS - len(checked)))
            if not pages or (left := deadline - time.monotonic()) <= 0:
                break
            checks = {page: asyncio.create_task(self._check(visitor, suggester, page)) for page in pages}
            await asyncio.wait(checks.values(), timeout=left)
            checked |= {page: REFUSED if check.cancel() else check.result() for page, check in checks.items()}
        return make(suggester.limited(lambda page: fetched(page) or REFUSED)[0])

    async def _check(self, visitor: _Visitor, suggester: Suggester, page: int, changed: float = 0) -> PageWords:
        key = visitor.digest, suggester.context.pages.urls[page], changed
        if found := self._fetched.get(key):
            return found
        if key not in self._pending:
            if len(self._pending) >= _MAX_PENDING or not self._within_rate(visitor.address):
                return REFUSED
            self._pending[key] = asyncio.create_task(self._fetch(key, visitor, suggester, page))
            self._pending[key].add_done_callback(lambda _: self._pending.pop(key))
        return await asyncio.shield(self._pending[key])  # others may be waiting for it too

    async def _fetch(self, key: _Key, visitor: _Visitor, suggester: Suggester, page: int) -> PageWords:
        """Only the site's own answer is remembered, so that a failure refuses a page just once."""
        served, context = visitor.served, suggester.context
        # Those with no login have no session to hold up.
        turn = self._turns.setdefault(visitor.digest, asyncio.Semaphore(_AT_ONCE if visitor.headers else CONNECTIONS))
        try:
            async with asyncio.timeout(_CHECK_SECONDS):
                if not (crawled := await _crawled(served, context.pages, page)):
                    return REFUSED
                async with turn:
                    body = await self._clients[served].get(context.address(page).partition("#")[0], visitor.headers)
        except TimeoutError:
            return REFUSED
        if body is None:
            return REFUSED
        opening = context.pages.descriptions.get(page, "")
        found = await asyncio.to_thread(lambda: PageWords.shown(text_of(body), crawled, opening)) if body else REFUSED
        self._fetched[key] = found
        return found


async def _crawled(served: ServedSite, pages: PageIndex, page: int) -> Page | None:
    """Return the words by which a page is told from a refusal. While Redis is away, its description must do."""
    url = pages.urls[page]
    if (records := await served.query(catalog.find, [url])) is not None:
        return next((record for record in records if record.public), None)
    if not (opening := pages.descriptions.get(page)):
        return None
    return Page(url=url, public=True, title=pages.titles[page], about=About(words=bag(opening)))
