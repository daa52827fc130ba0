"""Detecting pages that are new on the site, and not only new to the crawler. No I/O."""

from collections.abc import Collection, Iterable

from recommender.catalog.page import Note, Refusal
from recommender.crawler.ledger import Ledger

_UNPUBLISHED = ("answers 404", Refusal.SAYS_NOT_FOUND, Refusal.NOINDEX)


class Newcomers:
    """A page is new when a page or sitemap that was read before begins to lead to it, with no crawl under way."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._expected: set[str] = set()

    def expect(self, pages: Iterable[str], failing: Collection[str]) -> None:
        """Note pages that a revisited page or sitemap now leads to. They count as new unless a crawl is under way."""
        notes = self._ledger.notes
        unknown = {page for page in pages if page not in notes}
        if unknown and all(
            page in notes or page in unknown or page in self._expected or page in failing
            for page in self._ledger.reach.pages
        ):
            self._expected |= unknown

    def observe(self, url: str, note: Note) -> bool:
        """Set `note.appeared` if the page is new, and return whether it is."""
        notes = self._ledger.notes
        old = notes.get(url)
        new = url in self._expected if old is None else old.refusal in _UNPUBLISHED and not old.text
        self._expected.discard(url)
        # A page with exactly the text of another has only moved.
        if not new or note.refusal or (note.text and any(other.text == note.text for other in notes.values())):
            return False
        note.appeared = note.checked
        return True
