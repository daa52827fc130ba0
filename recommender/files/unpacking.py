"""A file or standard input, plain or compressed. Apart from `source`, so that using it does not load Polars."""

import bz2
import contextlib
import io
import lzma
import sys
from collections.abc import Iterator
from typing import Any, BinaryIO

from isal import igzip, isal_zlib

from recommender.errors import FootpathError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_OPENERS: dict[bytes, Any] = {
    b"\x1f\x8b": igzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
}
_DAMAGE: tuple[Any, ...] = (EOFError, OSError, lzma.LZMAError, isal_zlib.error, zstd.ZstdError, UnicodeError)


@contextlib.contextmanager
def unpacked(raw: BinaryIO) -> Iterator[io.BufferedReader]:
    """The content, whatever the file's name says."""
    try:
        stream: io.BufferedReader[Any] = io.BufferedReader(_Filled(raw))
        for magic, opener in _OPENERS.items():
            if stream.peek().startswith(magic):
                stream = io.BufferedReader(_Filled(opener(stream)))
                break
        if stream.peek().startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise FootpathError("It is a workbook or a zip archive. Save it as CSV, or unpack it.")
        if stream.peek()[257:263] in (b"ustar ", b"ustar\0"):
            raise FootpathError("It is a tar archive. Unpack it, and import the files in it.")
        yield stream
    except _DAMAGE as error:
        raise FootpathError(f"Reading it failed ({error}). Check that it is whole, and the disk not full.") from None


class _Filled(io.RawIOBase):
    """Reads as much as was asked for, so that a peek at a slow pipe sees the whole beginning."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        content = self._stream.read(len(buffer))
        buffer[: len(content)] = content
        return len(content)
