"""Reading robots.txt (RFC 9309)."""

from collections.abc import Sequence

from protego import Protego

from recommender.catalog.reader import ROBOT_NAME
from recommender.crawler.fetcher import MAX_PAUSE_SECONDS, ROBOTS, Fetcher

MAX_ROBOTS_BYTES = 512 << 10


class Robots:
    """A site's robots.txt. Until it is fetched, it allows everything."""

    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._text, self._rules = "", Protego.parse("")

    def fetch(self) -> bool:
        """Return whether it changed. A missing file allows everything, and an unreachable one raises NoAnswerError."""
        body = self._fetcher.follow(ROBOTS, MAX_ROBOTS_BYTES, anywhere=True).body
        before, self._text = self._text, body.decode("utf-8-sig", errors="replace")
        self._rules = Protego.parse(self._text)
        self._fetcher.crawl_delay = min(self._rules.crawl_delay(ROBOT_NAME) or 0, MAX_PAUSE_SECONDS)
        return self._text != before

    def allows(self, address: str) -> bool:
        return self._rules.can_fetch("http://site.invalid" + address, ROBOT_NAME)

    def sitemaps(self, home: str, feeds: Sequence[str] = ()) -> list[str]:
        """Return the sitemaps that it names, and those that it allows of the usual addresses and `feeds`."""
        folder = home.partition("?")[0].rpartition("/")[0]
        return [*self._rules.sitemaps, *filter(self.allows, [f"{folder}/sitemap.xml", "/sitemap.xml", *feeds])]
