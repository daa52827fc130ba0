import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proxy.rewriting import cache
from proxy.rewriting.cache import Replay, page_cache
from proxy.rewriting.codings import CODINGS
from proxy.rewriting.page_stream import PageStream
from tests.proxy.rewriting.test_page_stream import LIBRARIES, PAGE
from tests.proxy.rewriting.test_rewriter import rewrite, rewriter

CODECS = LIBRARIES | {"identity": (bytes, bytes)}
VARIANTS = [PAGE, PAGE + b"<p>for Ann", PAGE + b"<p>for Bob", PAGE[:700], PAGE.replace(b"/30>", b"/ann>")]


def serve(kept, body, cuts=(), coding="identity", key="page"):
    """The output, and whether a rewriter was needed for it."""
    made = []

    def fresh():
        made.append(PageStream(rewriter(), CODINGS[coding](), lambda _: None, pytest.fail))
        return made[-1]

    replay = Replay(kept, key, fresh)
    chunks = [body[a:b] for a, b in itertools.pairwise([0, *sorted(cuts), 10_000])]
    return b"".join(piece for chunk in [*filter(None, chunks), b""] for piece in replay(chunk)), bool(made)


@pytest.mark.slow
@pytest.mark.parametrize("coding", CODECS)
@given(st.lists(st.tuples(st.sampled_from(VARIANTS), st.lists(st.integers(0, 1500), max_size=4)), max_size=5))
def test_each_visitor_gets_their_own_page_and_only_a_change_costs_work(coding, requests):
    compress, decompress = CODECS[coding]
    bodies = {page: compress(page) for page, _ in requests}
    kept, previous = page_cache(), None
    for page, cuts in requests:
        out, worked = serve(kept, bodies[page], cuts, coding)
        assert decompress(out) == rewrite(page)
        assert worked == (page != previous)
        previous = page


def test_a_page_that_is_being_made_is_never_held_back():
    kept = page_cache()
    serve(kept, PAGE)

    def replay():
        return Replay(kept, "page", lambda: PageStream(rewriter(), CODINGS["identity"](), print, print), False)

    assert replay()(PAGE) == [rewriter().feed(PAGE)]
    assert replay()(PAGE[:700]) == [rewriter().feed(PAGE[:700])]


def test_it_is_bounded(monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 20_000)
    kept = page_cache()
    for key in range(50):
        serve(kept, PAGE, key=key)
    assert 0 < kept.currsize <= 20_000
    assert [serve(kept, PAGE, key=key)[1] for key in (49, 0)] == [False, True]
    monkeypatch.setattr(cache, "MAX_PAGE_BYTES", 100)
    assert [serve(kept, PAGE, key="large")[1] for _ in range(2)] == [True, True]
