"""A fitted site map. It names pages by URL, so it can outlive the page numbers of one snapshot."""

from typing import Literal

from msgspec import Struct

type Kind = Literal["page", "navigation", "category", "reference"]

ROOT = 0
NO_NODE = -1


class Node(Struct, frozen=True, array_like=True, gc=False):
    kind: Kind
    url: str  # of a cluster, the first of its pages' URLs
    title: str
    parent: int

    @property
    def id(self) -> str:
        return self.url if self.kind == "page" else f"cluster:{self.url}"


class Basis(Struct, frozen=True):
    """A summary of the data that a map was built from, to detect when it is out of date."""

    catalog: int = 0  # a checksum of the public pages, their titles and their links
    views: int = 0
    newest: int = 0


class SiteMap(Struct, frozen=True):
    nodes: list[Node] = []  # the home page first, each parent before its children, and siblings in order
    clusters: list[tuple[Kind, list[str]]] = []  # all that were found, with or without a node
    basis: Basis = Basis()
    has_shape: bool = False  # whether it is worth a tab

    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.nodes]
        for number, node in enumerate(self.nodes[1:], 1):
            children[node.parent].append(number)
        return children

    def path_to(self, number: int) -> list[int]:
        """The node, its parent, and so on up to the home page."""
        way = [number]
        while way[-1] != ROOT:
            way.append(self.nodes[way[-1]].parent)
        return way

    def page_above(self, number: int) -> Node:
        parent = self.nodes[self.nodes[number].parent]
        return parent if parent.kind == "page" else self.nodes[parent.parent]
