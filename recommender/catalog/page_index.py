"""Page numbers, so that models can be arrays, and the merging of aliases into their canonical page."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import lru_cache
from typing import Any, Self
from urllib.parse import quote

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from recommender.arrays import Flags, Floats, Ints
from recommender.catalog.editions import Editions, primary
from recommender.catalog.page import About, Page, Price
from recommender.catalog.repeats import repeated
from recommender.catalog.titles import shown_titles
from recommender.packing.texts import HashTable, Names, Texts
from recommender.urls import PathPatterns, loosely
from recommender.urls.patterns import literal_parts

_SHOWN = ("titles", "descriptions", "pictures", "dates", "prices")
TEXTS = (*_SHOWN, "hrefs", "languages", "misdeclared")
_SPELLED_ONE_WAY = re.compile(r"[\w.-]+")  # in a cleaned URL
_MAX_SHARING = 3  # pages with one picture, on a small site
_MIN_SENTENCE = 20  # characters


class PageIndex(Struct, frozen=True):
    """Every page that the catalog or the log knows, by number."""

    urls: Names  # in order, and then spare places for the pages that updates add
    spellings: HashTable  # the pages that anyone may open, by `loosely`
    merged: Ints  # the page that stands for this one in the models: itself, unless it is an alias
    public: Flags  # may be named to a visitor; never an alias
    titles: Texts  # of public pages only
    hrefs: Texts  # where it is not the URL
    descriptions: Texts
    pictures: Texts
    dates: Texts
    prices: Texts  # an amount and its currency
    # Of every page that anyone may open, which is more than may be named: a banned page is here. "" is unknown.
    languages: Texts
    misdeclared: Texts  # the language that a page declares, where it is in another
    has_own_title: Flags  # no other page has its <title>, and its title here is part of that

    @classmethod
    def of(cls, catalog: Mapping[str, Page], visited: Iterable[str], spare: int = 0) -> Self:
        return cls.with_editions(catalog, visited, spare)[0]

    @classmethod
    def with_editions(
        cls, catalog: Mapping[str, Page], visited: Iterable[str], spare: int = 0
    ) -> tuple[Self, Editions]:
        """Build the index, and return the editions too, which are not stored with it."""
        urls = sorted({*catalog, *visited})
        numbers = {url: number for number, url in enumerate(urls)}
        size = len(urls) + spare
        merged = np.arange(size, dtype=np.int32)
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
        public = np.zeros(size, bool)
        public[list(named)] = True
        abouts = {number: page.about for number, page in named.items()}
        shown, editions = shown_titles(list(named.values())), Editions.of(urls, abouts)
        titles, languages = dict(zip(named, shown, strict=True)), editions.tags
        declared = {number: primary(about.declared or about.language) for number, about in abouts.items()}
        has_own_title, uses = np.zeros(size, bool), Counter(page.title for page in named.values())
        for number, page in named.items():
            has_own_title[number] = uses[page.title] == 1 and titles[number].removesuffix("…") in page.title
        texts = {
            "titles": titles,
            "hrefs": {number: page.href for number, page in named.items() if page.href},
            "descriptions": _descriptions(abouts, titles, languages),
            "pictures": _pictures(abouts, titles, languages),
            "dates": {number: about.date for number, about in abouts.items() if about.date},
            "prices": {at: f"{price.amount} {price.currency}" for at, one in abouts.items() if (price := one.price)},
            "languages": languages,
            "misdeclared": {at: tag for at, tag in declared.items() if tag and tag != primary(languages[at])},
        }
        return cls(
            urls=Names.of(urls, spare, plain=True),
            spellings=HashTable.of(((number, loosely(urls[number])) for number in reversed(languages)), size),
            merged=merged,
            public=public,
            has_own_title=has_own_title,
            **{name: Texts.of(texts[name], size) for name in TEXTS},
        ), editions

    def respelled(self, url: str) -> int | None:
        """The page that anyone may open whose URL differs from this one at most as `loosely` allows."""
        key = loosely(url)
        return self.spellings.find(key, lambda page: page in self.languages and loosely(self.urls[page]) == key)

    def price(self, page: int) -> Price | None:
        return Price(*self.prices[page].split(" ", 1)) if page in self.prices else None

    def language(self, page: int, declared: str = "") -> str:
        """The tag of a page's language, or "". `declared` is what it declares in a visitor's browser.

        That counts unless the crawler saw the same and knows better. A site may answer each visitor in their language.
        """
        known = self.languages.get(page, "")
        return known if not declared or primary(declared) == self.misdeclared.get(page) else declared

    def matching(self, patterns: Sequence[str], *, home_alone: bool = True) -> Ints:
        """The public pages that path patterns cover, by their URL or by the address that is linked to."""
        if not patterns:
            return np.empty(0, int)
        key = tuple(patterns), home_alone
        parts = _SPELLED_ONE_WAY.findall("/".join(literal_parts(patterns[0]))) if len(patterns) == 1 else []
        part = max(parts, key=len, default="")

        def is_covered(url: str) -> bool:
            return url in _compiled(*key)

        found = np.union1d(
            self.urls.texts.search(key, is_covered, quote(part)),
            self.hrefs.search(key, is_covered, part if part.isascii() else ""),
        )
        if "/" in patterns and self.home is not None:
            found = np.union1d(found, self.home)
        return found[self.public[found]]

    @property
    def home(self) -> int | None:
        """The page that `/` leads to. It may redirect."""
        return None if (page := self.urls.number("/")) is None else int(self.merged[page])

    def inherit_searches(self, earlier: Self) -> None:
        """Spare `matching` the pages that were there before an update."""
        self.urls.texts.searches, self.hrefs.searches = earlier.urls.texts.searches, earlier.hrefs.searches

    def without(self, pages: Set[int], withdrawn: Set[int] = frozenset()) -> Self:
        """Return a copy in which these pages may not be named. Those `withdrawn` are not open to anyone either."""
        public, gone = self.public.copy(), pages | withdrawn
        public[list(gone)] = False
        shown = {field: getattr(self, field).without(gone) for field in _SHOWN}
        return replace(self, public=public, languages=self.languages.without(withdrawn), **shown)

    def days(self) -> Floats:
        """Each page's date in days since 1970, or NaN."""
        found = np.full(len(self.urls), np.nan)
        found[list(self.dates)] = np.array(list(self.dates.values()), "datetime64[D]").astype(np.int64)
        return found

    def numbers(self) -> dict[str, int]:
        """Each URL's own number, for many lookups."""
        return {url: number for number, url in enumerate(self.urls) if url}

    def merged_numbers(self) -> dict[str, int]:
        """The number that stands for each URL in the models, for many lookups."""
        return {url: number for url, number in zip(self.urls, self.merged.tolist(), strict=True) if url}


class Numbers(Mapping[str, int]):
    """The same as `PageIndex.merged_numbers`, for a few lookups: it takes no time or memory to make."""

    def __init__(self, pages: PageIndex) -> None:
        self._urls, self._merged = pages.urls, pages.merged

    def get(self, url: str, default: Any = None) -> Any:
        return default if (own := self._urls.number(url)) is None else self._merged.item(own)

    def __getitem__(self, url: str) -> int:
        if (number := self.get(url)) is None:
            raise KeyError(url)
        return int(number)

    def __iter__(self) -> Iterator[str]:
        return filter(None, self._urls)

    def __len__(self) -> int:
        return sum(1 for _ in self)


@lru_cache(4096)
def _compiled(patterns: tuple[str, ...], home_alone: bool) -> PathPatterns:
    return PathPatterns(patterns, home_alone=home_alone)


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
