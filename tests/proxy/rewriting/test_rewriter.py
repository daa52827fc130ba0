import itertools
import re
import zlib

import html5lib
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from proxy.addresses import origin_pattern
from proxy.rewriting.csp import Policies
from proxy.rewriting.insertions import Insertions
from proxy.rewriting.rewriter import Rewriter
from recommender.markup import link_ids, tags
from tests.rigs.pages import original

ORIGIN, PUBLIC = "http://origin.test:81", "https://public.test"
SCRIPT = b'<script data-footpath src="/_footpath/tracker.js" defer></script>'
REROUTE = b'<script data-footpath src="/_footpath/reroute.js" data-from="%d"></script>' % zlib.crc32(b"origin.test:81")
NOSCRIPT = b"<noscript data-footpath></noscript>"


def rewriter(moved=False, charset=b"utf-8", suggestions=()):
    rerouted = b"origin.test:81" if moved else b""
    insertions = Insertions(PUBLIC, Policies(PUBLIC), heading="Next", suggestions=suggestions, rerouted=rerouted)
    return Rewriter(insertions, origin_pattern(ORIGIN, PUBLIC), origin_pattern(ORIGIN) if moved else None, charset)


def rewrite(page, cuts=(), **options):
    made = rewriter(**options)
    borders = [0, *sorted(cuts), len(page)]
    out = b"".join(made.feed(page[start:end]) for start, end in itertools.pairwise(borders)) + made.finish()
    assert made.skipped != "error"
    return out


def marked(page, **options):
    """The page with S for the tracker, R for the rerouting script, N for the noscript and # for an id."""
    out = rewrite(page, **options).replace(SCRIPT, b"[S]").replace(REROUTE, b"[R]").replace(NOSCRIPT, b"[N]")
    return re.sub(rb' data-fp="[^"]*"', b"[#]", out)


def ids(page, **options):
    return re.findall(rb'data-fp="([^"]*)"', rewrite(page, **options))


@pytest.mark.parametrize(
    "expected",
    [
        b"<html><head><title>t</title>[S]</head><body><a href=x[#]>x</a>[N]</body></html>",
        b"<!doctype html><title>t</title>\n[S]<p>no head or body[N]",
        b"<title>t</title>[S]text ends the head[N]",
        b"<title>only a head</title>[S][N]",
        b"<HTML><HEAD>[S]</HEAD><BODY><A HREF='x'[#] id=y>[N]</BODY></HTML>",
        b"<head><!-- </head><a href=x> -->[S]</head><!--><a href=y[#]><!-- </body> --!>[N]</body>",
        b"<head><script>'</head><a href=x>'</script><style></body></style>[S]</head>[N]",
        b"<script><!-- <script></script><a href=x> --></script>[S]<a href=y[#]>[N]",
        b"<head><noscript><img src=x></noscript><template><p><a href=x[#]></template>[S]</head>[N]",
        b'[S]<p title="<a href=x></body>"><textarea><a href=x></textarea><a title=">" href="y"[#]>[N]',
        b"[S]<svg><title/><a href=x[#]></a><![CDATA[ > <a href=y> ]]></svg><a href=z[#]>[N]",
        b"[S]<a name=top><abbr href=x><a[#] href><a[#] href=><a href=x/[#]><a/href=y[#]>[N]",
        b"[S]<body>[N]</body><a href=late[#]></body></html>",
        b"Warning on line 3 [S]<br><a href=x[#]>[N]",
        b"[S]<p>cut off <!-- in a comment",
        b'[S]<p>cut off <a href="in a tag',
        b"[S]<plaintext><a href=x></body>",
        b"\xef\xbb\xbf<!doctype html><head>[S]</head>[N]",
        b'[S]<div contentEditable><div><a href="x"></div><a href="x"></div><a href="x"[#]>[N]',
        b"[S]<input contenteditable><p contenteditable=false><a href=x[#]> contenteditable <a href=x[#]>[N]",
    ],
)
def test_where_things_go(expected):
    assert marked(re.sub(rb"\[[SN#]\]", b"", expected)) == expected


@pytest.mark.parametrize(
    "expected",
    [
        b"<head><title>t</title>[R]<script src=a></script><script></script>[S]</head>[N]",
        b"<script></script><meta charset=utf-8>[R]<title>t</title>[S][N]",
        b"[S]<p><template><script></script></template><svg><script></script></svg>[R]<script></script>[N]",
        b'[S]<p onclick="f()">[R]<p onclick="fetch(`//origin.test:81`)"><script></script>[N]',
        b'[S]<p>No script, so no need: <img src="//origin.test:81/i"><!-- <script> -->[N]',
    ],
)
def test_rerouting_comes_before_the_sites_first_script(expected):
    page = re.sub(rb"\[[SRN]\]", b"", expected)
    assert marked(page, moved=True, charset=None) == expected
    assert b"[R]" not in marked(page)


@pytest.mark.parametrize(
    ("page", "charset"),
    [
        (b"", None),
        (b"OK", None),
        (b'{"html": "<p><a href=x>"}', None),
        ("<p><a href=x>".encode("utf-16"), b"utf-8"),
        ("<p><a href=x>".encode("utf-16-be"), None),
        ("<p><a href=x>".encode("utf-32"), None),
        (b"<p><a href=x>", b"ISO-2022-JP"),
        (b'<meta http-equiv=Content-Type content="text/html; charset=iso-2022-jp"><p><a href=x>', None),
        (b"<title>" + b"x" * 2000 + b"</title><meta charset=iso-2022-kr><p><a href=x>", None),
        (b"<!doctype html><html amp><head></head><a href=x>", None),
        ("<html ⚡ lang=en><head></head><a href=x>".encode(), b"utf-8"),
    ],
)
def test_what_is_left_alone(page, charset):
    assert rewrite(page, charset=charset) == page
    assert rewrite(page, range(len(page)), charset=charset) == page


def test_nothing_pushes_a_late_charset_out_of_the_first_kilobyte():
    start = b"<body><a href=x>" + b"." * 970 + b"<meta charset=koi8-r>"
    assert marked(start + b"<a href=y>", charset=None) == start + b"[S]<a href=y[#]>[N]"


def test_a_page_streams_as_it_arrives():
    made = rewriter(charset=None)
    assert made.feed(b"<meta charset=utf-8><p>first").endswith(SCRIPT + b"<p>first")
    assert len(made.feed(b"<script>" + b"x" * 10_000)) > 9_900


def test_an_endless_tag_is_not_held_for_ever():
    made = rewriter()
    sent = len(made.feed(b'<p><img src="')) + sum(len(made.feed(b"x" * (1 << 20))) for _ in range(9))
    assert sent > tags.MAX_TAG_BYTES


@pytest.mark.parametrize("filling", [b"x", b"x>"])
@pytest.mark.parametrize("ending", [b'"><a href=y></body>', b""])
def test_a_long_tag_is_not_scanned_anew_for_every_chunk(monkeypatch, filling, ending):
    page = b'<p><img src="' + filling * (2_000_000 // len(filling)) + ending
    expected, scanned, scan = rewrite(page), [], tags.Scanner.scan

    def counting(scanner, *arguments):
        yield from scan(scanner, *arguments)
        scanned.append(len(scanner.text))

    monkeypatch.setattr(tags.Scanner, "scan", counting)
    assert rewrite(page, range(0, len(page), 4096)) == expected
    assert sum(scanned) < 6 * len(page)


def test_a_long_tag_is_sent_as_soon_as_it_ends():
    made = rewriter()
    made.feed(b'<p><img src="' + b"x" * 100_000)
    assert made.feed(b"xx") == b""
    assert made.feed(b'">text').endswith(b'xx">text')


def test_ids_tell_links_apart_and_survive_other_edits():
    first, second = ids(b"<a href=/x><a href=/x>")
    assert (first, second) == (b"%08x-0" % zlib.crc32(b"/x"), b"%08x-1" % zlib.crc32(b"/x"))
    assert ids(b'<a href=/new><a class=c href=" /x "><a href=/y><a href="http://origin.test:81/x">')[1::2] == [
        first,
        second,
    ]


def test_an_id_hashes_the_href_as_scripts_see_it():
    assert ids(b'<a href="?a=1&amp;b=&eacute;&copy=2">') == [b"%08x-0" % zlib.crc32("?a=1&b=é&copy=2".encode())]


def test_only_addresses_that_name_the_origin_are_mapped():
    page = (
        '<base href="{0}/"><meta http-equiv=refresh content="5; URL={0}/r"><link rel=canonical href="{1}/c">'
        "<a href={0}><a href=' {0}/a?next={1}/'><area href={0}#x><form action=\"{0}/f\"><button formaction={0}/b>"
        '<a href="{1}1/"><a href="{1}@evil.test/"><img src="{1}/i"> {1}/text'
        '<link rel="alternate StyleSheet" href={0}/s><script src={0}/j></script><iframe src={0}></iframe>'
        '<svg><use xlink:href="{0}/u"/></svg><input value={1}><textarea><a href={1}></textarea><p data-url={1}>'
        '<script>f("<a href={1}>")</script><p contenteditable><a href="{1}"><iframe src={1}></iframe></p><a href={0}>'
    )
    out = rewrite(page.format(ORIGIN, ORIGIN).encode(), moved=True)
    assert original(out).decode() == page.format(PUBLIC, ORIGIN)


def test_a_base_cannot_send_our_addresses_elsewhere():
    out = rewrite(b'<base href="https://cdn.test/"><p>', suggestions=[("/a", "A")])
    assert b'src="https://public.test/_footpath/tracker.js"' in out
    assert b'href="https://public.test/a"' in out


def test_suggestions_stay_text_in_any_charset():
    out = rewrite(b"<p>", suggestions=[('/a"b', "</noscript><b>é")])
    assert b'<a href="/a&quot;b">&lt;/noscript&gt;&lt;b&gt;&#233;</a>' in out


def test_a_policy_in_the_page_is_obeyed():
    meta = b'<meta http-equiv="Content-Security-Policy" content="script-src %b"><p>'
    assert b'defer nonce="abc"></script>' in rewrite(meta % b"&#39;nonce-abc&#39;")
    assert b"<script" not in rewrite(meta % b"'none'")


PIECES = [
    *(b"<%b>" % name for name in b"html head body p title script style textarea noscript template xmp".split()),
    *(b"</%b>" % name for name in b"html head body p title script style textarea noscript template xmp a".split()),
    *b"<!-- --> --!> <!> <? <![CDATA[ ]]> <svg> </svg> <title/> < </ > / = \" ' - ! <script </script <a <p x".split(),
    *[b" ", b"\n", b" href", b" href=", b"<a href=x>", b'<a href="http://origin.test:81/y">', b"\xef\xbb\xbf", b"\xe9"],
    *[b'<a href="x">', b'<a b="c"', b' href="y"', b'="', b"='", b"<A", b"</ ", b'<A HREF="//origin.test:81">'],
    *[b"<!doctype html>", b"<meta charset=utf-8>", b"<form action=//origin.test:81>", b"." * 500],
]
pages = st.lists(st.sampled_from(PIECES), max_size=30).map(b"".join)


EDITING = [b"<p contenteditable>", b"<b onclick=f('//origin.test:81')>", b"<script src=//origin.test:81>"]
busy_pages = st.lists(st.sampled_from(PIECES + EDITING * 2), max_size=30).map(b"".join)


@pytest.mark.slow
@settings(max_examples=600)
@given(busy_pages, st.data(), st.booleans(), st.sampled_from([None, b"utf-8"]))
def test_cuts_change_nothing(page, data, moved, charset):
    whole = rewrite(page, moved=moved, charset=charset)
    cuts = data.draw(st.lists(st.integers(0, len(page))))
    assert rewrite(page, cuts, moved=moved, charset=charset) == whole
    assert rewrite(page, range(len(page)), moved=moved, charset=charset) == whole


@settings(max_examples=400)
@given(busy_pages | st.binary())
def test_only_inserts(page):
    assert original(rewrite(page, suggestions=[("/a", "A")])) == page


# The scanner builds no tree, and inside SVG only a tree tells raw text from markup.
@settings(max_examples=600)
@given(pages.filter(lambda page: b"<svg>" not in page))
@example(b"<script><!--<script></script></script><a href=x>")
def test_a_real_parser_finds_an_id_on_every_link_and_nowhere_else(page):
    out = rewrite(b"<!doctype html><body>" + page)
    tree = html5lib.parse(out, namespaceHTMLElements=False, transport_encoding="utf-8")
    links = [link for link in tree.iter("a") if "href" in link.attrib]
    assert {link.get("data-fp").encode() for link in links} == set(re.findall(rb'data-fp="([^"]*)"', out))


@given(pages)
def test_the_catalog_gets_the_same_ids(page):
    page = b"<body>" + page
    assert re.findall(rb'data-fp="([^"]*)"', link_ids.stamp(page, [ORIGIN])) == ids(page, moved=True)
