import gzip
import itertools
import re
import time
import zlib

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st

from proxy.rewriting.codings import CODINGS, narrow, zstd
from proxy.rewriting.page_stream import MAX_INFLATED_AT_ONCE, PageStream
from tests.proxy.rewriting.test_rewriter import rewrite, rewriter

PAGE = b"<title>t</title>" + b"".join(b"<p><a href=/%d>link</a>" % n for n in range(60))
LIBRARIES = {
    "gzip": (gzip.compress, gzip.decompress),
    "deflate": (zlib.compress, zlib.decompress),
    "br": (lambda data: brotli.compress(data, quality=2), brotli.decompress),
    "zstd": (zstd.compress, zstd.decompress),
}
each_coding = pytest.mark.parametrize("coding", LIBRARIES)


def stream(coding, chunks):
    happened = []
    step = PageStream(rewriter(), CODINGS[coding](), happened.append, lambda: happened.append("abort"))
    pieces = [piece for chunk in [*filter(None, chunks), b""] for piece in step(chunk)]
    assert all(pieces), "an empty piece would end the response"
    return b"".join(pieces), happened


@pytest.mark.slow
@each_coding
@given(cuts=st.lists(st.integers(0, 400)))
def test_any_cuts(coding, cuts):
    compress, decompress = LIBRARIES[coding]
    body = compress(PAGE)
    out, happened = stream(coding, [body[a:b] for a, b in itertools.pairwise([0, *sorted(cuts), 10_000])])
    assert (decompress(out), happened) == (rewrite(PAGE), [])


@each_coding
def test_a_page_that_inflates_to_many_pieces(coding):
    compress, decompress = LIBRARIES[coding]
    page = b"<p>" + b"word " * 1_000_000 + b"<a href=x>"
    assert decompress(stream(coding, [compress(page)])[0]) == rewrite(page)


@pytest.mark.parametrize("coding", ["gzip", "zstd"])
def test_several_members(coding):
    compress, decompress = LIBRARIES[coding]
    assert decompress(stream(coding, [compress(PAGE[:99]) + compress(PAGE[99:])])[0]) == rewrite(PAGE)


@each_coding
def test_a_bomb_or_a_mislabelled_body_passes_as_it_came(coding):
    for body in (LIBRARIES[coding][0](b"<p>" + b"x" * 2 * MAX_INFLATED_AT_ONCE), b"\xff\xff<p>not compressed"):
        assert stream(coding, [body[:-5], body[-5:]]) == (body, ["compression"])


def test_a_bomb_behind_a_real_start_cuts_the_response_off():
    out, happened = stream("zstd", [zstd.compress(PAGE), zstd.compress(b"x" * 4 * MAX_INFLATED_AT_ONCE)])
    assert happened == ["compression", "abort"]
    assert len(out) < 2 * len(PAGE)


def test_only_readable_codings_are_asked_for():
    assert narrow("gzip, deflate, br;q=0.9, zstd, dcb, *") == "gzip, deflate, br;q=0.9, zstd"
    assert narrow("compress") == "identity"


@each_coding
@pytest.mark.parametrize(
    ("start", "repeated"), [(b"<p>", b'<a href="/page">Link</a>'), (b"", b"x"), (b"<p><a ", b"a ")]
)
def test_the_work_follows_what_was_sent_and_not_what_it_inflates_to(coding, start, repeated):
    compress, decompress = LIBRARIES[coding]
    page = start + repeated * (12_000_000 // len(repeated)) + b"><a href=last>"
    body = compress(page)
    began = time.process_time()
    out, happened = stream(coding, [body])
    assert time.process_time() - began < 2
    assert "abort" not in happened
    assert decompress(out).endswith(repeated * 1000 + b"><a href=last>")
    assert re.sub(rb' data-fp="[^"]*"|<script.*?</script>', b"", decompress(out)[:5_000_000]).startswith(
        page[:1_000_000]
    )
