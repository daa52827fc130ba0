"""Page numbers, so that models can be arrays, and the merging of aliases into their canonical page."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from recommender.arrays import Flags, Floats, Ints
from recommender.catalog.editions import Editions, primary
from recommender.catalog.page import About, Page, Price
from recommender.catalog.repeats import repeated
from recommender.catalog.titles import shown_titles
from recommender.urls import PathPatterns, loosely

_SHOWN = ("titles", "hrefs", "descriptions", "pictures", "dates", "prices")
_MAX_SHARING = 3  # pages with one picture, on a small site
_MIN_SENTENCE = 20  # characters


class PageIndex(Struct, frozen=True):
    """Every page that the catalog or the log knows, by number."""

    urls: list[str]
    merged: Ints  # the page that stands for this one in the models: itself, unless it is an alias
    public: Flags  # may be named to a visitor; never an alias
    titles: dict[int, str]  # of public pages only
    hrefs: dict[int, str]  # where it is not the URL
    descriptions: dict[int, str]
    pictures: dict[int, str]
    dates: dict[int, str]
    prices: dict[int, Price]
    # Of every page that anyone may open, which is more than may be named: a banned page is here. "" is unknown.
    languages: dict[int, str]
    misdeclared: dict[int, str]  # the language that a page declares, where it is in another
    has_own_title: Flags  # no other page has its <title>, and its title here is part of that

    @classmethod
    def of(cls, catalog: Mapping[str, Page], visited: Iterable[str]) -> Self:
        return cls.with_editions(catalog, visited)[0]

    @classmethod
    def with_editions(cls, catalog: Mapping[str, Page], visited: Iterable[str]) -> tuple[Self, Editions]:
        """Build the index, and return the editions too, which are not stored with it."""
        urls = sorted({*catalog, *visited})
        numbers = {url: number for number, url in enumerate(urls)}
        merged = np.arange(len(urls), dtype=np.int32)
        named: dict[int, Page] = {}
        by_target: dict[str, int] = {}
        by_spelling: dict[tuple[str, str], int] = {}
        for url, page in sorted(_canonical_pages(catalog).items()):
            # Two pages that would send a visitor to one address are one page too.
            number = by_target.setdefault(page.href or page.url, numbers[page.url])
            # So are /faq and /FAQ/, unless their titles differ.
            number = by_target[page.href or page.url] = by_spelling.setdefault((loosely(page.url), page.title), number)
            merged[numbers[url]] = number
            named.setdefault(number, page)
        if respelled := {loose: number for (loose, _), number in by_spelling.items()}:
            for url in numbers.keys() - catalog.keys():
                merged[numbers[url]] = respelled.get(loosely(url), numbers[url])
        public = np.zeros(len(urls), bool)
        public[list(named)] = True
        abouts = {number: page.about for number, page in named.items()}
        shown, editions = shown_titles(list(named.values())), Editions.of(urls, abouts)
        titles, languages = dict(zip(named, shown, strict=True)), editions.tags
        declared = {number: primary(about.declared or about.language) for number, about in abouts.items()}
        has_own_title, uses = np.zeros(len(urls), bool), Counter(page.title for page in named.values())
        for number, page in named.items():
            has_own_title[number] = uses[page.title] == 1 and titles[number].removesuffix("…") in page.title
        return cls(
            urls,
            merged,
            public,
            titles,
            {number: page.href for number, page in named.items() if page.href},
            _descriptions(abouts, titles, languages),
            _pictures(abouts, titles, languages),
            {number: page.about.date for number, page in named.items() if page.about.date},
            {number: page.about.price for number, page in named.items() if page.about.price},
            languages,
            {number: tag for number, tag in declared.items() if tag and tag != primary(languages[number])},
            has_own_title,
        ), editions

    def language(self, page: int, declared: str = "") -> str:
        """The tag of a page's language, or "". `declared` is what it declares in a visitor's browser.

        That counts unless the crawler saw the same and knows better. A site may answer each visitor in their language.
        """
        known = self.languages.get(page, "")
        return known if not declared or primary(declared) == self.misdeclared.get(page) else declared

    def matching(self, patterns: Sequence[str], *, home_alone: bool = False) -> set[int]:
        """The public pages that path patterns cover, by their URL or by the address that is linked to."""
        if not patterns:
            return set()
        covered = PathPatterns(patterns, home_alone=home_alone)
        found = {page for page in self.titles if self.urls[page] in covered}
        found.update(page for page, href in self.hrefs.items() if href in covered)
        if "/" in patterns and self.urls[:1] == ["/"]:
            found.add(int(self.merged[0]))  # the home page may redirect
        return found & self.titles.keys()

    def curated(self, patterns: Sequence[str]) -> set[int]:
        """The public pages that pins or bans cover."""
        return self.matching(patterns, home_alone=True)

    def without(self, pages: Set[int], withdrawn: Set[int] = frozenset()) -> Self:
        """Return a copy in which these pages may not be named. Those `withdrawn` are not open to anyone either."""
        public, gone = self.public.copy(), pages | withdrawn
        public[list(gone)] = False
        shown = {field: _without(getattr(self, field), gone) for field in _SHOWN}
        return replace(self, public=public, languages=_without(self.languages, withdrawn), **shown)

    def days(self) -> Floats:
        """Each page's date in days since 1970, or NaN."""
        found = np.full(len(self.urls), np.nan)
        found[list(self.dates)] = np.array(list(self.dates.values()), "datetime64[D]").astype(np.int64)
        return found

    def numbers(self) -> dict[str, int]:
        """Each URL's own number."""
        return {url: number for number, url in enumerate(self.urls)}

    def merged_numbers(self) -> dict[str, int]:
        """The number that stands for each URL in the models."""
        return dict(zip(self.urls, self.merged.tolist(), strict=True))


def _without(texts: dict[int, str], gone: Set[int]) -> dict[int, str]:
    return {page: text for page, text in texts.items() if page not in gone}


def _descriptions(abouts: dict[int, About], titles: dict[int, str], languages: dict[int, str]) -> dict[int, str]:
    """For each page, its first description, up to any sentence that the site repeats on other pages."""
    held = {page: {*about.descriptions, *_sentences(about.descriptions)} for page, about in abouts.items()}
    boilerplate, found = repeated(held, titles, languages), {}
    for page, about in abouts.items():
        unwanted = [one for one in held[page] & boilerplate if len(one) >= _MIN_SENTENCE]
        for text in (text for text in about.descriptions if text not in boilerplate):
            end = min((text.index(one) for one in unwanted if one in text), default=None)
            if end is None or end >= len(titles[page]) + _MIN_SENTENCE:
                found[page] = text[:end].strip()
                break
    return found


def _sentences(texts: Iterable[str]) -> list[str]:
    lines = "\n".join(texts)
    for end in (". ", "! ", "? ", "… ", "。"):
        lines = lines.replace(end, f"{end[0]}\n")
    return [line for line in lines.split("\n") if len(line) >= _MIN_SENTENCE]


def _pictures(abouts: dict[int, About], titles: dict[int, str], languages: dict[int, str]) -> dict[int, str]:
    """For each page, the first of its pictures that is not a default which the site gives many pages."""
    held = {page: about.pictures for page, about in abouts.items()}
    defaults = repeated(held, titles, languages, max(_MAX_SHARING, len(held) // 50) + 1)
    own = {page: next((one for one in pictures if one not in defaults), "") for page, pictures in held.items()}
    return {page: picture for page, picture in own.items() if picture}


def _canonical_pages(catalog: Mapping[str, Page]) -> dict[str, Page]:
    """For each URL, the last public page along `same_as`, if any. A cycle is one page, its first public one by name."""
    ends: dict[str, Page | None] = {}
    for start in catalog:
        chain: dict[str, int] = {}
        url = start
        while url in catalog and url not in ends and url not in chain:
            chain[url] = len(chain)
            url = catalog[url].same_as
        end = ends.get(url)
        if url in chain:
            cycle = [catalog[member] for member in sorted(list(chain)[chain[url] :])]
            end = next((page for page in cycle if page.public), None)
        for url in reversed(chain):
            if end is None and catalog[url].public:
                end = catalog[url]
            ends[url] = end
    return {url: end for url, end in ends.items() if end is not None}
