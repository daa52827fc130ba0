"""Content pages as sparse vectors: of their words, their titles, their links and the listings that they are in."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from stopwordsiso import stopwords

from recommender.arrays import Flags, Floats, Ints, Vector
from recommender.catalog import words
from recommender.catalog.editions import primary
from recommender.catalog.words import COUNT_POWER
from recommender.content.corpus import Corpus
from recommender.content.matrices import blocks, by_blocks, idf, lengths, matrix, strongest, unit
from recommender.content.model import PageKind, Vocabulary

# Among short texts "would" is as rare as a subject, so stop words lose up to this much of their weight. Among long ones
# their IDF alone does better, since a list of them has "index" and "test" too.
STOP_WORD_LOSS = 0.75
BRIEF, LONG = 100, 250  # distinct words in a site's median page
MIN_LENGTH = 3.0  # a text that is shorter has hardly a distinctive word, and is like no other
KEYWORDS = 64  # of a page
TITLE_WEIGHT = 0.6
_DAMPED = np.arange(256, dtype=np.float32) ** COUNT_POWER
_BITS = 22  # of a word's hash that choose its column
_EDITION_STEP = np.uint32(0x9E3779B9)  # spreads the editions evenly over the hashes
CHANCE_LIFT = 0.1  # by how much the pages of any listing may be more alike than usual
_SAMPLE = 30  # of a listing's pages, to tell whether they share a subject
_SITE_SAMPLE = 1000
_PSEUDO_PAIRS = 5  # imagined pairs of unlike pages in each listing, since two or three can be alike by chance


@dataclass(frozen=True)
class Vectors:
    """Matrices with a row for each page, which is empty unless it is content.

    Each edition has its own columns for words. Otherwise a page's copies would be all that is like it, and the
    commonest words of one language in twenty would count as rare.
    """

    texts: csr_array  # TF-IDF of length 1, over the words that more than one page has
    shared: Floats  # the share of each text's full length that those words make up
    titles: csr_array  # in the same columns
    keywords: csr_array  # the strongest words of the title and text together, with logarithmic counts
    links: csr_array  # to each page, weighted by how often and by how few others link there
    subjects: csr_array  # for each listing that it is in, how well that listing keeps to one subject
    numbers: Ints  # of the word in each column, as a keyword
    vocabulary: Vocabulary

    @classmethod
    def of(cls, corpus: Corpus, known: Vocabulary | None = None) -> Self:
        """For a sample of a site, give the vocabulary that is `known` of the whole."""
        is_content, titles = corpus.is_content.tolist(), corpus.pages.titles
        bags = [about.words if kept else b"" for about, kept in zip(corpus.abouts, is_content, strict=True)]
        distinct, editions = np.unique(corpus.editions, return_inverse=True)
        texts = _counts(bags, corpus.editions)
        bags = [words.bag(titles[page]) if kept else b"" for page, kept in enumerate(is_content)]
        columns, (texts, headings) = _without_empty_columns(texts, _counts(bags, corpus.editions))
        count = sum(is_content)
        among = np.full(len(columns), max(count, known.pages if known else 0), np.float32)
        for rows in (headings, texts) if editions.any() and not known else ():
            among[rows.indices] = np.bincount(editions, is_content)[editions].repeat(np.diff(rows.indptr))
        weights, is_shared = idf(texts, among), np.bincount(texts.indices, minlength=len(columns)) > 1
        if known:
            places, is_known = known.find(columns)
            weights[is_known], is_shared[is_known] = known.weights[places[is_known]], True
        else:
            median = np.median(corpus.word_counts[corpus.is_content]) if count else LONG
            brevity = float(np.interp(median, (BRIEF, LONG), (1, 0)))
            weights[np.isin(columns, _stop_words(corpus))] *= 1 - STOP_WORD_LOSS * brevity
        vocabulary = known or Vocabulary(columns[is_shared], weights[is_shared].astype(np.float16), distinct, count)
        headings.data *= weights[headings.indices]
        keywords = by_blocks(partial(_keywords, weights, is_shared), texts, unit(headings))
        texts.data *= weights[texts.indices]
        whole = np.maximum(lengths(texts), MIN_LENGTH)
        texts.data *= is_shared[texts.indices]
        texts.eliminate_zeros()
        length = lengths(texts)
        divisor = np.maximum(length, MIN_LENGTH)
        texts.data /= divisor.repeat(np.diff(texts.indptr))

        graph = corpus.graph
        graph = graph.only(graph.in_main & corpus.is_content[graph.source] & corpus.is_content[graph.target])
        # A link's place on the page only breaks ties.
        links = matrix(graph.source, graph.target, 1 + 0.01 / (1 + graph.rank), (corpus.size, corpus.size))
        links.data = np.log1p(links.data) * idf(links, count)[links.indices] / np.float32(np.log(count + 2))
        subjects = _subjects(corpus, editions, texts, (length / divisor) ** 2)
        return cls(texts, divisor / whole, headings, keywords, links, subjects, vocabulary.numbers(columns), vocabulary)


def tf_idf(texts: Sequence[str], max_texts: int) -> csr_array:
    """TF-IDF vectors of length 1, without the words that more than `max_texts` of the texts have."""
    sizes, hashes, counts = words.unpacked(list(map(words.bag, texts)))
    _, columns, uses = np.unique(hashes, return_inverse=True, return_counts=True)
    rows = matrix(np.arange(len(texts)).repeat(sizes), columns, _DAMPED[counts], (len(texts), len(uses)))
    rows.data *= (idf(rows, len(texts)) * (uses <= max_texts))[rows.indices]
    rows.eliminate_zeros()
    return unit(rows)


def _keywords(weights: Floats, is_shared: Flags, rows: csr_array, titles: csr_array) -> csr_array:
    """The words that only one page has count towards its length, so an obscure page is less like the others."""
    titles.data *= is_shared[titles.indices]
    rows.data = (1 + np.log(rows.data) / COUNT_POWER) * weights[rows.indices]
    rows.data /= np.maximum(lengths(rows), MIN_LENGTH).repeat(np.diff(rows.indptr))
    rows = strongest(rows, 2 * KEYWORDS) + TITLE_WEIGHT * titles
    rows.data /= np.maximum(lengths(rows), 1).repeat(np.diff(rows.indptr))
    rows.data *= is_shared[rows.indices]
    rows.eliminate_zeros()
    return strongest(rows, KEYWORDS)


def search_words(bag: bytes, vocabulary: Vocabulary) -> Vector:
    """The numbers and weights of a text's strongest words, in whichever edition it may be."""
    rows = _counts([bag] * len(vocabulary.editions), vocabulary.editions)
    places, is_known = vocabulary.find(rows.indices)
    weights = (1 + np.log(rows.data[is_known]) / COUNT_POWER) * vocabulary.weights[places[is_known]]
    return Vector(vocabulary.numbers(rows.indices[is_known]), weights).best(KEYWORDS)


def _counts(bags: list[bytes], editions: Ints) -> csr_array:
    sizes, hashes, counts = words.unpacked(bags)
    starts = np.append(0, sizes.cumsum()).astype(np.int32)
    hashes = hashes + (editions.astype(np.uint32) * _EDITION_STEP).repeat(sizes)
    columns = (hashes >> (32 - _BITS)).view(np.int32)
    rows = csr_array((_DAMPED[counts], columns, starts), shape=(len(bags), 1 << _BITS))
    rows.sum_duplicates()
    return rows


def _without_empty_columns(*matrices: csr_array) -> tuple[Ints, list[csr_array]]:
    """Return the columns that any of the matrices uses, and the matrices with those alone."""
    is_used, places = np.zeros(1 << _BITS, bool), np.empty(1 << _BITS, np.int32)
    for rows in matrices:
        is_used[rows.indices] = True
    columns = np.flatnonzero(is_used).astype(np.int32)
    places[columns] = np.arange(len(columns))
    return columns, [
        csr_array((rows.data, places[rows.indices], rows.indptr), shape=(rows.shape[0], len(columns)))
        for rows in matrices
    ]


def _stop_words(corpus: Corpus) -> Ints:
    """The columns of the commonest words of the site's languages. A page that declares none is taken for English."""
    used = {(int(corpus.editions[page]), primary(tag) or "en") for page, tag in corpus.pages.languages.items()}
    # One by one, as a bag holds only so many words.
    bags = {language: words.bag(" ".join(sorted(stopwords(language)))) for language in {one for _, one in used}}
    columns: Ints = _counts([bags[one] for _, one in used], np.array([one for one, _ in used], int)).indices
    return columns


def _subjects(corpus: Corpus, editions: Ints, texts: csr_array, squares: Floats) -> csr_array:
    """Weigh each listing by how much more alike its pages are than any two of its edition.

    So a category counts, and a month not.
    """
    graph, is_listing, shape = corpus.graph, corpus.kinds == PageKind.LISTING, (corpus.size, corpus.size)
    listed = graph.in_main & is_listing[graph.source] & corpus.is_content[graph.target]
    # A post names its category even when it has moved to that category's second page.
    filed = graph.in_main & corpus.is_content[graph.source] & is_listing[graph.target]
    members = (corpus.links(listed) + corpus.links(filed).T).tocsr()
    sizes = np.diff(members.indptr)
    random = np.random.default_rng(0)
    members.data = random.random(members.nnz, np.float32)
    sample = strongest(members, _SAMPLE)
    sample.data[:] = 1
    content, order = np.flatnonzero(corpus.is_content), random.random(corpus.size, np.float32)
    height = int(editions.max(initial=0)) + 1
    everyone = strongest(matrix(editions[content], content, order[content], (height, corpus.size)), _SITE_SAMPLE)
    everyone.data[:] = 1
    usual = _mean_cosine(everyone, texts, squares)[editions]
    pairs = sizes * (sizes - 1) / 2
    lift = (_mean_cosine(sample, texts, squares) / np.maximum(usual, 1e-3) - 1) * pairs / (pairs + _PSEUDO_PAIRS)
    weight = (lift - CHANCE_LIFT).clip(0, 1)
    listing, page = members.tocoo().coords
    kept = weight[listing] > 0
    return matrix(page[kept], listing[kept], np.sqrt(weight[listing[kept]]), shape)


def _mean_cosine(groups: csr_array, texts: csr_array, squares: Floats) -> Floats:
    """The mean cosine of two pages of each group, which the length of the sum of their vectors gives."""
    sizes = np.diff(groups.indptr)
    sums = np.concatenate([lengths(block @ texts) for block in blocks(groups)])
    mean: Floats = (sums**2 - groups @ squares) / np.maximum(sizes * (sizes - 1.0), 1)
    return mean
