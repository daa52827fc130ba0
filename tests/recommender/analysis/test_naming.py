import pytest

from recommender.analysis.naming import Naming, visitors_with

SITE = Naming(True, {"/study/": "Study"})


@pytest.mark.parametrize(
    ("conditions", "words"),
    [
        ({"device": "desktop", "entry": "/"}, "Desktop visitors who start on the home page"),
        ({"entry": "/study/*"}, "Visitors who start somewhere in “Study”"),
        ({"entry": "/caf%C3%A9"}, "Visitors who start on /café"),
        ({"hour": "18-24", "weekday": "Friday"}, "Visitors who come on Fridays between 18:00 and 24:00"),
        ({"referrer": "search", "pattern": "path"}, "Visitors who come from a search engine and go straight on"),
        ({"device": "unknown"}, "Visitors with an unknown device"),
    ],
)
def test_features_become_words(conditions, words):
    assert visitors_with(conditions, SITE) == words
