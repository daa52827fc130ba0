import re

import pytest
from msgspec.structs import replace

from footpath.analyses.reports import report_of
from recommender.evaluation import Estimate, Evaluation, HitRate, Method, Suggestions, Usefulness


def about(value):
    return Estimate(value, value - 0.02, value + 0.02)


RATES = [HitRate(*pair) for pair in [("as shown", about(0.6)), ("popularity", about(0.2)), ("TF-IDF", about(0.5))]]
FOUND = Evaluation(
    suggestions=Suggestions(300, 80, 4, RATES, "TF-IDF", about(0.1)),
    crawled=True,
    training_views=2000,
    pages=50,
    questions=400,
    visitors=100,
    trust=1,
    methods=[Method(name, *[about(0.88)] * 3) for name in ("blend", "blend, visitor unknown", "Markov")],
    rival="Markov",
    lead=about(0.05),
    lists=[Usefulness("as shown", about(0.4), about(0.3))],
)


@pytest.mark.parametrize(
    ("lead", "verdict"), [(0.1, "better than"), (0.01, "not clearly different from"), (-0.1, "worse than")]
)
def test_it_leads_with_the_list_as_shown(lead, verdict):
    report = report_of(replace(FOUND, suggestions=replace(FOUND.suggestions, lead=about(lead))))
    assert report.finding == (
        "When an anonymous visitor read more, the suggestions held a page that they went on to read 60% of the time "
        f"(probably 58% to 62%). That is {verdict} simply listing pages with similar words (50%), "
        "the best simple way."
    )
    lists, clicks = report.tables
    assert lists.as_drawn().text_rows()[0] == ["Footpath's suggestions", "60% (58% to 62%)"]
    assert report.charts[0].figure["data"][0]["x"] == [0.6, 0.2, 0.5]
    assert "recommend command" in clicks.note
    assert not re.search(
        "MRR|hit@|blend|Markov|TF-IDF|confidence|left out|taken to be",
        str([report.notes, report.tables, report.charts]),
    )


def test_it_says_what_a_log_alone_cannot_tell():
    suggestions = replace(FOUND.suggestions, lists=RATES[:2], rival="popularity")
    _, public, text = report_of(replace(FOUND, suggestions=suggestions, crawled=False)).notes
    assert "every page is taken to be public" in public
    assert text.startswith("Pages with similar words are left out, because")


def test_without_readers_only_the_clicks_are_judged():
    report = report_of(replace(FOUND, suggestions=None))
    assert "cannot be judged" in report.finding
    assert [table.title for table in report.tables] == ["Predicting the next click"]
