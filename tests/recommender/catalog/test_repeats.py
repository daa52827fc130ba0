import pytest

from recommender.catalog import words
from recommender.content.corpus import Corpus
from tests.recommender.catalog.test_reader import read
from tests.rigs.history import catalog_of, page

WALL = "Dieser Beitrag ist zahlenden Mitgliedern vorbehalten. Der erste Monat kostet bei uns nichts."


def corpus(bodies):
    abouts = {title: read(f"<html lang=de><main>{body}</main>", "utf-8").about for title, body in bodies.items()}
    return Corpus.of(catalog_of(*(page(f"/{title}", title=title, about=about) for title, about in abouts.items())))


def test_what_unrelated_pages_repeat_is_neither_their_words_nor_their_description():
    teasers = {"Brot backen": "Mehl kneten", "Kette pflegen": "Rad drehen", "Kompost anlegen": "Laub schichten"}
    found = corpus({title: f"<p>{teaser}</p><div><p>{WALL}</p></div>" for title, teaser in teasers.items()})
    assert [about.words for about in found.abouts] == list(map(words.bag, teasers.values()))
    assert found.pages.descriptions == {}


def test_a_description_ends_where_the_repeated_text_begins():
    own = {title: f"Hier steht alles über {title} und noch viel mehr." for title in ("Brot", "Ketten", "Laub")}
    found = corpus({title: f'<meta name="description" content="{text} {WALL}">' for title, text in own.items()})
    assert list(found.pages.descriptions.values()) == list(own.values())


def test_the_colours_of_a_product_keep_their_text():
    colours = {f"Hemd aus Leinen, {colour}": f"<p>{WALL}</p>" for colour in "rot blau grün gelb".split()}
    found = corpus(colours | dict.fromkeys(("Hut", "Mantel", "Schal", "Socken"), ""))
    assert [about.words for about in found.abouts[:4]] == [words.bag(WALL)] * 4
    assert list(found.pages.descriptions.values()) == [WALL] * 4


@pytest.mark.parametrize(
    "start",
    [
        '<div class="post-paywall">',
        '<script type="application/ld+json">{"hasPart": {"isAccessibleForFree": "False", "cssSelector": ".x"}}</script>'
        '<div class="w x">',
    ],
)
def test_a_marked_paywall_is_known_from_one_page(start):
    about = read(f"<main><h1>Brot</h1>{start}<p>{WALL}</p></div></main>").about
    assert (about.words, about.descriptions) == (words.bag("Brot"), ())
