"""Whether a map is worth a tab: most pages are in parts that the site itself has made, and no part is a heap."""

from collections.abc import Container

from recommender.sections.map.paths import first_page
from recommender.sections.map.tree import ROOT, SiteMap

MIN_BRANCHES = 2
LONGEST_ROW = 50  # or a quarter of the site, if that is more


def has_shape(tree: SiteMap, parts: Container[int]) -> bool:
    """`parts` are the nodes that stand for a folder, a chapter, a listing or a heading."""
    nodes, children = tree.nodes, tree.children()
    pages = sum(node.kind == "page" for node in nodes)
    branches = [
        number
        for number, node in enumerate(nodes)
        if number != ROOT and number in parts and 1 < len(children[number]) <= max(LONGEST_ROW, pages / 4)
        if node.kind != "page" or first_page(node.url) == node.url
    ]
    placed = {*branches, *(child for branch in branches for child in children[branch])}
    return len(branches) >= MIN_BRANCHES and 2 * sum(nodes[number].kind == "page" for number in placed) >= pages
