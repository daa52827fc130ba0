import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.catalog import words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Use pg_dump, a TOOL (v15).", "use pg_dump tool v15"),
        ("Große Straße", "grosse strasse"),
        ("हिन्दी भाषा।", "हिन्दी भाषा"),
        ("Ｐython入門書。猫", "python 入門 門書 猫"),
        ("ขนมปัง", "ขน นม มป ปั ัง"),
    ],
)
def test_words(text, expected):
    assert words.words(text) == expected.split()


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        ("خُبْزُ الْخَمِيرَةِ أَحْمَد", "خبز الخميرة احمد"),
        ("العـــربية", "العربية"),
        ("שָׁלוֹם", "שלום"),
        ("Netz\u00adteil Netz\u200bteil Auf\u200clage", "Netzteil Netzteil Auflage"),
        ("доро\u0301га все\u0300", "дорога все"),
    ],
)
def test_optional_marks_do_not_change_a_word(marked, plain):
    assert words.words(marked) == words.words(plain)


def test_marks_that_spell_a_word_do():
    assert len(set(words.words("काम कम мой мои côte cote"))) == 6


@given(st.lists(st.sampled_from(["café", "rye", "入門", "42"]), max_size=300))
def test_a_bag_ignores_order_case_and_the_form_of_accents(some):
    bag = words.bag(" ".join(some))
    assert bag == words.bag(unicodedata.normalize("NFD", " ".join(reversed(some)).upper()))
    assert sorted(words.unpacked([bag])[2]) == sorted(min(some.count(word), 255) for word in set(some))
