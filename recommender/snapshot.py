"""The fitted models of one site, and their form as bytes.

To add a model, give `Snapshot` a field that holds arrays, plain data or a Struct of them, and raise FORMAT.
"""

import struct
import zlib
from typing import Any, Self

import msgspec
import numpy as np

from recommender.arrays import Ints, Rows
from recommender.catalog.page_index import PageIndex
from recommender.models.markov import Counts
from recommender.models.news import News
from recommender.models.odds import Odds
from recommender.models.pearson import Pearson
from recommender.ranking.blend import Blend
from recommender.sections.calendar.program import ProgramEntry
from recommender.sections.map.tree import SiteMap

FORMAT = 5
_MAGIC = b"FPSN"
_HEADER = struct.Struct("<4sII")  # the magic, the format and a checksum of the rest


class Snapshot(msgspec.Struct, frozen=True, kw_only=True):
    pages: PageIndex
    links: Rows  # by a page's own number, since an alias may have other links than its canonical page
    traversals: Counts
    arrivals: Counts  # two or more steps on; only evidence for reasons
    odds: Odds
    news: News
    blend: Blend
    popular: Ints
    busiest: Ints  # the most visited pages, public or not
    interesting: Ints
    visitors: Ints  # the pseudonyms of remembered visitors, in rising order
    people: Ints  # their numbers in `pearson`
    seen: Rows  # a row for each of them: every page seen, in order, with its rating or NaN
    pearson: Pearson
    site_map: SiteMap
    program: list[ProgramEntry]  # the coming events
    # A page that opens only for those who may see these titles: "" if anyone may, None if that is not known.
    gate: str | None = ""

    def to_bytes(self) -> bytes:
        body = msgspec.msgpack.encode(self, enc_hook=_encode_array)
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
            return msgspec.msgpack.decode(body, type=cls, dec_hook=_decode_array)
        except msgspec.DecodeError as error:
            raise ValueError(f"The snapshot is damaged: {error}") from error


def _encode_array(array: Any) -> tuple[str, tuple[int, ...], bytes]:
    if not isinstance(array, np.ndarray) or array.dtype.hasobject:
        raise TypeError(f"A snapshot holds numeric arrays and plain data, not {array!r}.")
    return array.dtype.str, array.shape, array.tobytes()


def _decode_array(_: type, encoded: Any) -> Any:
    dtype, shape, data = encoded
    return np.frombuffer(data, dtype).reshape(shape)
