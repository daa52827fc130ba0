"""The catalog in Redis. The proxy imports this, so it stays light."""

import secrets
import time
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import batched, islice

import msgspec
from msgspec import Struct

from recommender.catalog.page import Link, Note, Page, Price, Role
from recommender.store.redis.connection import SiteStore
from recommender.urls import MAX_PAGE_LENGTH

MAX_CHECKS = 1000
MAX_OFFERED = 2000
MAX_CHANGES = 2000  # the pages whose latest change is logged
CHECK_PAUSE_SECONDS = 60

_encode = msgspec.msgpack.Encoder().encode
_page = msgspec.msgpack.Decoder(Page).decode
_note = msgspec.msgpack.Decoder(Note).decode
_price = msgspec.msgpack.Decoder(Price | None).decode
_PARTS = [f"catalog:{part}" for part in "state pages notes withdrawn reached products confirmed changes listed".split()]

# ARGV: the terms, a new epoch, the login and the time. Earlier releases stored the login as the terms.
_BEGIN = """
local terms, login = unpack(redis.call('HMGET', KEYS[1], 'terms', 'login'))
if terms == ARGV[3] and terms ~= '' then
  redis.call('HSET', KEYS[1], 'terms', ARGV[1], 'login', ARGV[3])
elseif terms ~= ARGV[1] then
  redis.call('UNLINK', unpack(KEYS, 2))
  redis.call('HDEL', KEYS[1], 'gate', 'listed', 'feeds', 'status', 'expired')
  redis.call('HSET', KEYS[1], 'terms', ARGV[1], 'epoch', ARGV[2], 'login', ARGV[3])
  redis.call('HSET', KEYS[1], 'logged', redis.call('HINCRBY', KEYS[1], 'version', 1))
elseif (login or '') ~= ARGV[3] then
  redis.call('HDEL', KEYS[1], 'expired')
  redis.call('HSET', KEYS[1], 'epoch', ARGV[2], 'login', ARGV[3], 'ordered', ARGV[4])
end
return redis.call('HGET', KEYS[1], 'epoch')
"""
# After the epoch come triples: which of KEYS, a field, and its value, or none to delete it. The seventh is sorted.
# The eighth logs each page's latest change by its version, and has all that came after the version `logged`.
_WRITE = f"""
if redis.call('HGET', KEYS[1], 'epoch') ~= ARGV[1] then return 0 end
local changed, version = false, (redis.call('HGET', KEYS[1], 'version') or 0) + 1
for at = 2, #ARGV, 3 do
  local key, field, value = KEYS[tonumber(ARGV[at])], ARGV[at + 1], ARGV[at + 2]
  if key == KEYS[7] then
    if value == '' then redis.call('ZREM', key, field) else redis.call('ZADD', key, value, field) end
  elseif (redis.call('HGET', key, field) or '') ~= value then
    if value == '' then redis.call('HDEL', key, field) else redis.call('HSET', key, field, value) end
    changed = changed or key == KEYS[2] or (key == KEYS[1] and field == 'gate')
    if key == KEYS[2] then redis.call('ZADD', KEYS[8], version, field) end
    if key == KEYS[4] then redis.call('HINCRBY', KEYS[1], 'withdrawals', 1) end
  end
end
if changed then
  local excess = redis.call('ZCARD', KEYS[8]) - {MAX_CHANGES}
  local dropped = excess > 0 and redis.call('ZPOPMIN', KEYS[8], excess)
  local logged = dropped and dropped[#dropped] or redis.call('HGET', KEYS[1], 'logged') or version - 1
  redis.call('HSET', KEYS[1], 'version', version, 'logged', logged)
end
return 1
"""
_CHANGES = """
local state = redis.call('HMGET', KEYS[1], 'version', 'logged')
local version, since = tonumber(state[1] or 0), tonumber(ARGV[1])
if since > version or since < tonumber(state[2] or version) then return false end
return {version, redis.call('ZRANGE', KEYS[2], '(' .. since, '+inf', 'BYSCORE')}
"""
_REQUEST = """
redis.call('ZREMRANGEBYSCORE', KEYS[2], '-inf', ARGV[2] - ARGV[3])
local room = tonumber(ARGV[4])
if redis.call('ZCARD', KEYS[1]) < room and redis.call('ZCARD', KEYS[2]) < 10 * room
    and redis.call('ZADD', KEYS[2], 'NX', ARGV[2], ARGV[1]) == 1 then
  redis.call('ZADD', KEYS[1], 'NX', ARGV[2], ARGV[1])
end
"""


class Status(Struct, frozen=True, kw_only=True):
    public: int = 0
    waiting: int = 0  # pages in line to be fetched
    failing: int = 0  # pages that gave no answer, and will be tried again
    refusals: dict[str, int] = {}  # the pages that are not public, by reason
    views: int = 0  # the newest, which set the order of the crawl
    views_outside: int = 0  # those of pages that are not in the catalog
    views_past_limit: int = 0  # those of pages that it has no room for
    problem: str = ""  # why the crawl cannot go on, while it cannot
    updated: float = 0


def load(site: SiteStore) -> dict[str, Page]:
    """Every page that was fetched, public or not."""
    found, links = {}, dict[Link, Link]()
    for _, raw in _scan(site, "catalog:pages"):
        page = _page(raw)
        # Every page repeats the menu, so this saves most of the memory.
        found[page.url], page.links = page, tuple(map(links.setdefault, page.links, page.links))
    return found


def find(site: SiteStore, urls: list[str]) -> list[Page]:
    return [_page(raw) for raw in site.redis.hmget(site.key("catalog:pages"), urls) if raw] if urls else []


def reached(site: SiteStore) -> set[str]:
    """The pages that a link or a sitemap leads to, of those that would otherwise be masked."""
    return {url.decode() for url, _ in _scan(site, "catalog:reached")}


def reached_among(site: SiteStore, urls: Sequence[str]) -> set[str]:
    marks = site.redis.hmget(site.key("catalog:reached"), urls)
    others = [url for url, mark in zip(urls, marks, strict=True) if not mark]
    return set(urls).difference(others) | {page.url for page in find(site, others) if page.public}


def version(site: SiteStore) -> int:
    """A number that goes up when a Page or the gate changes, and at no other time."""
    return int(_state(site, "version") or 0)


def changed_since(site: SiteStore, since: int) -> tuple[int, list[str]] | None:
    """The version, and the pages that came, changed or went after another. None if the log does not go back so far."""
    found = site.redis.eval(_CHANGES, 2, site.key("catalog:state"), site.key("catalog:changes"), since)
    return found and (found[0], [url.decode() for url in found[1]])


def lately_changed(site: SiteStore, count: int) -> list[str]:
    return [url.decode() for url in site.redis.zrange(site.key("catalog:changes"), -count, -1)]


def withdrawn(site: SiteStore) -> set[str]:
    """The pages that were public and no longer are. A proxy need not wait for a snapshot to learn of them."""
    return {url.decode() for url, _ in _scan(site, "catalog:withdrawn")}


def withdrawals(site: SiteStore) -> int:
    """A number that goes up when `withdrawn` changes."""
    return int(_state(site, "withdrawals") or 0)


def gate(site: SiteStore) -> str | None:
    """A page that answers 200 only with a login; "" if no page of the catalog needs one; None while unknown."""
    return _decoded(site, "gate", str)


def login_expired_at(site: SiteStore) -> str:
    """The page that showed the crawler's login to have expired, or "" while it works."""
    return (_state(site, "expired") or b"").decode()


def status(site: SiteStore) -> Status | None:
    return _decoded(site, "status", Status)


def listed(site: SiteStore) -> dict[str, str]:
    """The pages that the sitemaps list, each with its index.html spelling or ""."""
    return {url.decode(): spelling[1:].decode() for url, spelling in _scan(site, "catalog:listed")}


def feeds(site: SiteStore) -> list[str]:
    """The addresses of the RSS and Atom feeds that the home page announces."""
    return _decoded(site, "feeds", list[str]) or []


def notes(site: SiteStore) -> Iterable[tuple[str, Note]]:
    return ((url.decode(), _note(raw)) for url, raw in _scan(site, "catalog:notes"))


def request_check(site: SiteStore, page: str) -> None:
    """Ask the crawler to look at a page soon. A repeat within the pause, or a request to a full line, is dropped."""
    if page.startswith("/") and len(page) <= MAX_PAGE_LENGTH:
        keys = site.key("catalog:checks"), site.key("catalog:asked")
        site.redis.eval(_REQUEST, 2, *keys, page, time.time(), CHECK_PAUSE_SECONDS, MAX_CHECKS)


def take_checks(site: SiteStore, most: int) -> list[str]:
    return [page.decode() for page, _ in site.redis.zpopmin(site.key("catalog:checks"), most)]


def note_offered(site: SiteStore, pages: Iterable[str]) -> None:
    """Tell the crawler of pages that were suggested to visitors. Only the latest wait for it."""
    if offered := dict.fromkeys(islice(pages, MAX_OFFERED), time.time()):
        site.redis.zadd(site.key("catalog:offered"), offered)
        site.redis.zremrangebyrank(site.key("catalog:offered"), 0, -MAX_OFFERED - 1)


def take_offered(site: SiteStore) -> list[str]:
    return [page.decode() for page, _ in site.redis.zpopmin(site.key("catalog:offered"), MAX_OFFERED)]


def is_product(page: Page) -> bool:
    return page.about.role is Role.PRODUCT or page.about.price is not None


def products(site: SiteStore) -> set[str]:
    return {url.decode() for url, _ in _scan(site, "catalog:products")}


def confirmed_prices(site: SiteStore, since: float, until: float) -> dict[str, tuple[Price | None, float]]:
    """For each product that was last fetched between these times, its price then, and the time."""
    found: dict[str, tuple[Price | None, float]] = {}
    fetched = site.redis.zrange(site.key("catalog:confirmed"), since, until, byscore=True, withscores=True)
    for batch in batched(fetched, 1000):
        prices = site.redis.hmget(site.key("catalog:products"), [url for url, _ in batch])
        found |= {url.decode(): (raw and _price(raw), when) for (url, when), raw in zip(batch, prices, strict=True)}
    return found


def order_crawl(site: SiteStore) -> None:
    """Ask the crawler to fetch robots.txt, the sitemaps and every page again."""
    site.redis.hset(site.key("catalog:state"), "ordered", time.time())


def crawl_order(site: SiteStore) -> float:
    """When a crawl was last ordered, or 0."""
    return float(_state(site, "ordered") or 0)


def _state(site: SiteStore, field: str) -> bytes | None:
    raw: bytes | None = site.redis.hget(site.key("catalog:state"), field)
    return raw


def _decoded[T](site: SiteStore, field: str, kind: type[T]) -> T | None:
    return None if (raw := _state(site, field)) is None else msgspec.msgpack.decode(raw, type=kind)


def _scan(site: SiteStore, part: str) -> Iterable[tuple[bytes, bytes]]:
    pairs: Iterable[tuple[bytes, bytes]] = site.redis.hscan_iter(site.key(part), count=200)
    return pairs


class SupersededError(Exception):
    """The catalog was emptied, or given another login, since this writer began."""


class CatalogWriter:
    """Changes the catalog. `terms` stands for the crawler's address and whether it has a login, and `login` for which.

    Other terms empty the catalog, and another login orders a crawl. Each write is atomic and fails once either has
    happened, so pages read with a login never land in a catalog that another process began without one.
    """

    def __init__(self, site: SiteStore, terms: str = "", login: str = "") -> None:
        self._site = site
        self._keys = [site.key(part) for part in _PARTS]
        self._epoch = site.redis.eval(_BEGIN, len(_PARTS), *self._keys, terms, secrets.token_hex(8), login, time.time())
        # Earlier releases kept all the sitemaps' pages in one field.
        if (pages := _decoded(site, "listed", dict[str, str])) is not None:
            self.set_listed(pages)
            self._write((1, "listed", b""), (1, "busy", b""))

    def save(
        self, pages: Sequence[Page] = (), notes: Mapping[str, Note] | None = None, were_public: Container[str] = ()
    ) -> None:
        self._write(
            *((4, page.url, b"") for page in pages if page.public),
            *((4, page.url, b"1") for page in pages if not page.public and page.url in were_public),
            *((2, page.url, _encode(page)) for page in pages),
            *((3, url, _encode(note)) for url, note in (notes or {}).items()),
        )

    def confirm_product(self, url: str, note: Note, page: Page | None = None) -> None:
        """Record the fetch of a page that is or was a product. Without `page` it was as before."""
        offer = [] if page is None else [(6, url, _encode(page.about.price) if is_product(page) else b"")]
        self._write(*offer, (7, url, repr(note.checked).encode()))

    def forget(self, urls: Iterable[str]) -> None:
        self._write(*((key, url, b"") for url in urls for key in (2, 3, 4, 6, 7)))

    def set_gate(self, page: str | None) -> None:
        self._write((1, "gate", b"" if page is None else _encode(page)))

    def set_expired_at(self, page: str) -> None:
        self._write((1, "expired", page.encode()))

    def set_listed(self, pages: Mapping[str, str | None]) -> None:
        """Add pages with their spellings, or remove them with None. The "=" keeps "" from being no value."""
        for batch in batched(pages.items(), 500):
            self._write(*((9, url, b"" if spelling is None else f"={spelling}".encode()) for url, spelling in batch))

    def set_feeds(self, addresses: list[str]) -> None:
        self._write((1, "feeds", _encode(addresses)))

    def set_reached(self, urls: Iterable[str], reached: bool) -> None:
        for batch in batched(urls, 500):
            self._write(*((5, url, b"1" if reached else b"") for url in batch))

    def set_status(self, now: Status) -> None:
        self._write((1, "status", _encode(now)))

    def check(self) -> None:
        if _state(self._site, "epoch") != self._epoch:
            raise SupersededError

    def _write(self, *changes: tuple[int, str, bytes]) -> None:
        flat = [part for change in changes for part in change]
        if flat and not self._site.redis.eval(_WRITE, len(_PARTS), *self._keys, self._epoch, *flat):
            raise SupersededError
