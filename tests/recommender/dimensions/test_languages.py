import pytest

from recommender.dimensions.languages import preferred_language


@pytest.mark.parametrize(
    ("accepted", "language"),
    [("en-GB,de;q=0.5", "en"), ("de;q=0.5, FR-ca ;q=0.9", "fr"), ("zh-Hant-TW", "zh"), ("*,nb_NO;q=0.1", "nb")]
    + [(nothing, None) for nothing in ("", "*", "-", "en;q=0", "<script>", "english")],
)
def test_the_first_choice_is_taken_without_its_region(accepted, language):
    assert preferred_language(accepted) == language
