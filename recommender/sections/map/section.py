"""The `map` section: the visitors' map, which has public pages only and is built again only when it is outdated."""

import zlib
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, ClassVar, Self

import msgspec
from msgspec.structs import replace

from recommender.catalog.page import Page
from recommender.catalog.page_index import PageIndex
from recommender.content.model import Change, Content
from recommender.sections.base import Evidence, Section
from recommender.sections.choices import Choice
from recommender.sections.context import Context
from recommender.sections.map.explorer import Explorer
from recommender.sections.map.packed import PackedMap
from recommender.sections.map.tree import Basis, SiteMap
from recommender.sections.visit import Visit
from recommender.view import DAY_US

if TYPE_CHECKING:
    from recommender.trails import Trails

GROWTH = 0.25  # the change in the number of views that is worth a new map


class Map(Section, frozen=True):
    ID: ClassVar = "map"
    LABELS: ClassVar = {
        "map": "Map",
        "map_here": "You are here",
        "map_step": "step {steps} of your visit",
        "map_grade_1": "possible next",
        "map_grade_2": "likely next",
        "map_grade_3": "very likely next",
        "map_visited": "Your steps",
        "map_likely": "Likely next",
        "map_more": "{count} more",
        "map_failed": "That could not be loaded. Please try again.",
        "reason_map_above": "On the way to this page",
        "reason_map_below": "Under this page",
        "reason_map_near": "In this part of the site",
        "reason_map_top": "Under the home page",
    }

    tree: PackedMap

    @classmethod
    def fit(cls, evidence: Evidence, earlier: Self | None) -> Self:
        before = None if earlier is None else earlier.tree.unpacked()
        return cls(PackedMap.of(fit_map(evidence.trails, evidence.catalog, before, evidence.models.content)))

    def updated(self, change: Change) -> Self:
        """A new page joins the map at the next fit, but a new title shows at once."""
        tree, titles = self.tree, change.pages.titles
        nodes = {tree.node(page.url): titles[number] for number, page in change.changed.items() if number in titles}
        # A node's title may go on with words that tell it from its siblings.
        new = {at: text for at, text in nodes.items() if at is not None and not tree.titles[at].startswith(f"{text} (")}
        return type(self)(replace(tree, titles=change.draft.with_texts(tree.titles, new)))

    def choose(self, context: Context, visit: Visit) -> Iterator[Choice]:
        return self.explorer(context).nearby(visit)

    def without(self, gone: Mapping[int, str]) -> Self:
        return type(self)(self.tree.without(gone.values()))

    def explorer(self, context: Context) -> Explorer:
        return Explorer(self.tree, context)


def fit_map(
    trails: "Trails", catalog: Mapping[str, Page], before: SiteMap | None = None, content: Content | None = None
) -> SiteMap:
    # They import SciPy, which a proxy does without.
    from recommender.sections.map.building import build
    from recommender.sections.map.graph import MapGraph

    pages, times = trails.pages, trails.numbers("time")
    if not pages.public.any():
        return SiteMap()
    basis = Basis(_checksum(pages, catalog), len(times), int(times.max(initial=0)))
    if before is not None and _is_current(before.basis, basis):
        return before
    graph = MapGraph.of(pages, pages.public, trails.traversals(), catalog, content)
    return replace(build(graph, before or SiteMap(), every_cluster=False), basis=basis)


def _is_current(then: Basis, now: Basis) -> bool:
    grown = abs(now.views - then.views) > GROWTH * then.views
    return then.catalog == now.catalog and not grown and now.newest - then.newest < DAY_US


def _checksum(pages: PageIndex, catalog: Mapping[str, Page]) -> int:
    checksum = 0
    for number in pages.public.nonzero()[0].tolist():
        url = pages.urls[number]
        links = catalog[url].links if url in catalog else ()
        checksum = zlib.crc32(msgspec.msgpack.encode((url, pages.titles[number], links)), checksum)
    return checksum
