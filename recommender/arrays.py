"""Sparse rows and vectors as bare arrays.

Making one SciPy matrix costs more than all the arithmetic that a request does on its few pruned rows.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]

_SORTED_AT_ONCE = 1_000_000


class Vector(NamedTuple):
    """Values for a few pages. No page is there twice."""

    pages: Ints
    values: Floats

    def best(self, count: int) -> "Vector":
        """The highest values, highest first. Ties keep their order."""
        pages, values = self
        if len(values) > count:
            high = values >= np.partition(values, -count)[-count]
            pages, values = pages[high], values[high]
        order = (-values).argsort(kind="stable")[:count]
        return Vector(pages[order], values[order])

    def scaled(self, factor: float) -> "Vector":
        return Vector(self.pages, self.values * factor)

    def as_dict(self) -> dict[int, float]:
        return dict(zip(self.pages.tolist(), self.values.tolist(), strict=True))


NOTHING = Vector(np.empty(0, np.int32), np.empty(0))


def summed(pages: Ints, values: Floats) -> Vector:
    """Add up the values of each page."""
    if not len(pages):
        return NOTHING
    order = pages.argsort()
    pages = pages[order]
    firsts = np.concatenate(([True], pages[1:] != pages[:-1])).nonzero()[0]
    return Vector(pages[firsts], np.add.reduceat(values[order], firsts))


def total(*vectors: Vector) -> Vector:
    return summed(np.concatenate([v.pages for v in vectors]), np.concatenate([v.values for v in vectors]))


def numbered(keys: Ints, limit: int) -> tuple[Ints, Ints]:
    """Return the distinct keys, which are below `limit`, and each key's index among them. It needs no sort."""
    last, position = np.empty(limit, np.int32), np.arange(len(keys), dtype=np.int32)
    last[keys] = position
    distinct = keys[last[keys] == position]
    last[distinct] = position[: len(distinct)]
    return distinct, last[keys].astype(np.intp)


def among(values: Ints, ordered: Ints) -> Flags:
    """Whether each value is in a sorted array. For a few values this is much quicker than `np.isin`."""
    return ordered.searchsorted(values, "right") > ordered.searchsorted(values)


def places(groups: Ints, priority: Floats | Ints) -> tuple[Ints, Ints]:
    """Order entries by group and then by falling priority. Return that order, and each one's place in its group."""
    if priority.dtype.kind == "f":
        # One sort of integers is several times as fast. The bits of a float fall or rise with it, by its sign.
        bits = (priority.astype(np.float32) + 0).view(np.int32).astype(np.int64)
        order = ((groups.astype(np.int64) << 32) - (bits ^ (bits >> 31 & 0x7FFFFFFF))).argsort(kind="stable")
    else:
        order = np.lexsort((-priority, groups))
    sizes = np.bincount(groups)
    return order, np.arange(len(groups)) - np.repeat(sizes.cumsum() - sizes, sizes)


def highest(groups: Ints, priority: Floats | Ints, count: int) -> Ints:
    """The indices of each group's `count` entries of highest priority, highest first."""
    if len(groups) <= _SORTED_AT_ONCE:
        order, place = places(groups, priority)
        return order[place < count]
    # Sorting takes many times the memory of the entries, so a lot of them are sorted some groups at a time.
    found, part_of = [], (np.bincount(groups).cumsum() // _SORTED_AT_ONCE).astype(np.int16)[groups]
    for part in range(part_of.max() + 1):
        own = np.flatnonzero(part_of == part)
        order, place = places(groups[own], priority[own])
        found.append(own[order[place < count]])
    return np.concatenate(found)


class Rows(Struct, frozen=True):
    """A matrix in compressed sparse row form."""

    starts: Ints
    columns: Ints
    values: Floats
    ends: Ints | None = None  # of each row, in a matrix whose rows can be replaced

    @classmethod
    def of(cls, height: int, rows: Ints, columns: Ints, values: Floats, kind: type = np.float32) -> Self:
        """Build the matrix from its entries, which keep their order within a row."""
        order = np.argsort(rows, kind="stable")
        starts = np.concatenate(([0], np.bincount(rows, minlength=height).cumsum()), dtype=np.int32)
        return cls(starts, columns[order].astype(np.int32), values[order].astype(kind))

    def editable(self) -> Self:
        return type(self)(self.starts, self.columns, self.values, self.starts[1:].copy())

    def row(self, number: int) -> Vector:
        span = slice(self.starts[number], self.starts[number + 1] if self.ends is None else self.ends[number])
        return Vector(self.columns[span], self.values[span])

    def at(self, row: int, column: int) -> float:
        """One entry, or 0."""
        columns, values = self.row(row)
        return float(values[columns == column].sum())

    def gather(self, numbers: Ints) -> tuple[Ints, Ints, Floats]:
        """The entries of several rows: the row's index in `numbers`, the column and the value."""
        owners, entries = self.entries(numbers)
        return owners, self.columns[entries], self.values[entries]

    def entries(self, numbers: Ints) -> tuple[Ints, Ints]:
        """For each entry of several rows, the row's index in `numbers` and its own index."""
        starts = self.starts[numbers]
        sizes = (self.starts[numbers + 1] if self.ends is None else self.ends[numbers]) - starts
        owners = np.arange(len(numbers)).repeat(sizes)
        return owners, np.arange(len(owners)) + (starts - sizes.cumsum() + sizes)[owners]
