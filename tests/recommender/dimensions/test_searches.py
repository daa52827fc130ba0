import pytest

from recommender.dimensions.searches import search_of


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("/?s=Green+Tea", "green tea"),
        ("/search?page=2&q=caf%C3%A9#x", "café"),
        ("/search?q=jane+doe@example.com", "jane _masked_"),
        ("/search/green%20tea", "green tea"),
        ("/search?q=", ""),
        ("/shop?page=2", ""),
    ],
)
def test_the_words_are_kept_only_when_asked_for(url, words):
    assert search_of(url, keep_words=True) == words
    assert search_of(url, keep_words=False) == ("_masked_" if words else "")
