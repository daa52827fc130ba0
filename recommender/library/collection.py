"""The pages of all sites at one moment: searching them, and relating those of one site to another's. No I/O."""

from collections.abc import Collection as Among
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

from recommender.catalog import words
from recommender.catalog.page import Edit
from recommender.library.index import Texts

MIN_COSINE = 0.135  # under this, two sites' pages share words and no subject
LINK_BONUS = 0.1
MIN_LEAD_COSINE = 0.15
MAX_LEADS = 3  # for one page


class Place(NamedTuple):
    site: str
    url: str


class Entry(Struct, frozen=True):
    title: str
    address: str
    words: bytes  # of its text and its title
    changed: float
    edits: tuple[Edit, ...]
    outward: tuple[Place, ...]  # where its content links to on the other sites


class Collection:
    """A page that was `fetched` has an entry, or redirects to another place, or is not public and has None.

    `leads` are the words of a link to each page. The `restricted` sites were read with a login.
    """

    def __init__(
        self,
        fetched: Mapping[Place, Entry | Place | None],
        leads: Mapping[Place, bytes],
        restricted: frozenset[str],
        earlier: "Collection | None" = None,
    ) -> None:
        entries = self.entries = {place: one for place, one in fetched.items() if isinstance(one, Entry)}
        self.refused, self.restricted = {place for place, one in fetched.items() if one is None}, restricted
        self._aliases = {place: one for place, one in fetched.items() if isinstance(one, Place)}
        self._fetched = set(fetched)
        texts = {place: entry.words for place, entry in entries.items()}
        self._texts: Texts[Place] = Texts(texts, earlier._texts if earlier else None)
        self._leads: Texts[Place] = Texts(leads, earlier._leads if earlier else None)

    def resolved(self, place: Place) -> Place:
        return self._aliases.get(place, place)

    def linked(self, source: Place) -> list[Place]:
        """Return where a page's content links to on the other sites."""
        return list(map(self.resolved, self.entries[source].outward)) if source in self.entries else []

    def find(self, text: str, among: Among[Place]) -> list[Place]:
        """Return those of some pages that have every word of a text, best first."""
        query = self._texts.query(words.bag(text))
        return [place for place in self._texts.search(query, every_word=True) if place in among]

    def related(self, source: Place) -> Iterator[Place]:
        """Yield the other sites' pages that are on a page's subject, or that it links to, best first."""
        if (entry := self.entries.get(source)) is None:
            return
        cosines = self._texts.search(self._texts.query(entry.words), MIN_COSINE)
        linked = [place for place in self.linked(source) if place in self.entries]
        scores = cosines | {place: cosines.get(place, 0) + LINK_BONUS for place in linked}
        yield from (place for place in sorted(scores, key=lambda one: -scores[one]) if place.site != source.site)

    def leads(self, source: Place) -> list[Place]:
        """Return the few pages of other sites whose links most promise a page's subject."""
        if (entry := self.entries.get(source)) is None:
            return []
        likely = self._leads.search(self._texts.query(entry.words), MIN_LEAD_COSINE)
        return list(islice((place for place in likely if place.site != source.site), MAX_LEADS))

    def is_fetched(self, place: Place) -> bool:
        return place in self._fetched
