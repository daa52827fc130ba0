"""Fetching one page and deciding from its response whether it is public. `reach` checks that it is linked."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import unquote

from recommender import urls
from recommender.catalog import actions, reader
from recommender.catalog.page import MISSING, Note, Page, Refusal, Role
from recommender.catalog.targets import Target
from recommender.crawler.changes import edits_of
from recommender.crawler.fetcher import MAX_REDIRECTS, Answer, Fetcher
from recommender.crawler.not_found import says_not_found
from recommender.crawler.responses import conditions, is_cacheable
from recommender.crawler.robots import Robots

_OWN_SCRIPT = re.compile(rb"<script\b(?![^<>]{0,300}/_footpath/)", re.I)
_FEW_LETTERS = 60


@dataclass
class Verdict:
    """The result of checking one page."""

    note: Note
    status: int = 0
    reading: reader.Reading = field(default_factory=reader.Reading)
    redirect: Target | None = None
    cacheable: bool | None = None  # by the headers of a 304, where they say
    has_scripts: bool = False

    @property
    def is_blank(self) -> bool:
        """Whether the page is nearly empty, and has scripts that may render the rest."""
        reading = self.reading
        has_content = sum(map(len, reading.sentences)) > _FEW_LETTERS or any(link.in_main for link in reading.links)
        return self.has_scripts and not has_content and not self.note.refusal

    def page(self, url: str) -> Page:
        note = self.note
        if note.refusal:
            return Page(url=url, public=False, refusal=str(note.refusal), same_as=note.same_as)
        return Page(
            url=url,
            public=True,
            href=note.href,
            title=self.reading.title,
            about=self.reading.about,
            links=tuple(self.reading.links),
            events=tuple(self.reading.events),
            same_as=note.same_as,
            cacheable=note.cacheable,
            appeared=note.published or note.appeared,
            changed=note.changed,
            edits=edits_of(note, self.reading.as_written),
        )


class PageChecker:
    def __init__(self, fetcher: Fetcher) -> None:
        self.robots = Robots(fetcher)
        self.keeps_noindex: Callable[[str], bool] = lambda _: False  # of a page; a guest keeps those that are read
        self._fetcher = fetcher
        self._resolver = fetcher.resolver

    def why_blocked(self, address: str) -> str:
        """Return the reason why an address must not be fetched, or "" if it may be."""
        if address in self._fetcher.exclude:
            return Refusal.EXCLUDED
        if self._fetcher.is_outside(address):
            return Refusal.OUTSIDE
        if urls.MASK in address:
            return Refusal.MASKED
        if actions.url_acts(address):
            return Refusal.ACTS
        if urls.is_file(address):
            return Refusal.NOT_HTML
        return "" if self.robots.allows(address) else Refusal.ROBOTS

    def check(self, page: str, spelling: str = "", known: Note | None = None, *, login: bool = True) -> Verdict:
        """Fetch and judge a page. With a `known` note the request is conditional, and 304 means that it still holds."""
        headers = {}
        # What scripts draw can change while the page that loads them does not.
        is_settled = known and not known.refusal and not known.suspicion and not self._fetcher.renders
        if known and is_settled and known.reader == reader.VERSION:
            headers = conditions(known.etag, known.modified)
        first = (known and known.href) or page.partition("#")[0]
        found = self._fetch(page, first, headers, login)
        if found.status == 304 and known and found.cacheable not in (None, known.cacheable):
            found = self._fetch(page, first, {}, login)
        if found.note.refusal == Refusal.NOINDEX and headers and self.keeps_noindex(page):
            found = self._fetch(page, first, {}, login)
        other = page if first != page and "#" not in page else spelling
        refusal = found.note.refusal
        missing = found.status == 403 or refusal in MISSING or (found.redirect and refusal != Refusal.REDIRECT)
        if missing and other and other != first:
            second = self._fetch(page, other, {}, login)
            if not second.note.refusal:
                return second
        return found

    def _fetch(self, page: str, address: str, conditions: dict[str, str], login: bool) -> Verdict:
        """Fetch an address, following only redirects to the same page. Other targets are queued like links."""
        asked: list[str] = []
        href = address if "#" not in page and address != page else ""
        while True:
            if refusal := self.why_blocked(address):
                return Verdict(Note(checked=time.time(), refusal=refusal))
            asked.append(address)
            answer = self._fetcher.get(address, conditions, login=login)
            answer = self._fetcher.rendered(answer, page)
            found = self._judge(page, answer, bool(conditions))
            target = found.redirect
            if target is None:
                found.note.href = href
                return found
            if target.page != page.partition("#")[0] or target.address in asked or len(asked) > MAX_REDIRECTS:
                self._judge_redirect(page, found, target)
                return found
            address, conditions = target.address, {}

    def _judge(self, page: str, answer: Answer, conditional: bool) -> Verdict:
        found = Verdict(Note(checked=time.time()), answer.status)
        if answer.location is not None:
            found.redirect = self._resolver.resolve(answer.location, answer.url) or Target("")
        elif answer.status in (401, 407):
            found.note.refusal = Refusal.LOGIN
        elif answer.status == 304 and conditional:
            # A header can be added without the page's validator changing.
            if "noindex" in reader.directives(answer.headers.get_list("x-robots-tag")):
                return Verdict(Note(checked=time.time(), refusal=Refusal.NOINDEX), 200)
            if "cache-control" in answer.headers or "set-cookie" in answer.headers:
                found.cacheable = is_cacheable(answer.headers, time.time())
        elif answer.status != 200:
            found.note.refusal = f"answers {answer.status}"
        elif not answer.is_html:
            found.note.refusal = Refusal.NOT_HTML
        else:
            found.has_scripts = bool(_OWN_SCRIPT.search(answer.body))
            self._judge_html(page, answer, found)
        return found

    def _judge_html(self, page: str, answer: Answer, found: Verdict) -> None:
        note = found.note
        reading = found.reading = self._fetcher.read(answer)
        if self._awaits_indexing(page, reading):
            reading.directives -= {"noindex", "nofollow"}
        if reading.refresh and reading.refresh.url != answer.url:
            found.redirect = reading.refresh
        elif reading.is_login:
            note.refusal = Refusal.LOGIN
        elif page != "/" and says_not_found(page, reading):
            note.refusal = Refusal.SAYS_NOT_FOUND
        elif "noindex" in reading.directives and not self.keeps_noindex(page):
            note.refusal = Refusal.NOINDEX
        else:
            note.noindex = "noindex" in reading.directives
            leads = {} if "nofollow" in reading.directives else dict(reading.leads)
            canonical = reading.canonical
            if canonical and canonical.page not in ("", page) and not (canonical.acts or canonical.is_one_time):
                note.same_as = canonical.page
                leads.setdefault(canonical.page, canonical.spelling)
            in_content = {note.same_as, *(link.url for link in reading.links if link.in_main)}
            note.leads = tuple(sorted(leads, key=lambda lead: lead not in in_content))
            note.in_menus = len(leads.keys() - in_content)
            note.listing = reading.about.role is Role.LISTING
            note.spellings = {lead: spelling for lead, spelling in leads.items() if spelling}
            note.actions, note.exits = tuple(sorted(reading.actions)), tuple(sorted(reading.exits))
            note.etag = answer.headers.get("etag", "")[:256]
            note.modified = answer.headers.get("last-modified", "")[:64]
            note.cacheable, note.published = is_cacheable(answer.headers, note.checked), reading.published

    def _awaits_indexing(self, page: str, reading: reader.Reading) -> bool:
        """DokuWiki marks a page noindex for days after each edit. Unlike its refusals and tools, that one is canonical.

        A guest looks past the mark, or its readers would lose each page just when it changes.
        """
        site, canonical = self._fetcher.site, reading.canonical
        is_own = canonical is not None and canonical.page in (page, *site.folders)
        return site.is_guest and is_own and "noindex" in reading.directives

    def _judge_redirect(self, page: str, found: Verdict, target: Target) -> None:
        note = found.note
        path, query = page.partition("?")[0], unquote(target.url.partition("?")[2])
        # `?next=/this/page` is how a login, whatever its name, finds the way back.
        comes_back = len(path) > 1 and target.page != page and unquote(path) in query
        if comes_back or (actions.url_is_login(target.url) and not actions.url_is_login(page)):
            note.refusal = Refusal.LOGIN
        elif not target.page or not target.url.startswith(self._resolver.origin + "/"):
            note.refusal = Refusal.OFF_SITE
        if note.refusal == Refusal.LOGIN or not target.page:
            return
        if target.page == page:
            note.refusal = note.refusal or "redirects to itself"
        elif target.acts or target.is_one_time:
            note.refusal = Refusal.ACTS
        else:
            note.refusal, note.leads = Refusal.REDIRECT, (target.page,)
            note.spellings = {target.page: target.spelling} if target.spelling else {}
            # Sites redirect anonymous visitors from private pages to the home page, which is not an alias.
            if found.status in (200, 301, 308) or target.page != "/":
                note.same_as = target.page
