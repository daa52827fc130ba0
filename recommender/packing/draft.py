"""Changing a few entries of an image's arrays, with a record from which others can do the same."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from msgspec import msgpack
from msgspec.structs import replace

from recommender.arrays import Ints, Rows, Vector
from recommender.files.unpacking import zstd
from recommender.packing.image import WORD, Image, Update, outline_of
from recommender.packing.texts import ABSENT, HashTable, Names, Texts, joined


class Draft:
    """A private copy of an image. Its methods write in place, and those that may grow something return it anew."""

    def __init__(self, image: Image) -> None:
        self.image = image.copy()
        self._written: list[Ints] = [np.empty(0, np.int64)]  # positions of words

    def put(self, array: np.ndarray, rows: Any, values: Any) -> None:
        """Do `array[rows] = values`."""
        if (offset := self._offset(array)) is None:
            array[rows] = values
            return
        rows, target = (
            np.asarray(rows, np.int64).reshape(-1),
            np.ndarray(array.shape, array.dtype, self.image.memory, offset),
        )
        target[rows], width = values, array.nbytes // max(len(array), 1)
        self._written.append(((offset + rows * width)[:, None] // WORD + np.arange(width // WORD + 2)).ravel())

    def extended(self, array: np.ndarray, values: Any) -> Any:
        """Append to an array of one dimension."""
        values, offset = np.asarray(values, array.dtype), self._offset(array)
        if offset is None or array.nbytes + values.nbytes + 2 * WORD > self.image.rooms.get(offset, 0):
            return np.append(array, values)
        longer: np.ndarray = np.ndarray(len(array) + len(values), array.dtype, self.image.memory, offset)
        longer[len(array) :] = values
        self._written.append(np.arange((offset + array.nbytes) // WORD, (offset + longer.nbytes) // WORD + 1))
        return longer

    def with_rows(self, table: Rows, rows: Mapping[int, Vector]) -> Rows:
        """Replace some rows of an `editable` table. They go at its end, which keeps the touched memory together."""
        if not rows:
            return table
        assert table.ends is not None
        sizes = np.array([len(row.pages) for row in rows.values()])
        self.put(table.ends, list(rows), ends := len(table.columns) + sizes.cumsum())
        self.put(table.starts, list(rows), ends - sizes)
        columns, values = map(np.concatenate, zip(*rows.values(), strict=True))
        return replace(table, columns=self.extended(table.columns, columns), values=self.extended(table.values, values))

    def with_texts(self, texts: Texts, changes: Mapping[int, str | None]) -> Texts:
        """Set some texts. None removes one."""
        data, starts, sizes = texts.arrays
        new = {number: text for number, text in changes.items() if text not in (None, texts.get(number))}
        added, offsets, lengths = joined(map(str, new.values()))
        self.put(sizes, [number for number, text in changes.items() if text is None and number in texts], ABSENT)
        self.put(starts, list(new), len(data) + offsets)
        self.put(sizes, list(new), lengths)
        return Texts(self.extended(data, added.view(data.dtype)), starts, sizes)

    def with_names(self, names: Names, new: Sequence[str]) -> Names:
        """Give spare places to new names. Raise IndexError if there are too few."""
        spare = np.flatnonzero(names.arrays[2] == ABSENT)[np.arange(len(new))].tolist()
        for number, name in zip(spare, new, strict=True):
            self.insert(names.table, name, number)
        return Names(*self.with_texts(names.texts, dict(zip(spare, new, strict=True))).arrays, names.table.slots)

    def insert(self, table: HashTable, key: str, number: int) -> None:
        self.put(table.slots, table.free_slot(key), number)

    def erase(self, names: Names, number: int) -> None:
        """Overwrite a name's bytes. Its place is not used again."""
        data, starts, sizes, _ = names.arrays
        self.put(data, starts[number] + np.arange(sizes[number]), b"\n")
        self.put(sizes, number, 0)

    def update_to(self, value: object) -> bytes:
        """Return the update that turns the original image into this draft of `value`."""
        positions = np.unique(np.concatenate(self._written))
        gaps, words = np.diff(positions, prepend=0), self.image.memory.view(np.uint64)[positions]
        update = Update(outline_of(value, self._offset), gaps.tobytes(), words.tobytes())
        return zstd.compress(msgpack.encode(update), options={zstd.CompressionParameter.checksum_flag: True})

    def _offset(self, array: np.ndarray) -> int | None:
        offset = array.ctypes.data - self.image.memory.ctypes.data
        return offset if array.flags.c_contiguous and 0 <= offset < len(self.image.memory) else None
