"""Telling a site's languages apart, and finding the pages that are translations of each other."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from recommender.arrays import Ints
from recommender.catalog.events.language import language_of
from recommender.catalog.page import About
from recommender.catalog.page_index import PageIndex

_CODE = r"([a-z]{2})(?:[-_][a-z]{2,4})?"
# /de/about, /manual/pt-br/, /about.de.html, /about?lang=de
_MARK = re.compile(rf"/{_CODE}(?=[/?]|$)|\.{_CODE}(?=\.\w+$)|[?&](?:lang|language|locale|hl)={_CODE}(?=&|$)", re.I)


class Languages(NamedTuple):
    numbers: Ints  # for each page, a number for its language
    translations: list[tuple[int, int]]


def tell_apart(pages: PageIndex, abouts: Sequence[About]) -> Languages:
    """Go by what pages declare. Templates often declare one language for all, so a code in the address counts more.

    /it/ and /hr/ may as well be departments. So a code counts only if several pages, and most of its own, also
    exist without it.
    """
    marks: dict[int, str] = {}
    by_address = defaultdict[str, list[int]](list)
    for page in pages.titles:
        marks[page], unmarked = _split(pages.urls[page])
        by_address[unmarked].append(page)
    families = [family for family in by_address.values() if len({marks[page] for page in family}) > 1]
    paired, uses = Counter(marks[page] for family in families for page in family), Counter(marks.values())
    codes = {code for code, count in paired.items() if code and count > 1 and 2 * count > uses[code]}

    declared = {page: pages.languages[page].partition("-")[0] for page in pages.titles}
    usual = "" if codes else max(stated := Counter(filter(None, declared.values())), key=stated.__getitem__, default="")
    names = [marks[page] if marks.get(page) in codes else declared.get(page) or usual for page in range(len(abouts))]
    translations = [(family[0], page) for family in families for page in family if names[page] != names[family[0]]]
    numbers = pages.merged_numbers()
    translations += [
        (page, numbers[url]) for page in pages.titles for url in abouts[page].translations if url in numbers
    ]
    return Languages(np.unique(np.array(names, str), return_inverse=True)[1].astype(np.int16), translations)


def _split(url: str) -> tuple[str, str]:
    """Return the language code in an address, or "", and the address without it."""
    for mark in _MARK.finditer(url):
        if language_of(code := (mark[1] or mark[2] or mark[3]).lower(), "").tag:
            return code, (url[: mark.start()] + url[mark.end() :]).rstrip("/")
    return "", url.rstrip("/")
