"""Reading robots.txt (RFC 9309) and sitemaps, of which RSS and Atom feeds are a kind."""

import contextlib
import zlib
from collections import deque
from collections.abc import Iterator, Sequence
from io import BytesIO
from itertools import islice
from urllib.parse import urljoin

from lxml import etree
from protego import Protego

from recommender.catalog.reader import ROBOT_NAME
from recommender.crawler.fetcher import MAX_PAUSE_SECONDS, Fetcher
from recommender.crawler.responses import NoAnswerError

MAX_ROBOTS_BYTES = 512 << 10
MAX_SITEMAP_BYTES = 50 << 20  # the protocol's own limit
MAX_SITEMAPS = 100


class Robots:
    """A site's robots.txt. Until it is fetched, it allows everything."""

    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._rules = Protego.parse("")

    def fetch(self) -> None:
        """A missing file allows everything, and an unreachable one raises NoAnswerError."""
        body = self._fetcher.follow("/robots.txt", MAX_ROBOTS_BYTES, anywhere=True).body
        self._rules = Protego.parse(body.decode("utf-8-sig", errors="replace"))
        self._fetcher.crawl_delay = min(self._rules.crawl_delay(ROBOT_NAME) or 0, MAX_PAUSE_SECONDS)

    def allows(self, address: str) -> bool:
        return self._rules.can_fetch("http://site.invalid" + address, ROBOT_NAME)

    def read_sitemaps(self, home: str, most: int, feeds: Sequence[str] = ()) -> tuple[dict[str, str], bool]:
        """Read the sitemaps that robots.txt names, those at the usual addresses, and `feeds`.

        Return the pages listed, each with its index.html spelling or "", and whether every sitemap answered.
        """
        fetcher, folder = self._fetcher, home.partition("?")[0].rpartition("/")[0]
        usual = filter(self.allows, [f"{folder}/sitemap.xml", "/sitemap.xml", *feeds])
        pages: dict[str, str] = {}
        waiting, seen, whole = deque([*self._rules.sitemaps, *usual]), set[str](), True
        while waiting and len(seen) < MAX_SITEMAPS and len(pages) < most:
            sitemap = fetcher.resolver.resolve(waiting.popleft())
            if sitemap is None or not sitemap.page or sitemap.acts or sitemap.address in seen:
                continue
            seen.add(sitemap.address)
            if sitemap.address in fetcher.exclude:
                continue
            try:
                answer = fetcher.follow(sitemap.address, MAX_SITEMAP_BYTES)
            except NoAnswerError:
                whole = False
                continue
            for kind, location in _entries(answer.body):
                if len(pages) >= most:
                    break
                if kind == "sitemap" and len(waiting) < MAX_SITEMAPS:
                    waiting.append(location)
                elif kind == "url" and (target := fetcher.resolver.resolve(location, answer.url)):
                    pages |= {target.page: target.spelling} if target.page and not target.acts else {}
        return pages, whole


def _entries(body: bytes) -> Iterator[tuple[str, str]]:
    """Yield pairs of "url" or "sitemap" and an address, as far as the file can be read."""
    try:
        if body.startswith(b"\x1f\x8b"):
            body = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(body, MAX_SITEMAP_BYTES)
        body = body.removeprefix(b"\xef\xbb\xbf").lstrip()
        if body.startswith(b"http"):
            yield from (("url", line.decode(errors="replace")) for line in BytesIO(body) if line.strip())
            return
        for _, entry in etree.iterparse(BytesIO(body), recover=True, resolve_entities=False):
            kind = str(entry.tag).rpartition("}")[2]
            if kind in ("url", "sitemap"):
                if location := (entry.findtext("{*}loc") or "").strip():
                    yield kind, location
                entry.clear()
            elif kind in ("item", "entry"):
                yield from (("url", location) for location in islice(_permalinks(entry), 1))
                entry.clear()
    except (etree.XMLSyntaxError, zlib.error):
        return


def _permalinks(entry: etree._Element) -> Iterator[str]:
    """Yield the addresses of an RSS item or an Atom entry, best first."""
    for link in entry.iterfind("{*}link"):
        if text := (link.text or "").strip():
            yield text
        elif (href := link.get("href")) is not None and link.get("rel", "alternate") == "alternate":
            with contextlib.suppress(ValueError):
                yield urljoin(link.base or "", href)
    for guid in entry.iterfind("{*}guid"):
        # Many feeds give a bare id and do not say so.
        if guid.get("isPermaLink") != "false" and (text := (guid.text or "").strip()).startswith("http"):
            yield text
