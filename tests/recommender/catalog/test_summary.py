import pytest

from recommender.catalog import words
from recommender.catalog.page import About
from recommender.catalog.page_index import PageIndex
from tests.recommender.catalog.test_reader import read
from tests.rigs.history import catalog_of, page

OPENING = "Rye has almost no useful gluten, so there is nothing to knead & nothing to shape."


def test_what_a_page_is_about():
    about = read(
        '<html lang="pt_BR"><meta name="description" content=" A\u202e blog ">'
        '<link rel="alternate" hreflang="de" href="/de/"><link rel="alternate" hreflang="x-default" href="/x">'
        '<nav>Menu <a hreflang="fr" href="/other">Autre</a></nav>'
        '<main><h1>Rye</h1><p class="byline">By admin in May</p>'
        "<p>This page was viewed 1,204 times, which is more than any other here.</p>"
        f"<p>{OPENING.replace('&', '&amp;')}</p></main>",
        "utf-8",
    ).about
    assert (about.descriptions, about.language, about.translations) == (("A blog", OPENING), "pt-br", ("/de/",))
    found = set(words.unpacked([about.words])[1])
    assert set(words.unpacked([words.bag("rye gluten")])[1]) <= found
    assert found.isdisjoint(words.unpacked([words.bag("menu admin may 204")])[1])


@pytest.mark.parametrize(
    ("html", "pictures"),
    [
        (
            '<meta property="og:image" content="http://origin.example:3000/a.jpg"><img src="b.jpg">',
            "/a.jpg /docs/b.jpg",
        ),
        ('<meta property="og:image" content="https://cdn.example/a.jpg">', "https://cdn.example/a.jpg"),
        ('<img src="/images/eyJidWNrZXQiOiJhIn0">', "/images/eyJidWNrZXQiOiJhIn0"),
        ('<img src="/l.jpg" srcset="/l.jpg 1200w, /s.jpg 150w, /m,1.jpg 400w">', "/m,1.jpg"),
        ('<a href="/big.jpg"><img src="data:," data-src="/lazy.jpg"></a>', "/lazy.jpg"),
        ('<img src="/a.png" width="16"><img src="/logo.png"><a href="/other"><img src="/b.jpg"></a>', ""),
        ('<nav><img src="/a.jpg"></nav><img src="https://counter.example/hit"><img src="javascript:go()">', ""),
        ('<img src="/logout"><img src="https://example.org//other.example/a.jpg">', ""),
    ],
)
def test_pictures(html, pictures):
    assert read(html).about.pictures == tuple(pictures.split())


def test_the_sites_default_gives_way_to_the_pages_own_and_goes_with_the_page():
    about = [About(descriptions=("A blog", f"Post {number}"), pictures=("/cover.jpg",)) for number in range(5)]
    pages = PageIndex.of(catalog_of(*(page(f"/{number}", about=about[number]) for number in range(5))), [])
    assert (pages.descriptions[1], pages.pictures) == ("Post 1", {})
    assert 1 not in pages.without({1}).descriptions
