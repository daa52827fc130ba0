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
    "before",
    [
        '<meta name="description" content="Rye bread | Fernhill">',
        '<meta name="description" content="Introduction"><h2>Introduction</h2>',
        f'<meta name="description" content="{OPENING[:31]}">',
        f'<meta name="description" content="Rye bread - {OPENING}">',
        "<p>This is documentation for Widget 3.x, which is no longer actively maintained.</p>",
        '<div role="alert"><p>Ceci est la documentation de Widget 3.x, qui ne reçoit plus de correctifs.</p></div>',
        "<p>Subscribe to the Fernhill newsletter to keep reading, and get a week for free.</p>",
        "<p>£20.00 Original price was: £20.00. £15.00 Current price is: £15.00, with tax.</p>",
        '<p class="stock">Nur noch wenige Stück auf Lager, lieferbar in zwei bis drei Werktagen</p>',
    ],
)
def test_what_is_no_description(before):
    html = f"<title>Rye bread | Fernhill</title><h1>Rye bread</h1>{before}<p>{OPENING}</p>"
    assert read(html, "utf-8").about.descriptions == (OPENING,)


@pytest.mark.parametrize(
    "text",
    [
        "Rye bread is dense, dark and sour.",
        "A loaf costs £2 to make at home, and keeps for well over a week in a tin or a cloth.",
    ],
)
def test_a_description_may_name_the_page_or_a_price(text):
    assert read(f'<meta name="description" content="{text}"><h1>Rye bread</h1>', "utf-8").about.descriptions == (text,)


@pytest.mark.parametrize(
    "html",
    [
        "<header><h1>Portal</h1></header><main><h1>Rye</h1><p>Text</p></main>",
        "<header><h1>Portal</h1></header><main><h2>Rye</h2><p>Text</p><h2>Baking</h2></main>",
        '<div><h1><a href="/">Fernhill</a></h1></div><h2>Rye</h2>',
        "<div><h1>Portal</h1></div><h1>Rye</h1>",
        "<header><h1>Rye</h1></header><main><h2>Baking</h2></main>",
    ],
)
def test_the_heading_is_the_pages_own(html):
    assert read(f"<title>Portal</title>{html}").about.heading == "Rye"


def test_the_sites_default_gives_way_to_the_pages_own_and_goes_with_the_page():
    about = [About(descriptions=("A blog", f"Post {number}"), pictures=("/cover.jpg",)) for number in range(5)]
    pages = PageIndex.of(catalog_of(*(page(f"/{number}", about=about[number]) for number in range(5))), [])
    assert (pages.descriptions[1], pages.pictures) == ("Post 1", {})
    assert 1 not in pages.without({1}).descriptions
