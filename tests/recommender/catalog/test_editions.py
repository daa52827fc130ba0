import pytest

from recommender.catalog.page_index import PageIndex
from recommender.content.corpus import Corpus
from tests.recommender.catalog.test_language import AR, EN, FR, NB
from tests.recommender.catalog.test_reader import read
from tests.rigs.history import catalog_of, page

ES = "<p>Exporte la base de datos cada noche y compruebe que la copia se puede restaurar.</p>"


def site(declared, bodies):
    return catalog_of(
        *(page(url, about=read(f'<html lang="{declared}">{body}', "utf-8").about) for url, body in bodies.items())
    )


@pytest.mark.parametrize(
    ("declared", "bodies", "tags", "lists"),
    [
        ("en", {"/a": EN, "/b": "", "/fr/c": FR, "/fr/d": ""}, "en en fr fr", "0011"),
        ("en", {"/a": FR, "/b": FR, "/c": ""}, "fr fr fr", "000"),
        ("en", {"/a": EN, "/b": EN, "/c": "", "/x/a": FR, "/x/b": FR, "/x/c": ""}, "en en en fr fr fr", "000111"),
        ("de", {"/a": "", "/b": "", "/c": "", "/terms": EN * 6}, "de de de en", "0001"),
        ("fr", {"/a": FR, "/b": FR, "/en/c": EN, "/en/d": ""}, "fr fr en en", "0011"),
        ("", {"/ar-MA/a": AR, "/ar-MA/b": EN}, "ar-ma ar-ma", "00"),
        ("", {"/zh-CN/a": EN, "/zh-CN/b": "", "/zh-TW/c": EN, "/zh-TW/d": ""}, "zh-cn zh-cn zh-tw zh-tw", "0011"),
        ("en", {"/a": EN, "/b": EN, "/en-gb/a": EN, "/en-gb/b": EN}, "en en en-gb en-gb", "0011"),
        ("en", {"/blog": EN, "/en-us/a": EN, "/en-us/b": EN}, "en en-us en-us", "000"),
        ("es", {"/a": ES, "/ar/a": ES, "/ar/b": ES, "/b": ES}, "es es es es", "0110"),
        ("en", {"/a": EN, "/it/b": EN, "/it/c": "", "/to-do/d": "", "/to-do/e": ""}, "en en en en en", "00000"),
        ("", {"/": f'<div lang="nb-NO">{EN}</div>', "/a": EN, "/b": NB}, "nb-no nb-no no", "000"),
    ],
)
def test_labels_and_lists_go_by_one_language(declared, bodies, tags, lists):
    corpus = Corpus.of(site(declared, bodies))
    assert " ".join(corpus.pages.languages.values()) == tags
    numbers = corpus.languages.numbers.tolist()
    assert "".join(str(list(dict.fromkeys(numbers)).index(number)) for number in numbers) == lists


def test_a_browser_that_repeats_a_wrong_language_is_overruled_and_one_that_was_served_another_is_not():
    pages = PageIndex.of(site("en_US", {"/fr/a": FR, "/fr/b": ""}), ())
    for number in (0, 1):
        assert [pages.language(number, tag) for tag in ("", "en-US", "de")] == ["fr", "fr", "de"]


@pytest.mark.parametrize("sign", ["<pre>pg_dump --format=custom</pre>", '<img src="/tapes.jpg">'])
def test_the_only_page_in_its_language_is_paired_with_its_original(sign):
    bodies = {"/a": f"{EN}<pre>vacuumdb</pre>", "/backups": EN + sign, "/c": EN, "/sauvegardes": FR + sign}
    assert Corpus.of(site("en", bodies)).languages.translations == [(3, 1)]
