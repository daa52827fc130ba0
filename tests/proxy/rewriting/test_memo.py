import itertools
import random
import re

import pytest

from proxy.addresses import origin_pattern
from proxy.rewriting import memo
from proxy.rewriting.csp import Policies
from proxy.rewriting.insertions import Insertions
from proxy.rewriting.memo import Memo, MemoRewriter
from proxy.rewriting.rewriter import Rewriter
from recommender.markup import tags
from tests.proxy.rewriting.test_rewriter import EDITING, ORIGIN, PIECES, PUBLIC

MORE = [
    *[b'<a href="http://origin.test:81/a">', b"<meta charset=koi8-r>"],
    *[b'<a href="/100%d">', b'<a href="/x" data-fp="0123abcd-7">', b"<base href=x>", b"<template>", b"</template>"],
    b"<meta http-equiv=content-security-policy content=\"script-src 'nonce-a'\">",
]
WORDS = PIECES + (EDITING + MORE) * 3
RESPONSES = [
    [PUBLIC, "https://other.test"],
    [False, True],
    [None, b"utf-8"],
    ["", "script-src 'nonce-b'", "script-src 'none'"],
    [None, (("/a", "A"),)],
]
MENU = b"<nav>" + b"".join(b'<a href="/%d">menu</a>' % number for number in range(60)) + b"</nav>"


def rewritten(page, response=(PUBLIC, False, b"utf-8", "", None), kept=None, cuts=()):
    public, moved, charset, policy, suggestions = response
    policies = Policies(public)
    policies.add(policy)
    insertions = Insertions(public, policies, suggestions=suggestions, rerouted=b"origin.test:81" * moved)
    about = insertions, origin_pattern(ORIGIN, public), origin_pattern(ORIGIN) if moved else None, charset
    made = MemoRewriter(kept, *about) if kept else Rewriter(*about)
    chunks = [page[start:end] for start, end in itertools.pairwise([0, *sorted(cuts), len(page)])]
    return b"".join(map(made.feed, chunks)) + made.finish(), made.skipped


@pytest.mark.slow
@pytest.mark.parametrize("shortest", [1, 25])
def test_the_output_is_that_of_a_cold_rewrite(monkeypatch, shortest):
    # Cuts at any `<`, so that small pages have many pieces, and some begin inside a tag, a script or a comment.
    monkeypatch.setattr(memo, "_LANDMARK", re.compile(b"<"))
    monkeypatch.setattr(memo, "SHORTEST_PIECE", shortest)
    chance, kept = random.Random(shortest), Memo()
    shared = [b"".join(chance.choices(WORDS, k=4)) for _ in range(100)]
    for _ in range(600):
        page, response = b"".join(chance.choices(shared, k=4)), tuple(map(chance.choice, RESPONSES))
        cold = rewritten(page, response)
        for cuts in ([], [], [], chance.choices(range(len(page)), k=2)):
            assert rewritten(page, response, kept, cuts) == cold, page


def test_all_that_a_rewriter_learns_is_in_its_state():
    """A new attribute must go into `RewriterState`, or be named here as one that no later chunk depends on."""
    outside = "skipped work _insertions _own _ids _moved _held _passing _lowered _may_edit _out _copied _unscanned"
    inside = "_scanner _editable _in_head _body_ended _to_reroute _charset _prefix _containers _seen_tag _seen_text"
    named = f"{outside} _may_map _rescanned {inside} _has_base _is_reroute_due".split()
    assert set(vars(Rewriter(Insertions(PUBLIC, Policies(PUBLIC)), origin_pattern(PUBLIC)))) == set(named)


def test_a_menu_is_scanned_only_until_it_is_familiar_and_a_token_is_never_kept(monkeypatch):
    kept, scanned, scan = Memo(), [], tags.Scanner.scan
    monkeypatch.setattr(tags.Scanner, "scan", lambda *given: scanned.append(given[1]) or scan(*given))
    for number in range(3):
        page = b'<main><a href="/7">token-%d</a>%b%b<footer>' % (number, b"." * (600 + number), MENU)
        scanned.clear()
        out, _ = rewritten(page, kept=kept)
    assert b"menu" not in b"".join(scanned)
    assert out == rewritten(page)[0]
    assert not [piece for piece in kept.pieces.values() if b"token" in piece.text]


def test_it_is_bounded(monkeypatch):
    monkeypatch.setattr(memo, "MAX_BYTES", 50_000)
    monkeypatch.setattr(memo, "MAX_SEEN", 20)
    kept = Memo()
    for number in sorted([*range(50)] * 2):
        rewritten(b"<p>" + b"." * 600 + MENU.replace(b"menu", b"%d" % number), kept=kept)
    assert 30_000 < kept.size == sum(piece.size for piece in kept.pieces.values()) <= 50_000
    assert len(kept._seen) <= 20
