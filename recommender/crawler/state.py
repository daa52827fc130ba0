"""The crawler's copy of the catalog. It decides which pages are public, and writes each change to the store."""

import hashlib
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from itertools import batched

import msgspec

from recommender import urls
from recommender.catalog.page import Note, Page, Refusal
from recommender.catalog.targets import Resolver
from recommender.crawler.dead_ends import DeadEnds
from recommender.crawler.fetcher import MAX_REDIRECTS
from recommender.crawler.not_found import is_short, placeholders
from recommender.crawler.reach import Reach
from recommender.masking.pages import risk_of
from recommender.settings import Settings
from recommender.site import Site
from recommender.store import catalog
from recommender.store.redis.connection import SiteStore
from recommender.view import DAY_SECONDS

# A page that lost its last link is kept this long, so that a brief fault on a hub does not force a whole new crawl.
KEEP_UNLISTED_SECONDS = 7 * DAY_SECONDS


class CrawlState:
    def __init__(self, site: Site, store: SiteStore, settings: Settings, why_blocked: Callable[[str], str]) -> None:
        self.writer = catalog.CatalogWriter(store, _crawl_fingerprint(site, settings))
        self.notes = {url: _interned(note) for url, note in catalog.notes(store)}
        self.listed = catalog.listed(store)
        self.products = catalog.products(store)
        self.public_paths = urls.PathPatterns(settings.public_paths)
        self.is_stale = True  # a page may have lost its last link, which only `recompute` finds out
        self.why_blocked = lru_cache(maxsize=4 * settings.crawl_max_pages)(why_blocked)
        self._store = store
        self._reached = catalog.reached(store)
        self._risk = lru_cache(4 * settings.crawl_max_pages)(partial(risk_of, rules=settings.url_rules()))
        self._most = settings.crawl_max_pages
        self._placeholders: set[str] = set()
        self._short_texts: set[bytes] = set()
        self.dead_ends = DeadEnds({})  # `recompute` comes before any fetch
        self.reach = Reach(self.notes, self.why_blocked, self.is_given_up, self._most, set())
        resolver = Resolver(site, settings.url_rules())
        literal = [path for path in settings.public_paths if path.startswith("/") and "*" not in path]
        targets = (resolver.resolve(resolver.origin + path) for path in (site.home, *literal))
        self.seeds = {target.page: target.spelling for target in targets if target and target.page}

    @property
    def home(self) -> str:
        """The home page, or the page that it redirects to."""
        page = next(iter(self.seeds), "")
        for _ in range(MAX_REDIRECTS):
            if (note := self.notes.get(page)) and note.refusal == Refusal.REDIRECT:
                page = note.leads[0]
        return page

    def is_public(self, page: str) -> bool:
        note = self.notes.get(page)
        return note is not None and not (note.refusal or note.overruled)

    def is_linked(self, page: str) -> bool:
        return page in self.reach.pages or page in self.reach.given_up

    def is_given_up(self, page: str, source: str) -> bool:
        """Whether a link is a likely dead end. A page that the operator names never is."""
        return self.dead_ends.is_given_up(page, source) and page not in self.listed and page not in self.public_paths

    def set_listed(self, pages: dict[str, str]) -> None:
        if pages != self.listed:
            self.writer.set_listed(pages)
            self.listed, self.is_stale = pages, True
            self._note_reached(pages)

    def _note_reached(self, pages: Iterable[str]) -> None:
        """Let the proxies and imports know, even before these are fetched, that the ids in them are no secret."""
        new = {page for page in pages if self._risk(page)} - self._reached
        self.writer.set_reached(new, True)
        self._reached |= new

    def record(self, page: Page, note: Note) -> list[str]:
        """Save the result of a fetch. Return the pages that it makes reachable."""
        url, old = page.url, self.notes.get(page.url)
        if url not in self.reach.pages and not note.refusal:
            self.reach.start({url: ""})  # a visitor's page under public_paths, or one that was given up
        if url not in self.reach.pages and old is None:
            return []
        note.digest = hashlib.blake2b(msgspec.msgpack.encode(page), digest_size=12).digest()
        self._watch_for_placeholders(url, note, old)
        note.overruled = self._overrule(url, note)
        same = old is not None and (old.digest, old.overruled) == (note.digest, note.overruled)
        if catalog.is_product(page) or url in self.products:
            self.writer.confirm_product(url, note, page)
            (self.products.add if catalog.is_product(page) else self.products.discard)(url)
        self.writer.save([] if same else [_with_final_refusal(page, note)], {url: note}, self._public_among([url]))
        self.notes[url] = _interned(note)
        found = self.reach.spread([url]) if url in self.reach.pages else []
        self._note_reached([url, *found] if url in self.reach.pages else ())
        self.is_stale |= (
            self.dead_ends.observe(url)
            or (old is None and self.reach.is_full())  # its links may deserve a place more than others do
            or (old is not None and (old.refusal != note.refusal or not set(old.leads) <= set(note.leads)))
            or note.refusal == Refusal.LOGIN
            or any(other in self.reach.pages and self.reach.acts(other) for other in note.exits)
        )
        return found

    def _watch_for_placeholders(self, url: str, note: Note, old: Note | None) -> None:
        if old is not None and old.text == note.text and is_short(note):
            self.is_stale |= url in self._placeholders and old.digest != note.digest
            return
        self.is_stale |= url in self._placeholders or note.text in self._short_texts
        self._placeholders.discard(url)
        if is_short(note):
            self._short_texts.add(note.text)

    def confirm(self, url: str) -> None:
        self.notes[url].checked = time.time()
        self.writer.save(notes={url: self.notes[url]})
        if url in self.products:
            self.writer.confirm_product(url, self.notes[url])

    def forget(self, pages: list[str]) -> None:
        for batch in batched(pages, 100):
            self.writer.forget(batch)
            for url in batch:
                del self.notes[url]
                self.products.discard(url)

    def recompute(self) -> None:
        """Recompute which pages are reachable, and update the stored pages that this affects."""
        self.dead_ends = DeadEnds(self.notes)
        self.reach = self._walk()
        if any(map(self.reach.acts, self.reach.pages)):
            self.reach = self._walk(self.reach.exits)
        within_reach = {url: note for url, note in self.notes.items() if url in self.reach.pages}
        self._short_texts = {note.text for note in within_reach.values() if is_short(note)}
        self._placeholders = placeholders(within_reach, (self.home,), partial(catalog.find, self._store))
        changed = [url for url, note in self.notes.items() if note.overruled != self._overrule(url, note)]
        for batch in batched(changed, 100):
            were_public = self._public_among(batch)
            for url in batch:
                self.notes[url].overruled = self._overrule(url, self.notes[url])
            pages = [_with_final_refusal(page, self.notes[page.url]) for page in catalog.find(self._store, list(batch))]
            self.writer.save(pages, {url: self.notes[url] for url in batch}, were_public)
        self._forget_unreached()
        linked = {*self.reach.pages, *self.reach.given_up, *self.listed}
        self.writer.set_reached(self._reached - linked, False)
        self._reached &= linked
        self._note_reached(linked)
        self.is_stale = False

    def counts(self) -> tuple[int, dict[str, int]]:
        """Count the pages that are public, and those that are not by reason."""
        reasons = Counter(note.overruled or note.refusal for note in self.notes.values())
        blocked = self.reach.blocked | dict.fromkeys(self.reach.acting(), Refusal.ACTS)
        reasons.update(reason for url, reason in blocked.items() if url not in self.notes)
        reasons += Counter({Refusal.GIVEN_UP: len(self.reach.given_up.difference(self.notes, blocked))})
        return reasons.pop("", 0), {str(reason): count for reason, count in reasons.most_common()}

    def _public_among(self, pages: Iterable[str]) -> set[str]:
        return set(filter(self.is_public, pages))

    def _walk(self, exits: Iterable[str] = ()) -> Reach:
        reach = Reach(self.notes, self.why_blocked, self.is_given_up, self._most, set(exits))
        reach.start(self.seeds, seeds=True)
        reach.start(self.listed)
        maybe_public = (url for url, note in self.notes.items() if note.refusal in ("", Refusal.FAILING))
        reach.start({url: "" for url in maybe_public if url in self.public_paths})
        return reach

    def _overrule(self, url: str, note: Note) -> str:
        if url not in self.reach.pages:
            return Refusal.GIVEN_UP if url in self.reach.given_up else self.reach.blocked.get(url, Refusal.UNLISTED)
        if note.href and (refusal := self.why_blocked(note.href)):
            return refusal
        if url in self._placeholders:
            return Refusal.PLACEHOLDER
        target = self.notes.get(note.leads[0]) if note.refusal == Refusal.REDIRECT else None
        return Refusal.LOGIN if target and target.refusal == Refusal.LOGIN else ""

    def _forget_unreached(self) -> None:
        unreached = sorted((note.checked, url) for url, note in self.notes.items() if url not in self.reach.pages)
        excess = len(unreached) + len(self.reach.pages) - self._most
        oldest = time.time() - KEEP_UNLISTED_SECONDS
        self.forget([url for at, (checked, url) in enumerate(unreached) if at < excess or checked < oldest])


def _with_final_refusal(page: Page, note: Note) -> Page:
    refusal = str(note.overruled or note.refusal)
    same_as = "" if note.overruled else note.same_as
    return msgspec.structs.replace(page, public=not refusal, refusal=refusal, same_as=same_as)


def _interned(note: Note) -> Note:
    """Intern a note's addresses. Every page repeats the menu, so this saves most of the memory."""
    note.leads = tuple(map(sys.intern, note.leads))
    return note


def _crawl_fingerprint(site: Site, settings: Settings) -> str:
    """Hash the settings that empty the catalog when they change. It is slow since a login may be a weak password."""
    login = sorted((name.lower(), value) for name, value in settings.crawl_headers.items())
    drawing = [sorted(settings.render_hosts)] if settings.crawl_render else []
    terms = msgspec.json.encode([site.origins[0], settings.url_rules(), settings.locale, login, *drawing])
    return hashlib.scrypt(terms, salt=site.name.encode(), n=1 << 14 if login else 2, r=8, p=1, dklen=16).hex()
