from recommender.backtest.questions import split
from tests.rigs.history import table, view


def asked(*last_visit):
    """Split four older visits and this one, whose views are pages or pairs of a page and its fields."""
    views = [view(visitor, url, visitor * 10 + step) for visitor in range(4) for step, url in enumerate(["/x", "/y"])]
    for step, entry in enumerate(last_visit):
        url, fields = (entry, {}) if isinstance(entry, str) else entry
        views.append(view(9, url, 100 + step, **fields))
    older, questions = split(table(views), {})
    assert set(older["visitor"]) == {0, 1, 2, 3}
    return {question.answer: question for question in questions}


def test_each_step_to_a_new_page_is_a_question():
    questions = asked(*"/a /a /b /a /c /d /e /f /g".split())
    assert sorted(questions) == ["/b", "/c", "/d", "/e", "/f", "/g"]
    assert questions["/b"] == (9, ["/a"], "/b", {"/c", "/d", "/e", "/f"}, {"/b", "/c", "/d", "/e", "/f"})
    assert questions["/c"].trail == ["/a", "/b", "/a"]
    assert questions["/g"][3:] == (set(), {"/g"})


def test_a_glance_is_no_reading_and_a_suggestion_that_was_taken_proves_nothing():
    glance, stay = {"active_ms": 900}, {"active_ms": 20_000}
    steps = (
        ("/glanced", glance),
        ("/again", glance),
        ("/suggested", {"suggested": "next"}),
        "/untimed",
        ("/again", stay),
    )
    question = asked("/", *steps)["/glanced"]
    assert question.read == {"/again", "/untimed"}
    assert question.later == {"/again", "/suggested", "/untimed"}
