"""Pages on the subject of the query's pages, linked from their text, or below a hub. It needs no visits."""

from typing import ClassVar, Self

import numpy as np

from recommender.arrays import Floats, Ints, Rows, Vector, summed
from recommender.content.model import ALIKE, FULL_WEIGHT, WORD_NUMBERS, Change, Content, PageKind
from recommender.ranking.forgetting import Trace
from recommender.ranking.past import Past
from recommender.ranking.queries import PROFILES, UNKNOWN, Queries
from recommender.ranking.signal import Reason, Signal
from recommender.ranking.similarity import query_words, similarities
from recommender.ranking.tables import Votes, profile_columns, profile_votes, pruned, strongest_source

CLOSE = 0.15  # the likeness at which an earlier page is named as the cause
INDEXED_WORDS, POSTINGS, SEARCHED_WORDS = 24, 48, 20  # of a page, of a word, and of a query
ADDED_WORDS = 12  # of a page in an update, where each costs a whole row of the index
_SEARCH = np.array([0.1, 0.03, 0.3], np.float32) / FULL_WEIGHT**2  # the weight of each profile's words
_FACTS = ("length", "usual words", "has a subject", "links", "related to it", "their likeness", "their readers")


class Text(Signal, frozen=True):
    VOTES: ClassVar = profile_columns("related", 1, 0.4, 1) | {"search": 1}
    PAGE_FEATURES: ClassVar = (*(f"words, {profile}" for profile in PROFILES), *_FACTS)
    QUERY_FEATURES: ClassVar = ("is a history", *_FACTS)

    content: Content
    index: Rows  # the pages of each word
    facts: Floats  # pages x _FACTS, and a row for UNKNOWN

    @classmethod
    def fit(cls, past: Past) -> Self:
        content, size = past.content, past.size + 1
        words, weights = content.keywords, content.keyword_weights.astype(np.float32)
        usual = (np.bincount(words.ravel(), weights.ravel(), 1)[words] * weights).sum(axis=1)
        page, place = weights[:, :INDEXED_WORDS].nonzero()
        index = pruned(WORD_NUMBERS, words[page, place], page, weights[page, place], POSTINGS)
        source, other, share = content.rows.gather(np.arange(past.size))
        facts = (
            np.log1p(np.pad(content.words, (0, 1))),
            np.log(usual / (usual.sum() / (np.count_nonzero(usual) or 1) + 1) + 0.1),
            np.pad(content.subjects >= 0, (0, 1)),
            np.log1p(np.pad(np.diff(past.links.starts), (0, 1))),
            np.log1p(np.bincount(other, minlength=size)),
            np.sqrt(np.bincount(source, content.likeness, size)),
            np.bincount(source, share * np.log1p(past.audience(past.worth * past.is_onward))[other], size),
        )
        return cls(content, index.editable(), np.column_stack(facts).astype(np.float16))

    def updated(self, change: Change) -> Self:
        content, draft, postings = change.content, change.draft, dict[int, Vector]()
        for page in change.changed:
            words, weights = content.keywords[page, :ADDED_WORDS], content.keyword_weights[page, :ADDED_WORDS]
            for word, weight in zip(words[weights > 0].tolist(), weights.tolist(), strict=False):
                row = postings.get(word) or self.index.row(word)
                if page not in row.pages and (len(row.pages) < POSTINGS or weight > row.values.min()):
                    postings[word] = Vector(np.insert(row.pages, 0, page), np.insert(row.values, 0, weight)).best(
                        POSTINGS
                    )
        # Until the next fit, a new page is described as its related pages are.
        for page in change.new.tolist():
            others, shares = content.rows.row(page)
            if (is_old := ~np.isin(others, change.new)).any():
                draft.put(self.facts, page, np.average(self.facts[others[is_old]], 0, shares[is_old]))
        return type(self)(content, draft.with_rows(self.index, postings), self.facts)

    def forget(self, trace: Trace) -> None:
        """All that it has from visitors is a sum over each page's related pages."""

    def search(self, words: Vector, count: int) -> Ints:
        """The pages that have most of some words."""
        word, pages, weight = self.index.gather(words.pages)
        return summed(pages, weight * words.values[word].astype(float)).best(count).pages

    def votes(self, queries: Queries) -> list[Votes]:
        found = [profile_votes(self.content.rows, queries)]
        for query, (words, weights) in enumerate(query_words(self.content, queries)):
            words, wanted = Vector(words, weights @ _SEARCH).best(SEARCHED_WORDS)
            word, pages, weight = self.index.gather(words)
            column = np.full(len(word), len(PROFILES))
            found.append(Votes(np.full(len(word), query), column, pages, weight * wanted[word]))
        return found

    def page_features(self, queries: Queries, pages: Ints) -> list[Floats]:
        return [np.sqrt(similarities(self.content, queries, pages)), self.facts[pages]]

    def query_features(self, queries: Queries) -> list[Floats]:
        return [queries.is_history[:, None].astype(np.float32), self.facts[queries.recent[:, 0]]]

    def reason(self, queries: Queries, page: int) -> Reason | None:
        here, rows, kinds = queries.here, self.content.rows, self.content.kinds
        likeness = self.content.likenesses
        if here != UNKNOWN and rows.at(here, page):
            if kinds[here] != PageKind.CONTENT and not likeness.at(here, page):
                return Reason("reason_within" if kinds[here] == PageKind.LISTING else "reason_start")
            # A page that is not alike is in the row for a link.
            return Reason("reason_related" if likeness.at(here, page) >= np.float16(ALIKE) else "reason_linked")
        source, alike = strongest_source(likeness, queries, page)
        return Reason("reason_like_read", source) if alike >= CLOSE else None
