"""Telling an expired login from a page's own refusal.

When a page gives less than it did, the gate and a few witnesses are fetched. One that gives more with the login than
without proves that the login works. If none does, and some have closed, it has expired. Nothing fetched here is saved.
"""

import logging
import time
from collections.abc import Iterator
from itertools import islice

from rapidfuzz.distance import Prefix

from recommender.catalog.page import Note, Refusal
from recommender.crawler.changes import HASH_BYTES
from recommender.crawler.checker import PageChecker, Verdict
from recommender.crawler.gate import Gate
from recommender.crawler.responses import NoAnswerError
from recommender.crawler.state import CrawlState

WITNESSES = 2  # beside the gate and the home page
FIRST_PAUSE_SECONDS, MAX_PAUSE_SECONDS = 60, 3600  # between checks of an expired login
_CLEAR_SIGN, _WEAK_SIGN = 2, 1

log = logging.getLogger(__name__)


class LoginExpiredError(Exception):
    """What was just fetched is what a stranger gets, and must not be saved."""


class Login:
    def __init__(self, name: str, expired_at: str, gate: Gate, checker: PageChecker, state: CrawlState) -> None:
        """`expired_at` is the page that showed the expiry, if an earlier crawl found one."""
        self._name, self._gate, self._checker, self._state = name, gate, checker, state
        self._expired_at = expired_at
        self._checks = 0  # since it expired
        # It may have expired while nothing crawled.
        self.check_at = 0 if expired_at or gate.address else float("inf")

    @property
    def has_expired(self) -> bool:
        return bool(self._expired_at)

    @property
    def problem(self) -> str:
        advice = "Put a new one in crawl_headers and start Footpath again; the catalog is kept"
        return f"the crawler's login for {self._name} has expired. {advice}" if self._expired_at else ""

    def vet(self, page: str, found: Verdict) -> None:
        """Raise LoginExpiredError if that is why a page gives less than before."""
        if not self._gate.has_login:
            return
        old = self._state.notes.get(page)
        if old is not None:
            is_suspect = not old.refusal and _gives_less(old, found)
        else:
            gate = self._state.notes.get(self._gate.page) if found.note.refusal else None
            is_suspect = gate is not None and _is_shut(gate, found)
        if is_suspect:
            self.check(page, found)

    def check(self, page: str = "", found: Verdict | None = None) -> None:
        """Raise LoginExpiredError if the login has expired. `found` is what a suspect page has just given."""
        if not self._gate.has_login:
            return
        page = page or self._expired_at or self._state.home
        try:
            works = self._works(page, found)
        except NoAnswerError:
            if not self._expired_at:
                raise
            works = False
        if works:
            if self._expired_at:
                log.warning("The crawler's login for %s works again.", self._name)
                self._state.writer.set_expired_at("")
            self._expired_at, self._checks, self.check_at = "", 0, float("inf")
            return
        self._expired_at = page
        self._state.writer.set_expired_at(page)
        if not self._checks:
            log.warning("The crawl has stopped: %s.", self.problem)
        self.check_at = time.time() + min(FIRST_PAUSE_SECONDS << min(self._checks, 10), MAX_PAUSE_SECONDS)
        self._checks += 1
        raise LoginExpiredError

    def _works(self, suspect: str, found: Verdict | None) -> bool:
        signs = 0
        for page in self._witnesses(suspect):
            old = self._state.notes[page]
            try:
                own = found if found and page == suspect else self._checker.check(page, known=Note(href=old.href))
                if own.note.noindex > old.noindex:
                    own = Verdict(Note(refusal=Refusal.NOINDEX), own.status)  # as a wiki refuses
                if not own.note.refusal and self._gate.is_at(page):
                    return True
                if own.note.refusal and self._gate.address:
                    signs += _CLEAR_SIGN * _is_shut(old, own)
                    continue
                stranger = self._checker.check(page, known=Note(href=old.href), login=False)
            except NoAnswerError as error:
                if error.of_site:
                    raise
                continue
            if own.note.refusal:
                # Where no page needs a login, a site may still refuse a bad one.
                signs += _CLEAR_SIGN * (not stranger.note.refusal)
            elif stranger.note.refusal or (own.note.targets - stranger.note.targets) & old.targets:
                return True
            elif old.to_strangers and (lost := old.targets - own.note.targets):
                signs += _CLEAR_SIGN if 2 * len(lost) >= len(old.targets) or lost - set(old.leads) else _WEAK_SIGN
        return signs < _CLEAR_SIGN

    def _witnesses(self, suspect: str) -> Iterator[str]:
        """Yield pages that used to open, those likeliest to need the login first. Each check takes other ones."""
        state, notes = self._state, self._state.notes
        gate = self._gate.page
        first = [page for page in dict.fromkeys((gate, suspect, state.home)) if state.is_public(page)]
        yield from first
        others = [page for page in notes if page not in first and state.is_public(page)]
        others.sort(key=lambda page: (not notes[page].to_strangers, -Prefix.similarity(page, gate or suspect)))
        yield from islice(others, skipped := self._checks * WITNESSES % max(len(others), 1), skipped + WITNESSES)


def _gives_less(old: Note, found: Verdict) -> bool:
    if found.note.refusal or found.status == 304:
        return bool(found.note.refusal)
    is_shorter = 2 * len(found.reading.sentences) < len(old.text) // HASH_BYTES
    return is_shorter or not old.targets <= found.note.targets or found.note.noindex > old.noindex


def _is_shut(known: Note, found: Verdict) -> bool:
    """Whether a refusal asks for a login, or is the one that strangers got at a known page. That may be a 404."""
    is_as_known = found.status == known.to_strangers and found.status not in (0, 200)
    return is_as_known or found.status == 403 or found.note.refusal in (Refusal.LOGIN, Refusal.OFF_SITE)
