"""Packing a value whose bulk is arrays, unpacking it into an image, and applying an update to that."""

import mmap
import os
import tempfile
import weakref
import zlib
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from msgspec import DecodeError, Struct, msgpack

from recommender.arrays import Ints
from recommender.files.unpacking import zstd
from recommender.packing.texts import Names, Texts

WORD = 8  # bytes, the unit of an update
_PAGE = 4096
_CHUNK = 1 << 18  # bytes that are compressed together
_ROOM = 1 << 18  # bytes into which an array may grow, besides doubling. They take no memory until it does.


class _Array(Struct, array_like=True):
    offset: int
    room: int
    item_size: int  # 0 if it is not compressed
    chunks: list[tuple[int, memoryview]]  # each after the checksum of its plain bytes


class _Packed(Struct, array_like=True):
    outline: bytes  # the value, with its arrays given by their offsets
    arrays: list[_Array]


class Update(Struct, array_like=True):
    outline: bytes
    gaps: bytes  # between the positions of the words that change
    words: bytes


def outline_of(value: object, place: Callable[[np.ndarray], int | None]) -> bytes:
    """Encode a value. An array is written as its offset or, if it has no place in the image, as its bytes."""

    def encode(part: Any) -> Any:
        if isinstance(part, Texts | Names):
            return part.arrays
        if not isinstance(part, np.ndarray) or part.dtype.hasobject:
            raise TypeError(f"An image holds numeric arrays and plain data, not {part!r}.")
        return part.dtype.str, part.shape, part.tobytes() if (offset := place(part)) is None else offset

    return msgpack.encode(value, enc_hook=encode)


def pack(value: object, earlier: bytes | memoryview = b"") -> bytes:
    """Chunks that are the same as in an `earlier` packing are not compressed again."""
    before = msgpack.decode(earlier, type=_Packed).arrays if earlier else []
    known = {(at, part, check): data for at, one in enumerate(before) for part, (check, data) in enumerate(one.chunks)}
    arrays: list[_Array] = []
    offsets: dict[int, int] = {}

    def place(array: np.ndarray) -> int:
        # An array that several models hold is written once.
        if id(array) not in offsets or not array.size:
            offset = offsets[id(array)] = arrays[-1].offset + arrays[-1].room if arrays else 0
            size, chunks = 0 if array.dtype.kind == "S" else array.itemsize, []
            data = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
            for part, start in enumerate(range(0, len(data), _CHUNK)):
                check = zlib.crc32(chunk := data[start : start + _CHUNK].data, len(chunk))
                chunks.append((check, known.get((len(arrays), part, check)) or _compressed(chunk, size)))
            arrays.append(_Array(offset, (2 * len(data) + _ROOM) // _PAGE * _PAGE, size, chunks))
        return offsets[id(array)]

    return msgpack.encode(_Packed(outline_of(value, place), arrays))


def _compressed(chunk: memoryview, item_size: int) -> memoryview:
    if not item_size:
        return chunk
    # The first byte of each number, then the second, and so on: that compresses far better.
    return memoryview(zstd.compress(np.frombuffer(chunk, np.uint8).reshape(-1, item_size).T.tobytes()))


def _decompressed(chunk: memoryview, item_size: int) -> bytes | memoryview:
    if item_size <= 1:
        return zstd.decompress(chunk) if item_size else chunk
    return np.stack(list(np.frombuffer(zstd.decompress(chunk), np.uint8).reshape(item_size, -1)), axis=1).data


class ImageFile:
    """An unpacked image, in a file that has no name and goes when the last process lets go of it."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        weakref.finalize(self, os.close, descriptor)

    @classmethod
    def unpack(cls, data: bytes | memoryview, name: str = "footpath") -> Self:
        """Raise ValueError unless `data` is from `pack`."""
        if hasattr(os, "memfd_create"):
            file = cls(os.memfd_create(name))
        else:
            with tempfile.TemporaryFile() as temporary:
                file = cls(os.dup(temporary.fileno()))
        try:
            packed = msgpack.decode(data, type=_Packed)
            for array in packed.arrays:
                for part, (_, chunk) in enumerate(array.chunks):
                    os.pwrite(file.descriptor, _decompressed(chunk, array.item_size), array.offset + part * _CHUNK)
        except (DecodeError, zstd.ZstdError) as error:
            raise ValueError(str(error)) from error
        rooms = {array.offset: array.room for array in packed.arrays}
        contents = msgpack.encode((packed.outline, rooms))
        os.pwrite(file.descriptor, contents + len(contents).to_bytes(WORD), sum(rooms.values()))
        return file

    def image(self) -> "Image":
        end = os.fstat(self.descriptor).st_size - WORD
        size = int.from_bytes(os.pread(self.descriptor, WORD, end))
        return Image(self, *msgpack.decode(os.pread(self.descriptor, size, end - size)))


class Image:
    """One state of an image: its file, and a private copy of the memory pages that updates have changed."""

    def __init__(self, file: ImageFile, outline: bytes, rooms: dict[int, int]) -> None:
        self.file, self.outline = file, outline
        self.rooms = rooms  # the bytes that the array at each offset may fill
        self.memory = np.frombuffer(mmap.mmap(file.descriptor, sum(rooms.values()), access=mmap.ACCESS_COPY), np.uint8)
        self._changed: Ints = np.empty(0, int)

    def copy(self) -> "Image":
        copy = Image(self.file, self.outline, self.rooms)
        copy._changed = self._changed
        copy.memory.reshape(-1, _PAGE)[self._changed] = self.memory.reshape(-1, _PAGE)[self._changed]
        return copy

    def apply(self, data: bytes) -> None:
        """Apply an update, to a copy that nothing reads yet. Raise ValueError if it is damaged."""
        try:
            update = msgpack.decode(zstd.decompress(data), type=Update)
            positions = np.frombuffer(update.gaps, np.int64).cumsum()
            self.memory.view(np.uint64)[positions] = np.frombuffer(update.words, np.uint64)
        except (DecodeError, zstd.ZstdError, IndexError) as error:
            raise ValueError(f"An update is damaged ({error}).") from error
        self.outline, self._changed = update.outline, np.union1d(self._changed, positions * WORD // _PAGE)

    def read[T](self, kind: type[T]) -> T:
        """Return the value. Its arrays are read-only views of the image. Raise ValueError if it is no `kind`."""
        memory, arrays = self.memory.data.toreadonly(), dict[object, np.ndarray]()

        def array(dtype: str, shape: list[int], where: int | bytes) -> np.ndarray:
            if isinstance(where, bytes):
                return np.ndarray(shape, dtype, bytearray(where))
            return arrays.setdefault((where, dtype, *shape), np.ndarray(shape, dtype, memory, where))

        def decode(wanted: type, parts: Any) -> Any:
            return wanted(*(array(*part) for part in parts)) if wanted in (Texts, Names) else array(*parts)

        try:
            return msgpack.decode(self.outline, type=kind, dec_hook=decode)
        except DecodeError as error:
            raise ValueError(str(error)) from error
