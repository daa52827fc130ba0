"""Reading a response's body within limits of size and time, and the error for a failed request."""

import time
import zlib

import httpx


class NoAnswerError(Exception):
    """A temporary failure, such as a timeout or a 503, which says nothing about whether the page is public."""

    def __init__(self, message: str, *, of_site: bool) -> None:
        super().__init__(message)
        self.of_site = of_site  # other pages are likely to fail too

    def advice(self, address: str) -> str:
        """Return one line for the operator: what went wrong, and how to fix it."""
        if "CERTIFICATE_VERIFY_FAILED" in str(self):
            return f"{address} has an untrusted certificate ({self}). Name its authority's PEM file in origin_ca."
        return f"{address} cannot be read ({self}). Check the address, and that the site is up."


def read_body(response: httpx.Response, most: int, deadline: float) -> bytes:
    """Read the first `most` bytes of a body, decompressed. httpx's own decoder has no limit."""
    coding = response.headers.get("content-encoding", "").strip().lower()
    if coding in ("br", "zstd"):
        raise NoAnswerError(f"it ignores Accept-Encoding and answers in {coding}", of_site=False)
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32) if coding in ("gzip", "x-gzip", "deflate") else None
    body = bytearray()
    for chunk in response.iter_raw():
        if time.monotonic() > deadline:
            raise TimeoutError
        body += inflater.decompress(chunk, most - len(body)) if inflater else chunk
        if len(body) >= most or (inflater and inflater.unused_data):
            break
    return bytes(body[:most])
