"""The visitors' map: of public pages only, and built again only when there is a reason."""

import zlib
from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from recommender.catalog.page import Page
from recommender.catalog.page_index import PageIndex
from recommender.sections.map.building import build
from recommender.sections.map.graph import MapGraph
from recommender.sections.map.tree import Basis, SiteMap
from recommender.trails import Trails

GROWTH = 0.25  # the change in the number of views that is worth a new map
_DAY = 86_400_000_000


def fit_map(trails: Trails, catalog: Mapping[str, Page], before: SiteMap | None = None) -> SiteMap:
    pages, times = trails.pages, trails.numbers("time")
    if not pages.public.any():
        return SiteMap.empty()
    basis = Basis(_checksum(pages, catalog), len(times), int(times.max(initial=0)))
    if before is not None and _holds(before.basis, basis):
        return before
    graph = MapGraph.of(pages, pages.public, trails.traversals(), catalog)
    return replace(build(graph, before or SiteMap.empty(), every_cluster=False), basis=basis)


def _holds(then: Basis, now: Basis) -> bool:
    grown = abs(now.views - then.views) > GROWTH * then.views
    return then.catalog == now.catalog and not grown and now.newest - then.newest < _DAY


def _checksum(pages: PageIndex, catalog: Mapping[str, Page]) -> int:
    checksum = 0
    for number in pages.public.nonzero()[0].tolist():
        url = pages.urls[number]
        links = catalog[url].links if url in catalog else ()
        checksum = zlib.crc32(msgspec.msgpack.encode((url, pages.titles[number], links)), checksum)
    return checksum
