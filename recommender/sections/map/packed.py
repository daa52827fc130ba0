"""The visitors' map as a snapshot holds it: arrays by node, in which a page can be hidden at no cost."""

from collections.abc import Iterable
from functools import cached_property
from typing import Self, get_args

import numpy as np
from msgspec import Struct, msgpack
from msgspec.structs import replace

from recommender.arrays import Flags, Ints, Rows
from recommender.packing.texts import Names, Texts
from recommender.sections.map.tree import ROOT, Kind, Node, SiteMap

_KINDS: tuple[Kind, ...] = get_args(Kind.__value__)
_PAGE = _KINDS.index("page")


class PackedMap(Struct, frozen=True, dict=True):
    ids: Names
    titles: Texts
    kinds: Ints
    parents: Ints
    below: Rows
    hidden: Flags  # its children have moved up
    has_shape: bool
    rest: Ints  # the bytes of the tree without its nodes, which only the next fit reads

    @classmethod
    def of(cls, tree: SiteMap) -> Self:
        size, parents = len(tree.nodes), np.array([node.parent for node in tree.nodes], np.int32)
        return cls(
            Names.of([node.id for node in tree.nodes]),
            Texts.of({at: node.title for at, node in enumerate(tree.nodes)}, size),
            np.array([_KINDS.index(node.kind) for node in tree.nodes], np.int8),
            parents,
            Rows.of(size, parents[1:], np.arange(1, size), np.zeros(size), bool),
            np.zeros(size, bool),
            tree.has_shape,
            np.frombuffer(msgpack.encode(replace(tree, nodes=[])), np.uint8),
        )

    def unpacked(self) -> SiteMap:
        """Return the tree as it was built."""
        parts = zip(self.kinds.tolist(), self.ids, self.titles.values(), self.parents.tolist(), strict=True)
        nodes = [Node(_KINDS[kind], name.removeprefix("cluster:"), title, above) for kind, name, title, above in parts]
        return replace(msgpack.decode(self.rest.data, type=SiteMap), nodes=nodes)

    @property
    def is_empty(self) -> bool:
        return not len(self.hidden) or bool(self.hidden[ROOT])

    def node(self, name: str) -> int | None:
        """The node with an id. A page's is its URL."""
        node = self.ids.number(name)
        return None if node is None or self.hidden[node] or self.is_empty else node

    def is_page(self, node: int) -> bool:
        return bool(self.kinds[node] == _PAGE)

    def path_to(self, node: int) -> list[int]:
        """The node, its parent, and so on up to the home page."""
        way = [node]
        while way[-1] != ROOT:
            way.append(self.parents.item(way[-1]))
        return [node for node in way if not self.hidden[node]]

    def children(self, node: int) -> Ints:
        """In rising order, which is the site's."""
        if node not in self._children:
            found = self.below.row(node).pages
            while (is_hidden := self.hidden[found]).any():
                found = np.union1d(found[~is_hidden], self.below.gather(found[is_hidden])[1])
            if not len(found):
                return found  # most nodes have none, and need not be remembered
            self._children[node] = found
        return self._children[node]

    @cached_property
    def _children(self) -> dict[int, Ints]:
        return {}

    def without(self, urls: Iterable[str]) -> Self:
        """Hide pages. A cluster around or under such a page goes too, since its title may come from that page."""
        urls = list(urls)
        pages = np.array([node for url in urls if (node := self.ids.number(url)) is not None], int)
        named = [node for url in urls if (node := self.ids.number(f"cluster:{url}")) is not None]
        near = np.concatenate((self.parents[pages[pages != ROOT]], self.below.gather(pages)[1], np.array(named, int)))
        hidden = self.hidden.copy()
        hidden[pages] = hidden[near[self.kinds[near] != _PAGE]] = True
        return replace(self, hidden=hidden)
