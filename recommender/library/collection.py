"""The pages of all sites at one moment: searching them, and relating those of one site to another's. No I/O."""

from collections.abc import Collection as Among
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from recommender.catalog import words
from recommender.catalog.page import Edit
from recommender.library.index import WordIndex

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
        self, fetched: Mapping[Place, Entry | Place | None], leads: Mapping[Place, bytes], restricted: frozenset[str]
    ) -> None:
        entries = self.entries = {place: one for place, one in fetched.items() if isinstance(one, Entry)}
        self.refused, self.restricted = {place for place, one in fetched.items() if one is None}, restricted
        self._aliases = {place: one for place, one in fetched.items() if isinstance(one, Place)}
        self._fetched = set(fetched)
        self._places, self._index = list(entries), WordIndex([entry.words for entry in entries.values()])
        self._leads, self._lead_index = list(leads), WordIndex(list(leads.values()))

    def resolved(self, place: Place) -> Place:
        return self._aliases.get(place, place)

    def find(self, text: str, among: Among[Place]) -> list[Place]:
        """Return those of some pages that have every word of a text, best first."""
        query = self._index.query(words.bag(text))
        cosines, found = self._index.search(query)
        matches = np.flatnonzero((found == len(query.pages)) & (found > 0))
        return [place for at in matches[(-cosines[matches]).argsort()].tolist() if (place := self._places[at]) in among]

    def related(self, source: Place) -> Iterator[Place]:
        """Yield the other sites' pages that are on a page's subject, or that it links to, best first."""
        if (entry := self.entries.get(source)) is None:
            return
        cosines, _ = self._index.search(self._index.query(entry.words))
        linked = set(map(self.resolved, entry.outward))
        scores = {
            place: cosine + LINK_BONUS * (place in linked)
            for place, cosine in zip(self._places, cosines.tolist(), strict=True)
            if place.site != source.site and (cosine >= MIN_COSINE or place in linked)
        }
        yield from sorted(scores, key=scores.__getitem__, reverse=True)

    def leads(self, source: Place) -> list[Place]:
        """Of the few pages of other sites whose links most promise a page's subject, return those not yet fetched."""
        if (entry := self.entries.get(source)) is None:
            return []
        cosines, _ = self._lead_index.search(self._index.query(entry.words))
        likely = np.flatnonzero(cosines >= MIN_LEAD_COSINE)
        ranked = (self._leads[at] for at in likely[(-cosines[likely]).argsort(kind="stable")].tolist())
        best = islice((place for place in ranked if place.site != source.site), MAX_LEADS)
        return [place for place in best if place not in self._fetched]
