"""Taking pages out of a snapshot that is already fitted: a ban or a withdrawal cannot wait for the next fit."""

from collections.abc import Container, Sequence

from msgspec.structs import replace

from recommender.sections.map.tree import ROOT, Node, SiteMap
from recommender.snapshot import Snapshot


def withhold(snapshot: Snapshot, withdrawn: Container[str], bans: Sequence[str]) -> Snapshot:
    before = snapshot.pages
    gone = {page for page in before.titles if before.urls[page] in withdrawn}.union(before.matching(bans))
    if not gone:
        return snapshot
    pages = before.without(gone)
    return replace(
        snapshot,
        pages=pages,
        popular=snapshot.popular[pages.public[snapshot.popular]],
        interesting=snapshot.interesting[pages.public[snapshot.interesting]],
        program=[entry for entry in snapshot.program if gone.isdisjoint((entry.page, entry.source))],
        site_map=_map_without(snapshot.site_map, {before.urls[page] for page in gone}),
    )


def _map_without(site_map: SiteMap, gone: set[str]) -> SiteMap:
    """Children move up. A cluster around or under such a page goes too, since its title may come from that page."""
    nodes = site_map.nodes
    pages = {at for at, node in enumerate(nodes) if node.kind == "page" and node.url in gone}
    if not nodes or ROOT in pages:
        return SiteMap.empty()
    holders = {nodes[at].parent for at in pages}
    kept: list[Node] = [nodes[ROOT]]
    places = [ROOT]  # for each node, the new number of itself or of the nearest one above that stays
    for at, node in enumerate(nodes[1:], 1):
        if at in pages or (node.kind != "page" and (at in holders or node.parent in pages or node.url in gone)):
            places.append(places[node.parent])
        else:
            places.append(len(kept))
            kept.append(replace(node, parent=places[node.parent]))
    return SiteMap(kept, [])
