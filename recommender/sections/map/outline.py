"""The operator's map: every page, public or not, with its traffic."""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl
from msgspec import Struct

from recommender.catalog.page import Page
from recommender.sections.map.building import build
from recommender.sections.map.graph import MapGraph
from recommender.sections.map.tree import Kind, SiteMap
from recommender.trails import Trails


class Branch(Struct, frozen=True):
    """A page or a cluster. Its figures count everything below it too."""

    kind: Kind
    title: str
    url: str | None  # None for a cluster
    pages: int
    views: int
    visitors: int
    own_views: int
    children: "list[Branch]"  # most viewed first

    def walk(self) -> "Iterator[Branch]":
        yield self
        for child in self.children:
            yield from child.walk()


def outline(trails: Trails, catalog: Mapping[str, Page]) -> Branch | None:
    """The home page with all that hangs below it, or None for a site with no pages."""
    pages = trails.pages
    views = np.bincount(trails.numbers("page"), minlength=len(pages.urls))
    chosen = pages.public | (views > 0)
    if not chosen.any():
        return None
    site_map = build(MapGraph.of(pages, chosen, trails.traversals(), catalog), SiteMap(), every_cluster=True)
    numbers = pages.numbers()
    page_of = {index: numbers[node.url] for index, node in enumerate(site_map.nodes) if node.kind == "page"}
    visitors = _visitors(trails, site_map, page_of)

    below: list[list[Branch]] = [[] for _ in site_map.nodes]
    for index, node in reversed(list(enumerate(site_map.nodes))):
        children = sorted(below[index], key=lambda child: (-child.views, child.title))
        own = int(views[page_of[index]]) if index in page_of else 0
        branch = Branch(
            node.kind,
            node.title,
            node.url if index in page_of else None,
            (index in page_of) + sum(child.pages for child in children),
            own + sum(child.views for child in children),
            visitors.get(index, 0),
            own,
            children,
        )
        below[node.parent].append(branch)
    return branch


def topics(home: Branch) -> dict[str, str]:
    """The title of each page's top-level cluster or branch. No two topics share a title.

    The home page is a topic of its own. A cluster with over half of the site in it gives way to its pages.
    """
    found = {home.url or "": home.title}
    taken = {home.title}
    for child in home.children:
        for top in child.children if child.url is None and child.pages > home.pages / 2 else [child]:
            urls = [branch.url for branch in top.walk() if branch.url is not None]
            title = f"{top.title} ({urls[0]})" if top.title in taken else top.title
            taken.add(title)
            found |= dict.fromkeys(urls, title)
    return found


def _visitors(trails: Trails, site_map: SiteMap, page_of: Mapping[int, int]) -> dict[int, int]:
    within = pl.DataFrame(
        [(page, above) for index, page in page_of.items() for above in site_map.path_to(index)],
        {"page": pl.Int32, "node": pl.Int32},
        orient="row",
    )
    seen = trails.views.lazy().select("person", "page").unique().join(within.lazy(), on="page")
    return dict(seen.group_by("node").agg(pl.col("person").n_unique()).collect().iter_rows())
