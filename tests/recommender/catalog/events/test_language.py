import pytest

from recommender.catalog.events.language import language_of


@pytest.mark.parametrize(
    ("declared", "site", "locale"),
    [
        ("EN-gb", "", "en-GB"),
        ("en-UK", "", "en-GB"),
        ("eng-GB", "", "en-GB"),
        ("en-Latn-GB", "", "en-GB"),
        ("de-DE-1996", "", "de-DE"),
        ("de-XX", "", "de"),
        ("zh-TW", "", "zh-Hant-TW"),
        ("iw", "", "he-IL"),
        ("", "en_US.UTF-8", "en-US"),
        ("en", "en-GB", "en-GB"),
        ("en-US", "en-GB", "en-US"),
        ("fr", "en-GB", "fr"),
        ("und", "", ""),
        ("{{ lang }}", "de", "de"),
    ],
)
def test_a_tag_names_the_nearest_locale(declared, site, locale):
    assert language_of(declared, site).tag == locale


def test_names_are_known_in_the_pages_language_in_english_and_in_full_in_widespread_ones():
    language = language_of("lt", "")
    assert [language.month(word) for word in ("Kovo", "Mar.", "März", "tea")] == [3, 3, 3, None]
    assert [language.weekday(word) for word in ("antradienis", "Tue", "mardi", "tea")] == [1, 1, 1, None]
