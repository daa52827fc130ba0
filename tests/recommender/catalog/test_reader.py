from zlib import crc32

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.catalog import reader
from recommender.catalog.targets import Resolver
from recommender.errors import FootpathError
from recommender.markup import link_ids
from recommender.site import Site
from recommender.urls import UrlRules

SITE = Site.at("http://origin.example:3000", "https://example.org")
FORM = '<form><input type="PASSWORD"></form>'
PROSE = f"<p>{'Many words. ' * 100}</p>"


def read(html, charset=None, page="/docs/caf%C3%A9"):
    body = html.encode() if isinstance(html, str) else html
    return reader.read(body, f"https://example.org{page}", Resolver(SITE, UrlRules()), charset)


def test_the_link_table():
    links = read(
        '<nav><a href="/"><img alt="Home"></a></nav><main><h2>Staff<a href="#staff">¶</a></h2>'
        '<a href="http://origin.example:3000/a?utm_source=x"> Ada\n<b>L</b>ovelace<br>Head</a>'
        '<a href="/a?utm_source=x" aria-label="More"></a><a name="top">x</a></main>'
        '<a href="https://ada:pw@other.example/b">B</a><a href="javascript:go()">Log out</a>'
    ).links
    assert [(link.url, link.text, link.heading, link.in_main, link.acts) for link in links] == [
        ("/", "Home", "", False, False),
        ("/docs/caf%C3%A9", "¶", "Staff", True, False),
        ("/a", "Ada Lovelace Head", "Staff", True, False),
        ("/a", "More", "Staff", True, False),
        ("https://other.example/b", "B", "Staff", False, False),
        ("javascript:", "Log out", "Staff", False, True),
    ]
    assert [link.id for link in links[2:4]] == [f"{crc32(b'/a?utm_source=x'):08x}-{number}" for number in (0, 1)]


def test_a_page_reads_the_same_through_the_proxy():
    html = b'<title>T</title><a href="/a">A</a><a href="/a">A</a>'
    ours = b'<script data-footpath></script><noscript data-footpath><h2>Next</h2><a href="/b">B</a></noscript>'
    assert read(link_ids.stamp(html, SITE.origins) + ours) == read(html)


def test_our_own_suggestions_are_not_the_text_of_a_link_that_is_never_closed():
    assert [link.text for link in read('<a href="/a">A<noscript data-footpath>Next</noscript>').links] == ["A"]


def test_base_and_nofollow():
    reading = read('<a href="a">A</a><base href="/v2/"><base href="/v3/"><a href="b" rel="ugc nofollow">B</a>')
    assert [link.url for link in reading.links] == ["/v2/a", "/v2/b"]
    assert list(reading.leads) == ["/v2/a"]


def test_a_name_in_a_manual_is_no_command():
    assert list(read('<a href="/a"><code>remove</code></a><a href="/b#x">delete</a>').leads) == ["/a", "/b"]


@pytest.mark.parametrize(
    ("html", "title"),
    [
        ("<title>\n Tom &amp;  Jerry | Site</title><h1>H</h1>", "Tom & Jerry | Site"),
        ("<title> </title><svg><title>Icon</title></svg><h1>Head<script>x</script>ing</h1>", "Heading"),
        ("<p>Nothing", "/docs/café"),
        ("", "/docs/café"),
        ("<title>a\x1b[31m\u202eb</title>", "a[31mb"),
        (f"<title>{'a' * 999}</title>", "a" * 199 + "…"),
    ],
)
def test_titles(html, title):
    assert read(html).title == title


@pytest.mark.parametrize(
    ("body", "charset"),
    [
        ("<title>Привет</title>".encode("koi8-r"), "koi8-r"),
        ('<meta charset="windows-1251"><title>Привет</title>'.encode("cp1251"), None),
        ('<meta charset="windows-1251"><title>Привет</title>'.encode(), "utf-8"),
        ("<title>Привет</title>".encode("utf-16"), None),
        ("<title>Привет</title>".encode(), "no-such-charset"),
        ("<title>Привет</title>".encode() + b"\xff", "utf-8"),
    ],
)
def test_charsets(body, charset):
    assert read(body, charset).title == "Привет"


@pytest.mark.parametrize(
    ("html", "is_login"),
    [
        (f"<title>Salaries</title>{FORM}", True),
        (f"<title>Sign in | Intranet</title>{FORM}{PROSE}", True),
        ('<title>Sign in to Example</title><form><input type="email"></form>', True),
        (f"<header>{FORM}</header><p>A short page", False),
        (f"<div>{FORM}</div>{PROSE}", False),
        (f"<title>How to log in</title>{PROSE}", False),
    ],
)
def test_a_login_page_differs_from_a_page_with_a_login_box(html, is_login):
    assert read(html).is_login == is_login


@pytest.mark.parametrize(
    ("value", "noindex"),
    [
        ("noindex, follow", True),
        ("NONE", True),
        ("max-snippet: 20, noindex", True),
        ("FootpathBot: noindex", True),
        ("otherbot: nofollow, noindex", False),
        ("index, max-image-preview:none", False),
    ],
)
def test_directives(value, noindex):
    assert ("noindex" in reader.directives([value])) == noindex


def test_links_are_bounded():
    assert len(read('<a href="/a">a</a>' * (reader.MAX_LINKS + 1)).links) == reader.MAX_LINKS


def test_a_link_is_found_at_any_depth():
    assert [link.text for link in read("<div>" * 5000 + '<a href="/a">Deep</a>').links] == ["Deep"]


PIECES = [
    b"<a href=", b'"', b">", b"</a>", b"//", b"http://[", b"<base href=", b"<h1>", b"<title>", b"<svg>", b"<!--",
    b"&#xd800;", b'<meta charset="', b"utf-16", b"idna", b'<meta http-equiv=refresh content="0;', b"<a href=/a>",
]  # fmt: skip


@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=4), max_size=20).map(b"".join))
def test_any_bytes_give_printable_text_and_leads_on_the_site(body):
    try:
        reading = read(body)
    except FootpathError:
        assert b"charset" in body
        return
    assert reading.title
    assert "\x1b" not in reading.title
    assert all(page.startswith("/") and not page.startswith("//") for page in reading.leads)


@pytest.mark.parametrize(
    ("page", "canonical", "version"),
    [
        ("/3.11/json.html", "/3/json.html", "3.11"),
        ("/en/latest/json.html", "/en/stable/json.html", "latest"),
        ("/docs/v2/json", "/docs/json", "v2"),
        ("/latest/story", "/news/story", ""),
        ("/3.11/json.html", "/3/other.html", ""),
    ],
)
def test_an_old_version_is_no_alias_of_the_current_one(page, canonical, version):
    reading = read(f'<link rel="canonical" href="{canonical}">', page=page)
    assert (reading.about.version, reading.canonical is None) == (version, bool(version))
    assert (canonical in reading.leads) == bool(version)
