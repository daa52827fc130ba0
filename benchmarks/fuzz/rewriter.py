"""The rewriter only inserts, ignores where the chunks are cut, never fails, and takes linear time."""

import gzip
import itertools
import random
import time
import zlib

from proxy.addresses import origin_pattern
from proxy.rewriting.codings import CODINGS
from proxy.rewriting.csp import Policies
from proxy.rewriting.insertions import Insertions
from proxy.rewriting.page_stream import PageStream
from proxy.rewriting.rewriter import Rewriter
from tests.rigs.pages import original

ORIGIN, PUBLIC = "http://origin.test", "https://public.test"
SEEDS = [
    b'<!doctype html><html><head><meta charset="utf-8"><title>t</title></head><body><a href="/x">x</a></body></html>',
    b"<head><script><!-- <script></script> --></script><noscript><img></noscript></head><a href=x&amp;y id='>'>",
    b'<meta http-equiv=content-security-policy content="script-src \'nonce-a\' x.test:1"><base href="//origin.test">',
    b'<meta http-equiv=refresh content="1; url=http://origin.test/"><form action=http://origin.test><a href="&#65;">',
    b'\xef\xbb\xbf<p><svg><title/><![CDATA[ > ]]></svg><textarea></textarea><a class="c" href="http://origin.test/a">',
    b'<a href="/early"><meta http-equiv="content-type" content="text/html; charset=latin1"><?x><!x></ ></body>',
]
WORDS = b"""
    < > </ /> <!-- --> --!> <!---> <![CDATA[ ]]> <? = " ' & &amp; &#0; &#xD800; &#99999999; &copy= \0 \xff \xe2\x9a\xa1
    <a> <a href= href="x" <script> </script> <style> </style> <svg> </svg> <math> <plaintext> <template> </template>
    <noscript> </noscript> </head> </body> </html> <html amp <meta charset= utf-16 iso-2022-jp http://origin.test { [
    sandbox default-src connect-src 'self' 'strict-dynamic' 'nonce-b' *.test , ;
    contenteditable onclick= <link rel=preload <use
""".split()
WORDS += [b" ", b"\n", b'<a href="x">']
PUMPED_BYTES = 4000


def rewriter(moved=False, charset=None):
    rerouted = b"origin.test" if moved else b""
    insertions = Insertions(
        PUBLIC, Policies(PUBLIC), heading="Next", suggestions=(("/next", "Næst"),), rerouted=rerouted
    )
    return Rewriter(insertions, origin_pattern(ORIGIN, PUBLIC), origin_pattern(ORIGIN) if moved else None, charset)


def rewritten(chunks, **options):
    made = rewriter(**options)
    out = b"".join(map(made.feed, chunks)) + made.finish()
    assert made.skipped != "error"
    return out


def streamed(chunks, coding, **options):
    """The output, and whether the stream gave up."""
    trouble = []
    stream = PageStream(rewriter(**options), CODINGS[coding](), trouble.append, lambda: trouble.append("cut off"))
    out = [piece for chunk in [*filter(None, chunks), b""] for piece in stream(chunk)]
    assert all(out), "an empty chunk would end the response"
    assert "error" not in trouble
    return b"".join(out), "compression" in trouble


def cut(data, chance):
    borders = sorted(chance.randint(0, len(data)) for _ in range(chance.choice([1, 4, 30])))
    return [data[start:end] for start, end in itertools.pairwise([0, *borders, len(data)])]


def check_growth(page, chance, options):
    """Repeat one stretch of the page. Quadratic time would make 32 times as much take a thousand times as long."""
    start = chance.randrange(len(page))
    stretch = page[start : start + chance.randint(1, 40)]

    def seconds(size):
        pumped = page[:start] + stretch * (size // len(stretch)) + page[start:]
        began = time.process_time()
        rewritten([pumped[at : at + 1024] for at in range(0, len(pumped), 1024)], **options)
        return time.process_time() - began

    if seconds(PUMPED_BYTES) > 0.003 and chance.random() < 0.1:
        small, large = (min(seconds(size) for _ in range(2)) for size in (PUMPED_BYTES, 32 * PUMPED_BYTES))
        assert large < 150 * small, f"repeating {stretch!r} at {start} takes {small:.3f} s, then {large:.3f} s"


def check(page, timed=True):
    chance = random.Random(zlib.crc32(page))
    options = {"moved": chance.random() < 0.3, "charset": chance.choice([None, b"utf-8"])}
    whole = rewritten([page], **options)
    if not options["moved"] and b"data-f" not in page:
        assert original(whole) == page
    assert rewritten(cut(page, chance), **options) == whole
    extra = chance.randrange(100)
    if extra < 10:
        assert rewritten([bytes([byte]) for byte in page], **options) == whole
    elif extra < 20:
        assert streamed(cut(page, chance), "identity", **options) == (whole, False)
    elif extra < 30:
        out, gave_up = streamed(cut(gzip.compress(page, mtime=0), chance), "gzip", **options)
        assert (gzip.decompress(out), gave_up) == (whole, False)
    elif extra < 40:
        streamed(cut(page, chance), chance.choice(["gzip", "br", "zstd"]), **options)  # falsely labelled
    elif extra < 43 and page and timed:
        check_growth(page, chance, options)


def checker(_redis_url):
    return check
