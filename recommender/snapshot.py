"""The fitted models of one site, and their form as bytes.

A snapshot can always be fitted again, so one that this version cannot read is simply replaced. A new section or
signal needs no change here. Raise FORMAT when a field keeps its name and type but changes its meaning.
"""

import struct
import zlib
from collections.abc import Iterable, Sequence
from typing import Self

import msgspec

from recommender.packing.image import Image, ImageFile, pack
from recommender.sections import AnySection
from recommender.sections.context import SharedModels
from recommender.sections.prefetch import Odds

FORMAT = 11
_MAGIC = b"FPSN"
_HEADER = struct.Struct("<4sII")  # the magic, the format and a checksum of the rest


class Snapshot(SharedModels, frozen=True, kw_only=True):
    odds: Odds
    sections: list[AnySection]
    # A page that opens only for those who may see these titles: "" if anyone may, None if that is not known.
    gate: str | None = ""
    removals: tuple[int, ...] = ()  # how many removals of views it reflects, in each shard of the log
    views: int = 0  # to which it was fitted
    catalog: int | None = None  # the version that it reflects
    curation: int = 0  # a checksum of the patterns that decided which pages may be named
    spare_places: int = 0  # the last page numbers, which the fit left for updates
    spare: int = 0  # how many more pages those may add

    def without(self, withdrawn: Iterable[str], bans: Sequence[str]) -> Self:
        """Take out pages that are no longer public or are banned, which cannot wait for the learner."""
        urls = self.pages.urls
        closed = {page for page in map(urls.number, withdrawn) if page is not None and page in self.pages.languages}
        if not (gone := closed.union(self.pages.matching(bans).tolist())):
            return self
        named = {page: urls[page] for page in gone}
        sections = [section.without(named) for section in self.sections]
        return msgspec.structs.replace(self, pages=self.pages.without(gone, closed), sections=sections)

    def to_bytes(self, earlier: bytes = b"") -> bytes:
        """This is quicker with the bytes of an `earlier` snapshot that is much the same."""
        body = pack(self, memoryview(earlier)[_HEADER.size :])
        return _HEADER.pack(_MAGIC, FORMAT, zlib.crc32(body)) + body

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls.read(unpacked(data).image())

    @classmethod
    def read(cls, image: Image) -> Self:
        try:
            return image.read(cls)
        except ValueError as error:
            raise ValueError(f"The snapshot does not fit this version ({error}).") from error


def unpacked(data: bytes, name: str = "footpath") -> ImageFile:
    """Raise ValueError unless `data` is a whole snapshot of this format."""
    if len(data) < _HEADER.size or not data.startswith(_MAGIC):
        raise ValueError("This is not a snapshot.")
    _, found, checksum = _HEADER.unpack_from(data)
    if found != FORMAT:
        raise ValueError(f"The snapshot has format {found}, and this version reads format {FORMAT}.")
    body = memoryview(data)[_HEADER.size :]
    if zlib.crc32(body) != checksum:
        raise ValueError("The snapshot is damaged: its checksum does not match.")
    return ImageFile.unpack(body, name)
