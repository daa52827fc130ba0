"""Finding the gate: a page that the site refuses without a login. Where there is one, the proxy checks each page."""

from recommender.catalog.page import Note
from recommender.crawler.checker import PageChecker, Verdict
from recommender.crawler.state import CrawlState


class Gate:
    def __init__(self, known: str | None, checker: PageChecker, state: CrawlState, *, has_login: bool) -> None:
        self.address = known if has_login else ""
        self._checker, self._state, self.has_login = checker, state, has_login
        if not has_login:
            state.writer.set_gate("")

    @property
    def page(self) -> str:
        """The page whose address is the gate, or ""."""
        if not self.address or self.address in self._state.notes:
            return self.address or ""
        return next(filter(self.is_at, self._state.notes), "")

    def is_at(self, page: str) -> bool:
        note = self._state.notes.get(page)
        return self.address == ((note and note.href) or page)

    def must_probe(self, page: str) -> bool:
        return self.has_login and (not self.address or self.is_at(page))

    def probe(self, page: str, found: Verdict) -> Verdict:
        """Ask again without the login, record the gate if this is one, and return what may be saved."""
        was_gate = self.is_at(page)
        if found.note.refusal:
            if was_gate:
                self.move(None)
            return found
        address = found.note.href or page.partition("#")[0]
        stranger = self._checker.check(page, known=Note(href=found.note.href), login=False)
        is_refused = stranger.note.refusal or (stranger.note.noindex and not found.note.noindex)
        if is_refused or not found.note.targets <= stranger.note.targets:
            found.note.to_strangers = stranger.status
        if is_refused:
            self.move(address)
            return found
        if was_gate:
            self.move(None)
        # There may turn out to be no gate, so keep only the words that anyone can read.
        return Verdict(found.note, found.status, stranger.reading)

    def move(self, address: str | None) -> None:
        """Set the gate, where "" is none and None is unknown. If that loses it, all pages are fetched again."""
        if address == self.address:
            return
        again = self._state.notes if self.address and not address else {}
        for note in again.values():
            note.checked = 0
        # Notes first: after a crash in between, no page may look as if it had been probed.
        self._state.writer.save(notes=again)
        self._state.writer.set_gate(address)
        self._state.is_stale |= bool(again)
        self.address = address

    def review(self) -> None:
        """Drop the gate if nothing links to it any more, since such a page is never checked again."""
        if self.address and not any(map(self.is_at, self._state.reach.pages)):
            self.move(None)

    def conclude(self) -> None:
        """Record that the site has no gate, once every public page has been probed and none was one."""
        if self.address is not None:
            return
        notes = self._state.notes
        public = [note for url, note in notes.items() if self._state.is_public(url)]
        if public and all(note.checked for note in public):
            self._state.forget([url for url, note in notes.items() if not note.checked])
            self.move("")
