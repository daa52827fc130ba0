"""The crawler's copy of the catalog. It decides which pages are public, and writes each change to the store."""

import hashlib
import sys
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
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
from recommender.crawler.traffic import Traffic
from recommender.masking.pages import risk_of
from recommender.settings import Settings
from recommender.site import Site
from recommender.store import catalog
from recommender.store.redis.connection import SiteStore
from recommender.view import DAY_SECONDS

# A page that lost its last link is kept this long, so that a brief fault on a hub does not force a whole new crawl.
KEEP_UNLISTED_SECONDS = 7 * DAY_SECONDS
SPARE_ADDRESSES = 250_000  # known beyond `crawl_max_pages`, so that the most read among them can be chosen
_MAYBE_PUBLIC = ("", Refusal.FAILING)


class CrawlState:
    def __init__(self, site: Site, store: SiteStore, settings: Settings, why_blocked: Callable[[str], str]) -> None:
        login = sorted((name.lower(), value) for name, value in settings.crawl_headers.items())
        which_login = _crawl_fingerprint(site, settings, login) if login else ""
        self.writer = catalog.CatalogWriter(store, _crawl_fingerprint(site, settings), which_login)
        self.notes = {sys.intern(url): _interned(note) for url, note in catalog.notes(store)}
        self.listed = {sys.intern(url): spelling for url, spelling in catalog.listed(store).items()}
        self.lastmods: dict[str, float] = {}  # by the sitemaps
        self.traffic = Traffic(store, keeps_times=site.is_guest)
        self.cited: set[str] = set()  # the pages of a guest site that another listed site links to
        self.arrivals: set[str] = set()  # pages that a known page or sitemap has gained, until they are fetched
        self.left_out: set[str] = set()  # linked or listed, but without a place among `crawl_max_pages`
        self.texts: set[bytes] = set()  # of all notes
        self.most_addresses = settings.crawl_max_pages + SPARE_ADDRESSES
        self.products = catalog.products(store)
        self.public_paths = urls.PathPatterns(settings.public_paths)
        self.is_stale = True  # a page may have lost its last link, which only `recompute` finds out
        self.why_blocked = lru_cache(2 * self.most_addresses)(why_blocked)
        self._store, self._is_guest = store, site.is_guest
        self._reached = catalog.reached(store)
        self._risk = lru_cache(2 * self.most_addresses)(partial(risk_of, rules=settings.url_rules()))
        self._placeholders: set[str] = set()
        self.dead_ends = DeadEnds({})  # `recompute` comes before any fetch
        # Only a guest has pages in `reach` that are not `linked`: those that were opened, and what they lead to.
        self.reach = self.linked = self._new_reach()
        resolver = Resolver(site, settings.url_rules())
        literal = [path for path in settings.public_paths if path.startswith("/") and "*" not in path]
        targets = (resolver.resolve(resolver.origin + path) for path in (site.home, *site.starts, *literal))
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

    def may_be_secret(self, page: str) -> bool:
        """Whether an address has a part that is masked unless the site links to it, and the site does not."""
        return page not in self.linked.pages and bool(self._risk(page))

    def is_given_up(self, page: str, source: str) -> bool:
        """Whether a link is a likely dead end. A page that the operator names never is."""
        return self.dead_ends.is_given_up(page, source) and page not in self.listed and page not in self.public_paths

    def add_listed(self, pages: dict[str, str]) -> list[str]:
        """Record pages that the sitemaps list. Return the pages that this makes reachable."""
        new = {page: spelling for page, spelling in pages.items() if self.listed.get(page) != spelling}
        self.writer.set_listed(new)
        self.listed |= new
        found = self.reach.start(new)
        self._note_reached([*new, *found])
        self._judge_again(found)
        return found

    def remove_listed(self, pages: Collection[str]) -> None:
        self.writer.set_listed(dict.fromkeys(pages))
        for page in pages:
            del self.listed[page]
            self.lastmods.pop(page, None)

    def archive(self, candidates: list[str], is_archived: Callable[[Page], bool]) -> None:
        pages = list(filter(is_archived, catalog.find(self._store, candidates)))
        for page in pages:
            self.notes[page.url].archived = True
        notes = {page.url: self.notes[page.url] for page in pages}
        self.writer.save([_as_judged(page, notes[page.url]) for page in pages], notes)

    def set_sought(self, pages: Iterable[str], since: float) -> None:
        for batch in batched(filter(self.notes.__contains__, pages), 100):
            for page in batch:
                self.notes[page].sought = since
            self.writer.save(notes={page: self.notes[page] for page in batch})

    def _note_reached(self, pages: Iterable[str]) -> None:
        """Let the proxies and imports know, even before these are fetched, that the ids in them are no secret."""
        new = {page for page in pages if self._risk(page)} - self._reached
        self.writer.set_reached(new, True)
        self._reached |= new

    def record(self, page: Page, note: Note) -> list[str]:
        """Save the result of a fetch. Return the pages that it makes reachable."""
        url, old = sys.intern(page.url), self.notes.get(page.url)
        self.arrivals.discard(url)
        self.left_out.discard(url)
        if url not in self.reach.pages and not note.refusal:
            self.reach.start({url: ""})  # a visitor's page under public_paths, or one that was given up
        if url not in self.reach.pages and old is None:
            return []
        if self._is_guest and url in self.public_paths and not note.refusal:
            self.linked.start({url: ""})
        if old is not None and note.refusal in _MAYBE_PUBLIC:
            note.archived, note.sought = old.archived, old.sought
        note.digest = hashlib.blake2b(msgspec.msgpack.encode(page), digest_size=12).digest()
        self._watch_for_placeholders(url, note, old)
        note.overruled, note.findable = standing = self._standing(url, note)
        same = old is not None and old.digest == note.digest and (old.overruled, old.findable) == standing
        if catalog.is_product(page) or url in self.products:
            self.writer.confirm_product(url, note, page)
            (self.products.add if catalog.is_product(page) else self.products.discard)(url)
        self.writer.save([] if same else [_as_judged(page, note)], {url: note}, self._public_among([url]))
        self.notes[url] = _interned(note)
        self.texts.add(note.text)
        found = self.reach.spread([url]) if url in self.reach.pages else []
        linked = self.linked.spread([url]) if self._is_guest and url in self.linked.pages else []
        self._note_reached(filter(self.linked.pages.__contains__, [url, *found, *linked]))
        self._judge_again({*found, *linked})
        self.is_stale |= (
            self.dead_ends.observe(url)
            # The links that a public page loses are for `LostLinks`.
            or (old is not None and (old.refusal != note.refusal or (bool(note.refusal) and old.leads != note.leads)))
            or (self._is_guest and old is not None and not set(old.leads) <= set(note.leads))
            or note.refusal == Refusal.LOGIN
            or any(other in self.reach.pages and self.reach.acts(other) for other in note.exits)
        )
        return found

    def _watch_for_placeholders(self, url: str, note: Note, old: Note | None) -> None:
        if old is not None and old.text == note.text and is_short(note):
            self.is_stale |= url in self._placeholders and old.digest != note.digest
            return
        self.is_stale |= url in self._placeholders or (is_short(note) and note.text in self.texts)
        self._placeholders.discard(url)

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
        wanted = (url for url in self.notes if url in self.traffic.views or url in self.cited)
        opened = dict.fromkeys(wanted if self._is_guest else (), "")
        self.reach = self._walk(opened)
        if any(map(self.reach.acts, self.reach.pages)):
            self.reach = self._walk(opened, self.reach.exits)
        self.linked = self._walk({}, self.reach.exits) if self._is_guest else self.reach
        # Nothing but a visit, since erased, says that such a page exists.
        self.forget([url for url, note in self.notes.items() if note.findable is False and url not in self.reach.pages])
        within_reach = {url: note for url, note in self.notes.items() if url in self.reach.pages}
        self._placeholders = placeholders(within_reach, (self.home,), partial(catalog.find, self._store))
        self._judge_again(self.notes)
        oldest = time.time() - KEEP_UNLISTED_SECONDS
        self.forget([url for url, note in self.notes.items() if note.checked < oldest and url not in within_reach])
        self.texts = {note.text for note in self.notes.values()}
        self.arrivals &= self.reach.pages.keys()
        linked = {*self.linked.pages, *self.linked.given_up, *self.listed}
        self.writer.set_reached(self._reached - linked, False)
        self._reached &= linked
        self._note_reached(linked)
        self.is_stale = False

    def _judge_again(self, pages: Iterable[str]) -> None:
        """Update the stored pages whose refusal no longer follows from the reach."""
        notes = self.notes
        known = ((url, notes[url]) for url in pages if url in notes)
        changed = [url for url, note in known if (note.overruled, note.findable) != self._standing(url, note)]
        for batch in batched(changed, 100):
            were_public = self._public_among(batch)
            for url in batch:
                notes[url].overruled, notes[url].findable = self._standing(url, notes[url])
            judged = [_as_judged(page, notes[page.url]) for page in catalog.find(self._store, list(batch))]
            self.writer.save(judged, {url: notes[url] for url in batch}, were_public)

    def counts(self) -> catalog.Status:
        """Count the pages that are public, those that are not by reason, and the views of pages that it lacks."""
        reasons = Counter(note.overruled or note.refusal for note in self.notes.values())
        blocked = self.reach.blocked | dict.fromkeys(self.reach.acting(), Refusal.ACTS)
        reasons.update(reason for url, reason in blocked.items() if url not in self.notes)
        given_up = sum(url not in self.notes and url not in blocked for url in self.reach.given_up)
        reasons += Counter({Refusal.GIVEN_UP: given_up, Refusal.FULL: len(self.left_out)})
        outside = {url: views for url, views in self.traffic.views.items() if url not in self.notes}
        return catalog.Status(
            public=reasons.pop("", 0),
            refusals={str(reason): count for reason, count in reasons.most_common()},
            views=self.traffic.views.total(),
            views_outside=sum(outside.values()),
            views_past_limit=sum(views for url, views in outside.items() if url in self.left_out),
        )

    def _public_among(self, pages: Iterable[str]) -> set[str]:
        return set(filter(self.is_public, pages))

    def _new_reach(self, exits: Iterable[str] = ()) -> Reach:
        def is_wanted(page: str) -> bool:
            return page in self.notes or page in self.traffic.visitors

        return Reach(self.notes, self.why_blocked, self.is_given_up, is_wanted, self.most_addresses, set(exits))

    def _walk(self, opened: Mapping[str, str], exits: Iterable[str] = ()) -> Reach:
        reach = self._new_reach(exits)
        reach.start(self.seeds, seeds=True)
        reach.start(self.listed)
        maybe_public = ((url, note) for url, note in self.notes.items() if note.refusal in _MAYBE_PUBLIC)
        reach.start({url: "" for url, note in maybe_public if note.archived or note.sought or url in self.public_paths})
        reach.start(opened)
        return reach

    def _standing(self, url: str, note: Note) -> tuple[str, bool | None]:
        is_judged = self._is_guest and url in self.reach.pages
        return self._overrule(url, note), (url in self.linked.pages and not note.noindex) if is_judged else None

    def _overrule(self, url: str, note: Note) -> str:
        if url not in self.reach.pages:
            return Refusal.GIVEN_UP if url in self.reach.given_up else self.reach.blocked.get(url, Refusal.UNLISTED)
        if note.href and (refusal := self.why_blocked(note.href)):
            return refusal
        if url in self._placeholders:
            return Refusal.PLACEHOLDER
        target = self.notes.get(note.leads[0]) if note.refusal == Refusal.REDIRECT else None
        return Refusal.LOGIN if target and target.refusal == Refusal.LOGIN else ""


def _as_judged(page: Page, note: Note) -> Page:
    refusal = str(note.overruled or note.refusal)
    same_as = "" if note.overruled else note.same_as
    return msgspec.structs.replace(
        page, public=not refusal, refusal=refusal, same_as=same_as, archived=note.archived, findable=note.findable
    )


def _interned(note: Note) -> Note:
    """Intern a note's addresses. Every page repeats the menu, so this saves most of the memory."""
    note.leads = tuple(map(sys.intern, note.leads))
    return note


def _crawl_fingerprint(site: Site, settings: Settings, login: Sequence[tuple[str, str]] = ()) -> str:
    """Hash the settings that empty the catalog when they change. With a `login` it is slow: that may be a password."""
    access = login or (True if settings.crawl_headers else [])
    drawing = [sorted(settings.render_hosts)] if settings.crawl_render else []
    terms = msgspec.json.encode([site.origins[0], settings.url_rules(), settings.locale, access, *drawing])
    return hashlib.scrypt(terms, salt=site.name.encode(), n=1 << 14 if login else 2, r=8, p=1, dklen=16).hex()
