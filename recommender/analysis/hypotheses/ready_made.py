"""The built-in hypotheses, which suit any site."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
from scipy import sparse

from recommender.analysis import topics
from recommender.analysis.hypotheses.hypothesis import Beliefs, Histories, Hypothesis, Matrix, table_of
from recommender.analysis.source import TrailSet, numbered
from recommender.arrays import Ints
from recommender.catalog.link_graph import LinkGraph
from recommender.catalog.page import Page
from recommender.catalog.page_index import PageIndex
from recommender.content.matrices import nearest
from recommender.content.vectors import tf_idf

_SIMILAR_TITLES = 20
_COMMON_WORD = 200  # titles; a word in more says little, and would pair every page with every other


class SiteFacts(NamedTuple):
    """The links and titles of the pages, from a crawl. Matrices and lists are in the order of the trails' `names`."""

    links: sparse.coo_array | None = None  # a weight for each link
    top_links: sparse.coo_array | None = None
    titles: Sequence[str] | None = None

    @classmethod
    def of(cls, names: Sequence[str], catalog: Mapping[str, Page], pages: PageIndex) -> "SiteFacts":
        numbers, graph = pages.numbers(), LinkGraph.of(catalog, pages)
        own = [numbers[name] for name in names]
        titles = [pages.titles.get(page, "") for page in own]
        any_link, top = (
            sparse.csr_array((weights, (graph.source, graph.target)), shape=(len(numbers),) * 2)[own][:, own].tocoo()
            for weights in (np.ones(len(graph.rank)), 1 / (graph.rank + 1))
        )
        return cls(any_link, top, titles) if any_link.nnz else cls(titles=titles if any(titles) else None)


class GoingBack:
    """The hypothesis that visitors return to the page before. From a trail's first page they go anywhere."""

    name = "going back"

    def __init__(self, pages: int) -> None:
        self._table = table_of(sparse.eye_array(pages + 1, pages))

    def beliefs(self, histories: Histories) -> Beliefs:
        nowhere = self._table.shape[1]
        return Beliefs(self._table, np.where(histories.lengths > 1, histories.states[histories.ends - 2], nowhere))


def at_random(trails: TrailSet) -> Hypothesis:
    pages = len(trails.names)
    return Matrix(f"any {trails.unit} at random", sparse.csr_array((1, pages)), np.zeros(pages, int))


def ready_made(trails: TrailSet, site: SiteFacts, arrivals: Ints) -> tuple[list[Hypothesis], dict[str, str]]:
    """Return the hypotheses that apply, and why each other one does not. `arrivals` are the steps' targets."""
    pages = len(trails.names)
    popularity = np.bincount(arrivals, minlength=pages)[None].astype(float)
    made: list[Hypothesis] = [Matrix(f"popular {trails.unit}s", popularity, np.zeros(pages, int)), GoingBack(pages)]
    repeats = (trails.states[1:] == trails.states[:-1]) & (np.diff(trails.owners) == 0)
    if repeats.any():
        made.append(Matrix(f"same {trails.unit} again", sparse.eye_array(pages)))
    if trails.unit != "page":
        return made, {}
    left_out = {}
    sections, section_names = numbered(map(topics.by_folder(trails.names), trails.names))
    by_section = sparse.coo_array((np.ones(pages), (sections, np.arange(pages))))
    # A name that is not a URL is a title, as in Wikispeedia.
    titles = site.titles or ["" if re.match("/|https?://", name) else unquote(name) for name in trails.names]
    for name, weights, rows, needs in (
        ("any link", site.links, None, "a crawl or --links"),
        ("links near the top", site.top_links, None, "a crawl"),
        ("same section", by_section if len(section_names) > 1 else None, sections, "pages in folders"),
        ("similar titles", _similar(titles), None, "crawled titles that share words"),
    ):
        if weights is None:
            left_out[name] = f"needs {needs}"
        else:
            made.append(Matrix(name, weights, rows))
    return made, left_out


def _similar(titles: Sequence[str]) -> sparse.coo_array | None:
    """Link each page to those with the most similar titles, weighted by TF-IDF cosine."""
    vectors = tf_idf(titles, min(_COMMON_WORD, len(titles) // 2))
    cosines = nearest(vectors, vectors, _SIMILAR_TITLES + 1)  # one of them is the page itself
    similar = (cosines - sparse.diags_array(cosines.diagonal())).tocoo()
    return similar if similar.nnz else None
