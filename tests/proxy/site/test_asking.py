import pytest

from proxy.site.asking import text_of
from recommender.catalog.page import Page
from recommender.sections.access import PageWords


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>Caf&eacute; <b>o</b>pening</p><p>hours", "Café opening hours"),
        ("<p>sub&shy;marine<!-- -->s", "submarines"),
        ('<meta name="description" content="Tea &amp; biscuits">', "Tea & biscuits"),
        (r'<script type="application/ld+json">{"name": "Soir\u00e9e\nprivée"}</script>', "Soirée privée"),
        ("<h1>会議の<em>議事録</em></h1>", "会議の議事録"),
    ],
)
def test_a_cards_words_are_found_however_the_page_writes_them(html, text):
    found = PageWords.shown(text_of(html), Page(url="/", public=True))
    assert found.has(text)
    assert not found.has(text, "salaries")
