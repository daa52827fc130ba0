"""Telling the pages that a site gains from old ones that are only new to the crawler. No I/O."""

from collections.abc import Container, Iterable

from recommender.catalog.page import Note, Refusal
from recommender.crawler.state import CrawlState

_UNPUBLISHED = ("answers 404", Refusal.SAYS_NOT_FOUND, Refusal.NOINDEX)


class NewPages:
    """Dates new pages: those that a known page or sitemap begins to link to while no crawl is under way."""

    def __init__(self, state: CrawlState) -> None:
        self._state = state
        self._expected: set[str] = set()

    def expect(self, pages: Iterable[str], waiting: Iterable[str], failing: Container[str]) -> None:
        """Note pages that a revisited page or sitemap now leads to. `waiting` are in line for their first fetch."""
        unknown = {page for page in pages if page not in self._state.notes}
        self._state.arrivals |= unknown
        if unknown and all(page in unknown or page in self._expected or page in failing for page in waiting):
            self._expected |= unknown

    def gained(self, old: Note, note: Note) -> int:
        """Count the links that a page has gained to pages which are newer than its last fetch."""
        state = self._state
        return sum(
            state.notes[lead].appeared > old.checked
            if lead in state.notes
            else not (state.is_linked(lead) or state.why_blocked(lead))
            for lead in set(note.leads).difference(old.leads)
        )

    def observe(self, url: str, note: Note) -> bool:
        """Set `note.appeared` if the page is new, and return whether it is."""
        old = self._state.notes.get(url)
        new = url in self._expected if old is None else old.refusal in _UNPUBLISHED and not old.text
        self._expected.discard(url)
        # A page with exactly the text of another has only moved.
        if not new or note.refusal or (note.text and note.text in self._state.texts):
            return False
        note.appeared = note.checked
        return True
