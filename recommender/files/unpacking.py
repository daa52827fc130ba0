"""Decompresses a file, turns a workbook into text, and refuses archives with advice."""

import bz2
import contextlib
import io
import lzma
import sys
from collections.abc import Iterator
from typing import IO, Any, BinaryIO

from isal import igzip, isal_zlib

from recommender.errors import FootpathError

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

_OPENERS: dict[bytes, Any] = {
    b"\x1f\x8b": igzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
}
_DAMAGE: tuple[Any, ...] = (EOFError, OSError, lzma.LZMAError, isal_zlib.error, zstd.ZstdError, UnicodeError)


def is_parquet(stream: io.BufferedReader) -> bool:
    return stream.peek().startswith(b"PAR1")


@contextlib.contextmanager
def unpacked(raw: BinaryIO, limit: int = sys.maxsize, *, every_sheet: bool = False) -> Iterator[io.BufferedReader]:
    """Yield the file's content, of at most `limit` bytes. Its first bytes tell the compression, not its name."""
    try:
        stream: io.BufferedReader[Any] = io.BufferedReader(_LimitedReader(raw, limit))
        for magic, opener in _OPENERS.items():
            if stream.peek().startswith(magic):
                stream = io.BufferedReader(_LimitedReader(opener(stream), limit))
                break
        if stream.peek().startswith(b"\xd0\xcf\x11\xe0"):
            raise FootpathError("It is a workbook that is old or has a password. Save it as .xlsx or CSV.")
        if stream.peek()[257:263] in (b"ustar ", b"ustar\0"):
            raise FootpathError("It is a tar archive. Unpack it, and give the files in it.")
        if stream.peek().startswith(b"PK\x03\x04"):
            from recommender.files.workbooks import as_text

            with as_text(stream, every_sheet=every_sheet) as text:
                yield io.BufferedReader(_LimitedReader(text, limit))
        else:
            yield stream
    except _DAMAGE as error:
        raise FootpathError(f"Reading it failed ({error}). Check that it is whole, and the disk not full.") from None


class _LimitedReader(io.RawIOBase):
    """Refuses more than `limit` bytes. Reads are never short, so a peek at a slow pipe sees the whole beginning."""

    def __init__(self, stream: IO[bytes], limit: int) -> None:
        self._stream, self._limit, self._size = stream, limit, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        content = self._stream.read(len(buffer))
        self._size += len(content)
        if self._size > self._limit:
            raise FootpathError(f"It holds more than {self._limit / 2**30:g} GiB. Give a part of it.")
        buffer[: len(content)] = content
        return len(content)
