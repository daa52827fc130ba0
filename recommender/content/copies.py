"""Pages that repeat others: near-duplicates, a product's colours and sizes, and printable copies."""

import re

import numpy as np
from scipy.sparse.csgraph import connected_components

from recommender.arrays import Flags, Ints
from recommender.catalog import words
from recommender.catalog.page import Role
from recommender.content.corpus import Corpus
from recommender.content.matrices import matrix, products
from recommender.content.related import Pairs
from recommender.content.vectors import Vectors

# Cosines of two texts.
DUPLICATE = 0.9
DUPLICATE_OF_ONE_TITLE = 0.6  # as two versions of a manual's page are
VARIANT = 0.75  # without the words that only one page has, such as its colour and its number
VARIANT_WORDS = 3  # the most in a title that name a colour or a size
OVERLAP = 0.75  # the share of a page's words that its original has too
HELD = 0.85  # the share of a page's text that a copy holds
MIN_HELD, FILLED = 3, 0.6  # pages, and the share of its words that are theirs
_STEM = re.compile(r"(\S+ .+?)(?:, | [-–—/] | \()[^,–—/(]{1,30}$")  # a title less its colour
_PRINT = re.compile(r"(?:^|[/?&=_.-])(?:print(?:able|er)?|druck(?:en|ansicht)?|imprimer|imprimir)(?:$|[/?&=_.-])", re.I)


def twins(pairs: Pairs, corpus: Corpus, vectors: Vectors, subpages: dict[int, int]) -> Ints:
    """Group near-duplicates, translations, versions and subpages. Return the first page of each page's group."""
    # Here the words that only one page has count too: they may be all that tells two products apart.
    cosine = pairs.text * vectors.shared[pairs.one] * vectors.shared[pairs.other]
    near, titles, dates = np.flatnonzero(cosine >= DUPLICATE_OF_ONE_TITLE), corpus.pages.titles, corpus.pages.dates
    edges = [
        (one, other)
        for one, other, value in zip(pairs.one[near].tolist(), pairs.other[near].tolist(), cosine[near], strict=True)
        if value >= DUPLICATE or (titles[one] == titles[other] and dates.get(one) == dates.get(other))
    ]
    versions = [(page, copy) for page, copy in enumerate(corpus.versions.copies.tolist()) if copy >= 0]
    return _firsts([*edges, *corpus.languages.translations, *versions, *subpages.items()], corpus.size)


def subpages(corpus: Corpus) -> dict[int, int]:
    """Map each page that is below another of the same title, such as its form for reviews, to that other."""
    urls, titles = corpus.pages.urls, corpus.pages.titles
    latest: dict[str, int] = {}
    found = {}
    for page in np.flatnonzero(corpus.is_content).tolist():  # in the order of their addresses
        above = latest.setdefault(titles[page], page)
        if above == page or not urls[page].startswith(urls[above].rstrip("/") + "/"):
            latest[titles[page]] = page
        elif corpus.roles[above] == Role.PRODUCT or _overlap(corpus, page, above) >= OVERLAP:
            found[page] = above
    return found


def variants(pairs: Pairs, corpus: Corpus, twins: Ints) -> Ints:
    """Like `twins`, but a product's colours and sizes are in its group too."""
    is_product, titles = corpus.roles == Role.PRODUCT, corpus.pages.titles
    near = pairs.only((pairs.text >= VARIANT) & is_product[pairs.one] & is_product[pairs.other])
    groups = [about.group for about in corpus.abouts]
    edges = [
        (one, other)
        for one, other in zip(near.one.tolist(), near.other.tolist(), strict=True)
        if not (groups[one] and groups[other]) and _name_one_product(titles[one], titles[other])
    ]
    firsts: dict[str, int] = {}
    # A text of one line is like no other by its cosine.
    for page in np.flatnonzero(is_product).tolist():
        if (stem := _STEM.match(titles[page])) and not groups[page]:
            first = firsts.setdefault(stem[1], page)
            edges += [(page, first)] if first != page and _overlap(corpus, page, first) >= OVERLAP else []
    edges += [(page, firsts.setdefault(group, page)) for page, group in enumerate(groups) if group]
    return _firsts([*edges, *enumerate(twins.tolist())], corpus.size)


def printable(pairs: Pairs, corpus: Corpus, vectors: Vectors, twins: Ints) -> Flags:
    """The pages that are made of several others, or that repeat another and have "print" in their address."""
    sizes, urls, is_print = corpus.word_counts, corpus.pages.urls, np.zeros(corpus.size, bool)
    is_print[[page for page in corpus.pages.titles if _PRINT.search(urls[page])]] = True
    whole, part = np.append(pairs.one, pairs.other), np.append(pairs.other, pairs.one)
    is_larger = (sizes[whole] > 1.5 * sizes[part]) & (vectors.shared[part] ** 2 >= HELD)
    kept = (is_print[whole] | is_larger) & ~is_print[part]
    whole, part, titles = whole[kept], part[kept], corpus.pages.titles
    namesakes = [one for one, other in zip(whole.tolist(), part.tolist(), strict=True) if titles[one] == titles[other]]
    used, (of_part, of_whole) = np.unique_inverse(np.stack((part, whole)))
    texts = vectors.texts[used]
    held = products(texts.power(2), texts.sign(), of_part, of_whole) * vectors.shared[part] ** 2
    kept = np.flatnonzero(held >= HELD)
    # Texts with few different words hold each other's by chance, but not each other's titles.
    kept = kept[[is_print[whole[at]] or _holds_title(corpus, int(whole[at]), int(part[at])) for at in kept]]
    whole, part = np.unique(np.stack((whole[kept], twins[part[kept]])), axis=1)
    count = np.bincount(whole, minlength=corpus.size)
    parts = matrix(whole, part, np.ones(len(part)), (corpus.size, corpus.size))
    filled = np.zeros(corpus.size, int)
    filled[used] = np.diff(texts.multiply(parts[used] @ vectors.texts).tocsr().indptr)
    # A bag keeps only the commonest words of a very long page.
    is_copy = (count > 0) | (sizes >= words.MAX_WORDS) | np.isin(np.arange(corpus.size), namesakes)
    found: Flags = (is_print & is_copy) | ((count >= MIN_HELD) & (filled >= FILLED * sizes))
    return found & (corpus.roles != Role.PRODUCT)


def _holds_title(corpus: Corpus, whole: int, part: int) -> bool:
    title = words.bag(corpus.pages.titles[part])
    return words.common(title, corpus.abouts[whole].words) >= OVERLAP * words.size(title)


def _overlap(corpus: Corpus, page: int, other: int) -> float:
    """The share of a page's words that another has too."""
    return words.common(corpus.abouts[page].words, corpus.abouts[other].words) / max(int(corpus.word_counts[page]), 1)


def _name_one_product(title: str, other: str) -> bool:
    """Whether two titles differ only in a few words, as "Fell jacket, navy" and "Fell jacket, moss green" do."""
    these, those = (set(words.words(text)) for text in (title, other))
    common, own = len(these & those), max(len(these - those), len(those - these))
    return own <= VARIANT_WORDS and (common >= max(own, 2) or title.split()[:1] == other.split()[:1])


def _firsts(edges: list[tuple[int, int]], size: int) -> Ints:
    one, other = np.array(edges, int).reshape(-1, 2).T
    _, labels = connected_components(matrix(one, other, np.ones(len(one)), (size, size)), directed=False)
    first: Ints = np.unique(labels, return_index=True)[1][labels].astype(np.int32)
    return first
