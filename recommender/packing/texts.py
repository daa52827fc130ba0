"""Texts and hash tables as arrays. Python's own strings and dicts would be copied into every process."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from hashlib import blake2b
from typing import Any, Self, SupportsIndex, overload

import numpy as np
from msgspec import Struct

from recommender.arrays import Ints

ABSENT = -1
_ANY = "surrogatepass"


class Texts(Mapping[int, str]):
    """A text for some of the numbers below a size. A text that changes is added at the end of `data`."""

    def __init__(self, data: np.ndarray, starts: Ints, sizes: Ints) -> None:
        self.arrays = data, starts, sizes
        self._data, self._starts, self._sizes = data.view(np.uint8).data, starts.data, sizes.data
        # For each search, how much of the data it has covered and what it found there. Later states may share this.
        self.searches: dict[Hashable, tuple[int, Ints]] = {}

    @classmethod
    def of(cls, texts: Mapping[int, str], size: int, *, plain: bool = False) -> Self:
        """Texts that are `plain` are never compressed, so that a search of the files shows whether one has gone."""
        numbers, starts, sizes = list(texts), np.zeros(size, np.int32), np.full(size, ABSENT, np.int32)
        data, starts[numbers], sizes[numbers] = joined(texts.values())
        return cls(data.view("S1") if plain else data, starts, sizes)

    def __getitem__(self, number: int) -> str:
        if (text := self.get(number)) is None:
            raise KeyError(number)
        return str(text)

    def get(self, number: Any, default: Any = None) -> Any:
        if number not in self:
            return default
        start = self._starts[number]
        return str(self._data[start : start + self._sizes[number]], "utf-8", _ANY)

    def __contains__(self, number: Any) -> bool:
        try:
            return bool(self._sizes[number] >= 0 <= number)
        except (TypeError, IndexError):
            return False

    def __iter__(self) -> Iterator[int]:
        return iter(np.flatnonzero(self.arrays[2] >= 0).tolist())

    def __len__(self) -> int:
        return self._count

    @cached_property
    def _count(self) -> int:
        return int(np.count_nonzero(self.arrays[2] >= 0))

    def without(self, numbers: Iterable[int]) -> Self:
        data, starts, sizes = self.arrays
        (sizes := sizes.copy())[list(numbers)] = ABSENT
        return type(self)(data, starts, sizes)

    def search(self, key: Hashable, test: Callable[[str], bool], part: str = "") -> Ints:
        """The numbers of the texts that pass a test, all of which hold `part`. Only new texts are tried again."""
        _, starts, sizes = self.arrays
        covered, found = self.searches.get(key, (0, starts[:0]))
        found = found[(starts[found] < covered) & (sizes[found] >= 0)]
        if covered < len(self._data):
            numbers = np.flatnonzero((starts >= covered) & (sizes >= 0))
            if part and len(numbers):
                hits = [hit.start() for hit in re.compile(re.escape(part.encode())).finditer(self._data, covered)]
                firsts, lasts = (np.searchsorted(hits, starts[numbers] + end) for end in (0, sizes[numbers]))
                numbers = numbers[firsts < lasts]
            found = np.append(found, numbers[[test(self[number]) for number in numbers.tolist()]])
        self.searches.setdefault(key, (len(self._data), found))
        return found


def joined(texts: Iterable[str]) -> tuple[np.ndarray, Ints, Ints]:
    """Encode texts as lines. Return the bytes, and where each text starts and how long it is."""
    lines = [f"{text}\n".encode(errors=_ANY) for text in texts]
    sizes = np.fromiter(map(len, lines), np.int32, len(lines))
    return np.frombuffer(b"".join(lines), np.uint8), sizes.cumsum() - sizes, sizes - 1


class HashTable(Struct, frozen=True):
    """Finds numbers by a text, with linear probing. It holds no keys, so the caller checks each candidate."""

    slots: Ints

    @classmethod
    def of(cls, entries: Iterable[tuple[int, str]], capacity: int) -> Self:
        table = cls(np.full(2 * capacity + 1, ABSENT, np.int32))
        for number, key in entries:
            table.slots[table.free_slot(key)] = number
        return table

    def find(self, key: str, is_it: Callable[[int], bool]) -> int | None:
        number = self.slots.item(self._probe(key, is_it))
        return None if number == ABSENT else number

    def free_slot(self, key: str) -> int:
        return self._probe(key, lambda _: False)

    def _probe(self, key: str, is_it: Callable[[int], bool]) -> int:
        # With a simpler hash, visitors could choose addresses that all collide.
        slot = int.from_bytes(blake2b(key.encode(errors=_ANY), digest_size=4).digest()) % len(self.slots)
        while (number := self.slots.item(slot)) != ABSENT and not is_it(number):
            slot = (slot + 1) % len(self.slots)
        return slot


class Names(Sequence[str]):
    """Distinct texts, which are found by number or by text. A place that has none reads as ""."""

    def __init__(self, data: np.ndarray, starts: Ints, sizes: Ints, slots: Ints) -> None:
        self.arrays = data, starts, sizes, slots
        self.texts, self.table = Texts(data, starts, sizes), HashTable(slots)
        self._places = range(len(starts))

    @classmethod
    def of(cls, names: Sequence[str], spare: int = 0, *, plain: bool = False) -> Self:
        size = len(names) + spare
        texts = Texts.of(dict(enumerate(names)), size, plain=plain)
        return cls(*texts.arrays, HashTable.of(enumerate(names), size).slots)

    def number(self, name: str) -> int | None:
        return self.table.find(name, lambda number: self.texts.get(number) == name) if name else None

    def index(self, name: str, *_: Any) -> int:
        if (number := self.number(name)) is None:
            raise ValueError(name)
        return number

    @overload
    def __getitem__(self, at: SupportsIndex) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> list[str]: ...
    def __getitem__(self, at: SupportsIndex | slice) -> str | list[str]:
        places = self._places[at]
        return [self[one] for one in places] if isinstance(places, range) else str(self.texts.get(places, ""))

    def __iter__(self) -> Iterator[str]:
        data, starts, sizes = self.texts.arrays
        lines, spans = data.tobytes(), zip(starts.tolist(), sizes.clip(0).tolist(), strict=True)
        return (str(lines[at : at + size], "utf-8", _ANY) for at, size in spans)

    def __contains__(self, name: Any) -> bool:
        return self.number(name) is not None

    def __len__(self) -> int:
        return len(self.arrays[1])
