"""Detecting boilerplate: text that a site repeats on unrelated pages, such as a paywall's notice."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from functools import cache
from itertools import chain, islice

from msgspec.structs import replace

from recommender.catalog import words
from recommender.catalog.page import About, Role

MIN_PAGES = 3
_SAMPLE = 20  # titles
_MAX_COPIES = 100  # of one product, in colours and sizes
_TITLE_SHARE = 0.4  # of the letters in their titles, which all have
_SERIAL = re.compile(r"[^,(–—-]*\d")


def repeated[T: Hashable](
    held: Mapping[int, Iterable[T]], titles: Mapping[int, str], languages: Mapping[int, str], least: int = MIN_PAGES
) -> set[T]:
    """Return the items that at least `least` pages of one language have, unless those are copies of one page.

    Versions of a page have one title, and a product's colours share most of theirs. So do the issues of a series, which
    are no copies, and neither is most of a site.
    """
    uses = Counter(chain.from_iterable(held.values()))
    common = {one for one, count in uses.items() if count >= least}
    holders = defaultdict[tuple[T, str], dict[str, None]](dict)
    for page, found in held.items():
        for one in common.intersection(found):
            holders[one, languages[page]][titles[page]] = None
    words_of = cache(lambda title: frozenset(() if _SERIAL.fullmatch(title) else words.words(title)))
    most_copies = min(max(MIN_PAGES, len(set(titles.values())) / 2), _MAX_COPIES)

    def are_copies(names: dict[str, None]) -> bool:
        sample = [words_of(title) for title in islice(names, _SAMPLE)]
        shared, letters = sum(map(len, frozenset.intersection(*sample))), sum(map(len, chain(*sample)))
        return len(names) <= most_copies and shared * len(sample) > _TITLE_SHARE * letters

    return {one for (one, _), names in holders.items() if len(names) >= least and not are_copies(names)}


def without_boilerplate(abouts: list[About], titles: Mapping[int, str], languages: Mapping[int, str]) -> list[About]:
    """Remove boilerplate from each page's words. Products keep theirs, since shared text marks a product line."""
    articles = (page for page in titles if abouts[page].sentences and abouts[page].role is not Role.PRODUCT)
    sentences = {page: words.separate(abouts[page].sentences) for page in articles}
    boilerplate, cleaned = repeated(sentences, titles, languages), list(abouts)
    for page, bags in sentences.items():
        if found := [bag for bag in bags if bag in boilerplate]:
            cleaned[page] = replace(abouts[page], words=words.subtract(abouts[page].words, found))
    return cleaned
