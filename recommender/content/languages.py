"""Numbering a site's languages, and finding the pages that are translations of each other."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from recommender.arrays import Flags, Ints
from recommender.catalog import words
from recommender.catalog.editions import Editions, kin
from recommender.catalog.link_graph import LinkGraph
from recommender.catalog.page import About, Role
from recommender.catalog.page_index import PageIndex

_MAX_LONE = 50  # pages whose original is looked for


class Languages(NamedTuple):
    numbers: Ints  # for each page, a number for its language
    translations: list[tuple[int, int]]


def number_languages(pages: PageIndex, editions: Editions, abouts: Sequence[About], graph: LinkGraph) -> Languages:
    """Number the languages of `pages`. Regions count only where a page exists for each, as with en-US and en-GB."""
    tags, codes, families = editions
    spoken = Counter(kin(tag) for page, tag in tags.items() if tag and page not in codes)
    usual = max(spoken, key=spoken.__getitem__, default="")
    labels = {page: codes.get(page) or tag or usual for page, tag in tags.items()}
    languages = {page: kin(tag or labels[page]) for page, tag in tags.items()}

    numbers = pages.merged_numbers()
    named = [(page, numbers[url]) for page in tags for url in abouts[page].translations if numbers.get(url) in tags]
    by_code = {code: languages[page] for page, code in codes.items()}
    rivals = Counter(by_code.values())
    apart = {code for code, language in by_code.items() if rivals[language] > 1}
    for family in (*families, *named):
        copies = Counter(language for language, _ in {(languages[page], labels[page]) for page in family})
        # The pages outside any edition stay together, whatever regions they declare.
        is_edition = any(page in codes for page in family)
        apart |= {labels[page] for page in family if copies[languages[page]] > 1 and (page in codes or not is_edition)}
    names = [""] * len(abouts)
    for page, label in labels.items():
        names[page] = label if label in apart else languages[page]

    translations = [(family[0], page) for family in families for page in family if names[page] != names[family[0]]]
    found = np.unique(np.array(names, str), return_inverse=True)[1].astype(np.int16)
    is_lone = pages.public & (np.bincount(found, pages.public)[found] == 1)
    unpaired = sorted(set(np.flatnonzero(is_lone).tolist()).difference(*translations, *named))[:_MAX_LONE]
    others = pages.public & ~is_lone & np.array([url != "/" for url in pages.urls], bool)
    return Languages(found, [*translations, *named, *_originals(unpaired, others, abouts, graph)])


def _originals(lone: list[int], others: Flags, abouts: Sequence[About], graph: LinkGraph) -> Iterator[tuple[int, int]]:
    """Pair each page that is the only one in its language with the one that it most likely translates.

    Its reader is offered other languages, so a wrong guess costs only one suggestion. Names, numbers and code survive
    translation, as do the picture and the date, and the two pages often link to each other.
    """
    if not lone:
        return
    size = len(abouts)
    sizes, hashes, _ = words.unpacked([about.words for about in abouts])
    owners, roles = np.arange(size).repeat(sizes), np.array([about.role for about in abouts])
    is_item = ~np.isin(roles, (Role.LISTING, Role.SERVICE, Role.BASKET))
    for page in lone:
        shared = np.isin(hashes, hashes[owners == page]) & others[owners]
        _, word, uses = np.unique(hashes[shared], return_inverse=True, return_counts=True)
        score = np.bincount(owners[shared], 1 / uses[word], size) / np.sqrt((sizes / (sizes[page] + 1)).clip(1))
        own, links = abouts[page], graph.only(graph.in_main)
        signs = [
            np.isin(np.arange(size), links.target[links.source == page])
            & np.isin(np.arange(size), links.source[links.target == page]),
            np.array([bool(own.pictures) and about.pictures == own.pictures for about in abouts]),
            np.array([bool(own.date) and about.date == own.date for about in abouts]),
        ]
        score = score + sum(3 * sign / max(int((sign & others).sum()), 1) for sign in signs)
        score *= others & (is_item == is_item[page])
        if score.max() > 0:
            yield page, int(score.argmax())
