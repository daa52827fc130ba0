"""Streaming gzip, deflate, Brotli and zstd, in pieces of bounded size."""

import functools
import zlib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import brotli
from isal import isal_zlib

from recommender.files.unpacking import zstd

PIECE = 1 << 17
_GZIP = 16 + zlib.MAX_WBITS
_ZSTD_WINDOW: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 23}  # 8 MiB, HTTP's limit (RFC 9659)


class Coding(NamedTuple):
    """The decompressor and compressor of one response. The levels favour speed, since every page is compressed anew."""

    decode: Callable[[bytes], Iterator[bytes]]
    encode: Callable[[bytes], bytes]  # flushes, so that a streamed page keeps streaming
    finish: Callable[[], bytes]


def _zlib(bits: int, magic: bytes | tuple[()]) -> Coding:
    """`magic` begins each further member of a stream."""
    inflater, deflater = isal_zlib.decompressobj(bits), isal_zlib.compressobj(2, wbits=bits)

    def decode(data: bytes) -> Iterator[bytes]:
        nonlocal inflater
        while True:
            if inflater.eof:
                # Another member may follow. Browsers ignore anything else.
                if not data.startswith(magic):
                    return
                inflater = isal_zlib.decompressobj(bits)
            piece = inflater.decompress(data, PIECE)
            yield piece
            data = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
            if not data and len(piece) < PIECE:
                return

    return Coding(decode, lambda data: deflater.compress(data) + deflater.flush(zlib.Z_SYNC_FLUSH), deflater.flush)


def _brotli() -> Coding:
    inflater, deflater = brotli.Decompressor(), brotli.Compressor(mode=brotli.MODE_TEXT, quality=4, lgwin=20)

    def decode(data: bytes) -> Iterator[bytes]:
        yield inflater.process(data, output_buffer_limit=PIECE)
        while piece := inflater.process(b"", output_buffer_limit=PIECE):
            yield piece

    return Coding(decode, lambda data: bytes(deflater.process(data) + deflater.flush()), deflater.finish)


def _zstd() -> Coding:
    inflater: Any = zstd.ZstdDecompressor(options=_ZSTD_WINDOW)
    deflater = zstd.ZstdCompressor(level=3)

    def decode(data: bytes) -> Iterator[bytes]:
        nonlocal inflater
        while data or not inflater.needs_input:
            yield inflater.decompress(data, PIECE)
            data = b""
            if inflater.eof:
                data, inflater = inflater.unused_data, zstd.ZstdDecompressor(options=_ZSTD_WINDOW)

    return Coding(decode, lambda data: deflater.compress(data, deflater.FLUSH_BLOCK), deflater.flush)


def _identity() -> Coding:
    return Coding(lambda data: iter((data,)), lambda data: data, bytes)


CODINGS: dict[str, Callable[[], Coding]] = {
    "gzip": functools.partial(_zlib, _GZIP, b"\x1f"),
    # Few servers choose it, but DokuWiki takes a request that does not offer it for another browser's.
    "deflate": functools.partial(_zlib, zlib.MAX_WBITS, ()),
    "br": _brotli,
    "zstd": _zstd,
    "identity": _identity,
}


@functools.lru_cache(64)
def narrow(accept_encoding: str) -> str:
    """Reduce an Accept-Encoding header to the codings that we can decode."""
    offers = (offer.strip() for offer in accept_encoding.split(","))
    return ", ".join(offer for offer in offers if offer.partition(";")[0].strip().lower() in CODINGS) or "identity"
