import pytest

from recommender.catalog.titles import MAX_LENGTH, shorten


@pytest.mark.parametrize("form", ["{} — Python 3.11.2 documentation", "{} | Physics | Example", "Example: {}"])
def test_the_site_name_goes(form):
    names = ["json — JSON encoder", "Glossary", "How-to guides"]
    assert shorten([*map(form.format, names), "Welcome"]) == [*names, "Welcome"]


@pytest.mark.parametrize(
    "titles", [["A | B"], ["News | Example"] * 3, ["A | X", "B | X", "C", "D"], ["Red car", "Blue car"], ["", ""], []]
)
def test_what_is_not_a_shared_site_name_stays(titles):
    assert shorten(titles) == titles


def test_titles_are_one_short_line():
    assert shorten([" Two\n\tlines ", "x" * 5000]) == ["Two lines", "x" * (MAX_LENGTH - 1) + "…"]
