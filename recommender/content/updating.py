"""Updating the content model for a few pages, by fitting it to a sample of the site around them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from msgspec.structs import replace
from rapidfuzz.distance import Prefix

from recommender.arrays import Flags, Floats, Ints, Rows, Vector
from recommender.catalog.editions import kin
from recommender.catalog.page_index import PageIndex
from recommender.content.corpus import Corpus, url_keys
from recommender.content.model import Content, PageKind, Versions
from recommender.content.related import ROW_LIMIT
from recommender.packing.draft import Draft

_UNCLEAR = -1
_COPIED = ("kinds", "words", "unlinked", "expires", "published", "keywords", "keyword_weights")


@dataclass(frozen=True)
class Sample(Corpus):
    """Some pages of a site. What only the whole site can tell is taken from its last fit."""

    site: Content
    numbers: Ints  # of each page on the site, or -1
    is_known: Flags  # the site's model has read it

    @classmethod
    def within(cls, corpus: Corpus, pages: PageIndex, site: Content) -> Self:
        own = corpus.pages
        numbers = np.array([-1 if (number := pages.urls.number(url)) is None else number for url in own.urls], int)
        is_known = own.public & (numbers >= 0) & (site.kinds[numbers] != PageKind.UNKNOWN)
        # A language has the number that it has on the page with the most similar address.
        languages = np.where(is_known, site.languages[numbers], np.where(own.public, _UNCLEAR, 0))
        is_settled = is_known.copy()
        for page in np.flatnonzero(is_known).tolist():
            is_settled[page] = kin(own.languages[page]) == kin(pages.languages.get(numbers[page], ""))
        for page in np.flatnonzero(own.public & ~is_settled).tolist():
            if beside := _beside(own, page, is_settled & (corpus.languages.numbers == corpus.languages.numbers[page])):
                languages[page] = languages[beside[0]]
        renamed = corpus.languages._replace(numbers=languages)
        return cls(own, corpus.records, corpus.abouts, corpus.graph, renamed, site, numbers, is_known)

    @cached_property
    def is_placed(self) -> Flags:
        """Whether the site has a page's language and version. The first page in a new one waits for a whole fit."""
        return (self.languages.numbers != _UNCLEAR) & (self._versions != _UNCLEAR)

    @cached_property
    def versions(self) -> Versions:
        return replace(self.site.versions, numbers=self._versions.clip(0), copies=np.full(self.size, -1))

    @cached_property
    def in_menu(self) -> Flags:
        return self.is_known & self.site.in_menu[self.numbers]

    @cached_property
    def unlinked(self) -> Flags:
        is_awaited = np.isin(url_keys(self.pages.urls), self.site.awaited)
        unreached = self.unreached(self.is_known & ~self.site.unlinked[self.numbers] | is_awaited)
        return self.unless_judged(unreached & self.site.is_linked)

    @cached_property
    def has_dates(self) -> bool:
        return not np.isnan(self.site.published).all()

    @cached_property
    def _versions(self) -> Ints:
        numbers, urls = np.where(self.is_known, self.site.versions.numbers[self.numbers], 0), self.pages.urls
        for page in np.flatnonzero(self.pages.public & ~self.is_known & (len(self.site.versions.names) > 1)).tolist():
            beside = _beside(self.pages, page, self.is_known)
            siblings = [other for other in beside if _folder(urls[other]) == _folder(urls[page])]
            found = set(numbers[siblings or beside].tolist())
            numbers[page] = found.pop() if len(found) == 1 and (siblings or len(beside) > 1) else _UNCLEAR
        return numbers


def _beside(pages: PageIndex, page: int, among: Flags) -> list[int]:
    """The pages just before and after one in the order of addresses, the more similar first."""
    others, urls = np.flatnonzero(among), pages.urls
    at = int(others.searchsorted(page))
    return sorted(others[max(at - 1, 0) : at + 1].tolist(), key=lambda one: -Prefix.similarity(urls[one], urls[page]))


def _folder(url: str) -> str:
    return url.partition("?")[0] if "?" in url else url.rstrip("/").rpartition("/")[0]


def renumbered(table: Rows, pages: Ints, numbers: Ints) -> dict[int, Vector]:
    """Some rows of a sample's table in the site's `numbers`, without the pages that have none."""
    rows = ((int(numbers[page]), *table.row(page)) for page in pages.tolist())
    return {page: Vector(numbers[row][kept := numbers[row] >= 0], values[kept]) for page, row, values in rows}


def updated(draft: Draft, sample: Sample, own: Content, changed: Ints, numbers: Ints, closed: Ints) -> Content:
    """Copy the `changed` pages of a sample's `own` model into the site's, and put them among their neighbours'.

    `numbers` are the sample's pages' on the site, where the `closed` ones are no longer open to anyone.
    """
    site, rows = sample.site, numbers[changed]
    for name in (*_COPIED, "languages"):
        draft.put(getattr(site, name), rows, getattr(own, name)[changed])
    draft.put(site.versions.numbers, rows, own.versions.numbers[changed])
    draft.put(site.subjects, rows, np.append(numbers, -1)[own.subjects[changed]])
    draft.put(site.kinds, closed, PageKind.UNKNOWN)
    draft.put(site.languages, closed, -1)
    for groups, own_groups in (site.twins, own.twins), (site.variants, own.variants):
        for page in changed[~sample.is_known[changed]].tolist():
            members = np.flatnonzero((own_groups == own_groups[page]) & (numbers >= 0))
            draft.put(groups, numbers[page], groups[numbers[members[sample.is_known[members].argmax()]]])

    related, likeness = (renumbered(table, changed, numbers) for table in (own.rows, own.likenesses))
    others = np.setdiff1d(np.flatnonzero(sample.is_known & sample.is_content), changed)
    for page, found in renumbered(own.likenesses, others, numbers).items():
        is_new = np.isin(found.pages, rows) & ~np.isin(found.pages, site.rows.row(page).pages)
        if is_new.any() and (merged := _merged(site, page, Vector(found.pages[is_new], found.values[is_new]))):
            related[page], likeness[page] = merged
    sources = np.zeros(sample.size, bool)
    sources[changed] = ~own.unlinked[changed]
    return replace(
        site,
        spoken=np.bincount(site.languages[site.kinds != PageKind.UNKNOWN], minlength=len(site.spoken)),
        in_sight=draft.with_rows(site.in_sight, renumbered(own.in_sight, changed, numbers)),
        likeness=draft.extended(site.likeness, np.concatenate([[], *(row.values for row in likeness.values())])),
        rows=draft.with_rows(site.rows, related),
        awaited=draft.extended(site.awaited, np.setdiff1d(sample.awaited(sources), site.awaited)),
    )


def _merged(site: Content, page: int, new: Vector) -> tuple[Vector, Vector] | None:
    """Return a page's related pages with new ones among them, by share and by likeness, or None if none gets in.

    Scores from a sample have another scale, so a new page takes the share of the place that its likeness earns.
    """
    (pages, shares), likeness = site.rows.row(page), site.likenesses.row(page).values
    place = (likeness > new.values[:, None]).sum(axis=1)
    earned: Floats = np.append(shares, shares.min(initial=2) / 2)[place]
    order = (-(shares := np.append(earned, shares))).argsort(kind="stable")[:ROW_LIMIT]
    if order.min() >= len(earned):
        return None
    pages = np.append(new.pages, pages)[order]
    return Vector(pages, shares[order] / shares[order].sum()), Vector(pages, np.append(new.values, likeness)[order])
