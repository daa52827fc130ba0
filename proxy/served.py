"""What a proxy knows of one site. A thread keeps it fresh, so that no request waits for Redis or a model."""

import functools
import logging
import threading
from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

import redis
from mitmproxy.http import HTTPFlow

from recommender.settings import Settings
from recommender.site import Site
from recommender.store import catalog, curation, snapshots, tallies
from recommender.store.connection import SiteStore
from recommender.urls import Patterns, clean

if TYPE_CHECKING:
    from recommender.snapshot import Snapshot
    from recommender.suggester import Suggester

logger = logging.getLogger(__name__)

_MAX_UNCHECKED = 1000

SKIP_REASONS = {
    "policy": "its Content-Security-Policy blocks the tracker. Allow 'self' for scripts and connections",
    "charset": "its charset is not ASCII-compatible. Serve it as UTF-8",
    "compression": "its compression could not be read, or inflated too far. Use gzip, Brotli or zstd",
    "no-transform": "its Cache-Control says no-transform. Remove that to have it tracked",
    "AMP": "it is an AMP page, which allows no other scripts",
    "not HTML": "it is labelled as HTML but holds other data",
    "error": "the rewriter failed on it. Please report this, with the page",
}


class ServedSite:
    def __init__(self, site: Site, store: SiteStore, settings: Settings) -> None:
        self.site = site
        self.store = store
        self.settings = settings
        self.excluded = Patterns(settings.exclude)
        self.page_of = functools.lru_cache(4096)(functools.partial(clean, rules=settings.url_rules()))
        self.suggester: Suggester | None = None
        self._snapshot: Snapshot | None = None
        self._version: bytes | None = None
        self._basis: object = None  # all that the suggester was made from
        self._skipped: Counter[str] = Counter()
        self._explained: set[str] = set()
        self._named_public = Patterns(settings.public_paths)
        self._unchecked: set[str] = set()

    def note_skipped(self, page: str | None, reason: str) -> None:
        self._skipped[reason] += 1
        if reason not in self._explained:
            self._explained.add(reason)
            logger.warning(
                "%s is not tracked, because %s. Others like it are only counted.", page, SKIP_REASONS[reason]
            )

    def note_seen(self, page: str) -> None:
        """No link leads the crawler to a page that only `public_paths` names, so visitors must."""
        if page in self._named_public and len(self._unchecked) < _MAX_UNCHECKED:
            self._unchecked.add(page)

    def note_refused(self, path: str) -> None:
        page, suggester = self.page_of(path), self.suggester
        if page and suggester and suggester.is_public(page) and len(self._unchecked) < _MAX_UNCHECKED:
            self._unchecked.add(page)

    def follow(self, stop: threading.Event) -> None:
        while True:
            try:
                self._load_snapshot()
                self._renew_suggester()
                self._pass_on_notes()
            except redis.RedisError:
                pass  # the last snapshot stays in use, and the learner says what is wrong
            if stop.wait(min(1, self.settings.refresh_seconds)):
                return

    def _load_snapshot(self) -> None:
        version = snapshots.version(self.store)
        if version == self._version or (data := snapshots.load(self.store)) is None:
            return
        self._version = version
        # NumPy and SciPy load here, while pages are already being served.
        from recommender.snapshot import Snapshot

        try:
            self._snapshot = Snapshot.from_bytes(data)
        except Exception as error:
            self._complain(error)

    def _renew_suggester(self) -> None:
        """Withdrawals, bans and pins take effect here, however long the learner takes to publish them."""
        curated = curation.listed(self.store)
        basis = self._version, catalog.withdrawals(self.store), curated
        if self._snapshot is None or basis == self._basis:
            return
        from recommender.suggester import Suggester
        from recommender.withholding import withhold

        settings, withdrawn = curated.added_to(self.settings), catalog.withdrawn(self.store)
        self._basis = basis
        try:
            self.suggester = Suggester(withhold(self._snapshot, withdrawn, settings.ban), settings)
        except Exception as error:
            self._complain(error)

    def _complain(self, error: Exception) -> None:
        logger.error("The snapshot of %s cannot be used (%s). The previous one stays.", self.site.name, error)

    def _pass_on_notes(self) -> None:
        skipped, self._skipped = self._skipped, Counter()
        tallies.add_skipped(self.store, dict(skipped))
        while self._unchecked:
            catalog.request_check(self.store, self._unchecked.pop())


class Arrival(NamedTuple):
    """A request for a served site, as the visitor made it."""

    served: ServedSite
    origin: str  # the address by which the visitor knows the site
    asked_at: str  # the address that this request came to; it differs when it went round the public one
    address: str  # the visitor's own
    moved: bool = False  # whether the origin knows the site by another address

    def attach(self, flow: HTTPFlow) -> None:
        flow.metadata["footpath"] = self


def arrival_of(flow: HTTPFlow) -> Arrival | None:
    return flow.metadata.get("footpath")


def is_ours(flow: HTTPFlow) -> bool:
    return flow.request.data.path.startswith(b"/_footpath/")
