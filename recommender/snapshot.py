"""The fitted models of one site, and their form as bytes.

A snapshot can always be fitted again, so one that this version cannot read is simply replaced. A new section or
signal needs no change here. Raise FORMAT when a field keeps its name and type but changes its meaning.
"""

import struct
import zlib
from collections.abc import Container, Sequence
from functools import partial
from typing import Any, Self

import msgspec
import numpy as np

from recommender.files.unpacking import zstd
from recommender.sections import AnySection
from recommender.sections.base import SharedModels
from recommender.sections.prefetch import Odds

FORMAT = 10
_MAGIC = b"FPSN"
_HEADER = struct.Struct("<4sII")  # the magic, the format and a checksum of the rest


class Snapshot(SharedModels, frozen=True, kw_only=True):
    odds: Odds
    sections: list[AnySection]
    # A page that opens only for those who may see these titles: "" if anyone may, None if that is not known.
    gate: str | None = ""
    removals: int = 0  # how many removals of views from the log it reflects

    def without(self, withdrawn: Container[str], bans: Sequence[str]) -> Self:
        """Take out pages that are no longer public or are banned, which cannot wait for the next fit."""
        urls = self.pages.urls
        closed = {page for page in self.pages.languages if urls[page] in withdrawn}
        if not (gone := closed | self.pages.curated(bans)):
            return self
        sections = [section.without({page: urls[page] for page in gone}) for section in self.sections]
        return msgspec.structs.replace(self, pages=self.pages.without(gone, closed), sections=sections)

    def to_bytes(self) -> bytes:
        body = msgspec.msgpack.encode(self, enc_hook=partial(_encode_array, {}))
        return _HEADER.pack(_MAGIC, FORMAT, zlib.crc32(body)) + body

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Raise ValueError unless `data` is a whole snapshot of this format."""
        if len(data) < _HEADER.size or not data.startswith(_MAGIC):
            raise ValueError("This is not a snapshot.")
        _, found, checksum = _HEADER.unpack_from(data)
        if found != FORMAT:
            raise ValueError(f"The snapshot has format {found}, and this version reads format {FORMAT}.")
        body = memoryview(data)[_HEADER.size :]
        if zlib.crc32(body) != checksum:
            raise ValueError("The snapshot is damaged: its checksum does not match.")
        try:
            return msgspec.msgpack.decode(body, type=cls, dec_hook=partial(_decode_array, []))
        except (msgspec.DecodeError, zstd.ZstdError) as error:
            raise ValueError(f"The snapshot does not fit this version ({error}).") from error


def _encode_array(numbers: dict[int, int], array: Any) -> int | tuple[str, tuple[int, ...], bytes]:
    """An array that several models hold is written once, and then by its number."""
    if not isinstance(array, np.ndarray) or array.dtype.hasobject:
        raise TypeError(f"A snapshot holds numeric arrays and plain data, not {array!r}.")
    if id(array) in numbers:
        return numbers[id(array)]
    numbers[id(array)] = len(numbers)
    # The first byte of each number, then the second, and so on: that compresses far better.
    # Text stays plain, so that a search of the files shows whether an erased URL has gone.
    planes = np.frombuffer(array.tobytes(), np.uint8).reshape(-1, array.itemsize).T
    return array.dtype.str, array.shape, zstd.compress(planes.tobytes())


def _decode_array(arrays: list[Any], _: type, encoded: Any) -> Any:
    if isinstance(encoded, int):
        return arrays[encoded]
    dtype, shape, data = encoded
    planes = np.frombuffer(zstd.decompress(data), np.uint8).reshape(np.dtype(dtype).itemsize, -1)
    arrays.append(np.frombuffer(planes.T.tobytes(), dtype).reshape(shape))
    return arrays[-1]
