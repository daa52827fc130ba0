"""The map as one visitor sees it, in the manner of ONE. It runs on the proxy's event loop, so all work is bounded."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import filterfalse, groupby, pairwise
from typing import NamedTuple

from msgspec import Struct

from recommender.arrays import Vector
from recommender.sections.choices import Choice
from recommender.sections.context import Context
from recommender.sections.map.packed import PackedMap
from recommender.sections.map.tree import ROOT
from recommender.sections.visit import Visit

GRADES = (0.05, 0.15, 0.35)  # the chances from which a node has grade 1, 2 and 3
CHILDREN_AT_FIRST = 8  # all of them, of a node that has no more
CHILDREN_AT_ONCE = 30
_OPENED_STEPS = 8
_OPENED_LIKELY = 3
_MIN_PUBLIC = 0.5  # or the faint chances that a private next page leaves would pass for likely ones
_SCORED = 50
_LONGEST_TRAIL = 200


class MapEntry(Struct, omit_defaults=True):
    id: str
    title: str
    position: int  # among its parent's children, from 0
    size: int = 0  # the number of its own children
    url: str = ""  # a cluster has none
    current: bool = False
    steps: list[int] = []  # its places in the trail, from 1
    grade: int = 0
    children: "list[MapEntry]" = []  # some of them, if it is open


class _Marks(NamedTuple):
    current: int | None
    steps: dict[int, list[int]]
    chances: dict[int, float]  # that the next page is this one, or in this cluster
    opened: dict[int, set[int]]  # for each open node, the children that must show


class Explorer:
    def __init__(self, tree: PackedMap, context: Context) -> None:
        self._map, self._index, self._numbers = tree, context.pages, context.numbers
        # Counts and clusters' names draw on more pages than can be checked, so behind a login there is only `nearby`.
        self._has_tree = not tree.is_empty and context.access is None

    def nearby(self, visit: Visit) -> Iterator[Choice]:
        """The pages around the current one that are not in the trail: the section before its script has run."""
        given = set(visit.seen)
        for node, reason in () if self._map.is_empty else self._around(self._node_of(visit.steps[-1])):
            if (page := self._numbers.get(self._map.ids[node])) is not None and page not in given:
                given.add(page)
                yield Choice(page, reason)

    def opened(self, visit: Visit) -> list[MapEntry]:
        """The home page, opened down to the current page, the last steps and the likeliest next pages."""
        return [self._entry(ROOT, 0, self._marks(visit))] if self._has_tree else []

    def children(self, node_id: str, start: int, visit: Visit) -> list[MapEntry]:
        if not self._has_tree or (node := self._map.node(node_id)) is None:
            return []
        marks = self._marks(visit)._replace(opened={})
        children = self._map.children(node)[start : start + CHILDREN_AT_ONCE].tolist()
        return [self._entry(child, position, marks) for position, child in enumerate(children, start)]

    def _node_of(self, page: int | str) -> int | None:
        return self._map.node(self._index.urls[page]) if isinstance(page, int) else None

    def _around(self, current: int | None) -> Iterator[tuple[int, str]]:
        way = [ROOT] if current is None else self._map.path_to(current)
        yield from ((node, "reason_map_above") for node in reversed(way[1:-1]))
        for holder in way:
            reason = (
                "reason_map_below" if holder == current else "reason_map_top" if holder == ROOT else "reason_map_near"
            )
            for child in self._map.children(holder)[:_LONGEST_TRAIL].tolist():
                inside = [child] if self._map.is_page(child) else self._map.children(child)[:_LONGEST_TRAIL].tolist()
                yield from ((node, reason) for node in inside)

    def _marks(self, visit: Visit) -> _Marks:
        trail = visit.steps[-_LONGEST_TRAIL:]
        # Pages that are not on the map take no number, so that the numbers have no gaps.
        walked = [node for node, _ in groupby(node for node in map(self._node_of, trail) if node is not None)]
        steps = defaultdict(list)
        for step, node in enumerate(walked, 1):
            steps[node].append(step)

        likely = self._likely(visit)
        chances: dict[int, float] = defaultdict(float, likely)
        for node, chance in likely.items():
            for parent in filterfalse(self._map.is_page, self._map.path_to(node)[1:2]):
                chances[parent] += chance

        current = self._node_of(trail[-1])
        opened: dict[int, set[int]] = {ROOT: set()}
        graded = [node for node, chance in likely.items() if chance >= GRADES[0]]
        for node in walked[-_OPENED_STEPS:] + graded[:_OPENED_LIKELY]:
            for child, parent in pairwise(self._map.path_to(node)):
                opened.setdefault(parent, set()).add(child)
        if current is not None:
            opened.setdefault(current, set())
        for node in graded:
            for parent in opened.keys() & self._map.path_to(node)[1:2]:
                opened[parent].add(node)
        return _Marks(current, steps, chances, opened)

    def _likely(self, visit: Visit) -> dict[int, float]:
        """Each node's share of what the ranker gives to public pages, likeliest first."""
        pages, scores = visit.scores
        kept = self._index.public[pages] & (scores > 0)
        best = Vector(pages[kept], scores[kept] / max(float(scores[kept].sum()), _MIN_PUBLIC)).best(_SCORED)
        return {node: chance for page, chance in best.as_dict().items() if (node := self._node_of(page)) is not None}

    def _entry(self, index: int, position: int, marks: _Marks) -> MapEntry:
        name, children = self._map.ids[index], self._map.children(index)
        entry = MapEntry(
            name,
            self._map.titles[index],
            position,
            len(children),
            self._index.hrefs.get(self._numbers[name], name) if self._map.is_page(index) else "",
            index == marks.current,
            marks.steps.get(index, []),
            sum(marks.chances.get(index, 0) >= least for least in GRADES),
        )
        if index in marks.opened:
            # A long list shows only what concerns the visit, so that the way down stays in sight.
            whole = index in (ROOT, marks.current) or len(children) <= CHILDREN_AT_FIRST
            shown = marks.opened[index].union(children[:CHILDREN_AT_FIRST].tolist() if whole else ())
            entry.children = [self._entry(child, int(children.searchsorted(child)), marks) for child in sorted(shown)]
        return entry
