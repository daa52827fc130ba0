"""The `sections` setting."""

import pytest

from recommender.learner.fitting import fit
from recommender.settings import Settings
from recommender.suggester import Suggester
from tests.recommender.sections.map.test_building import site
from tests.recommender.sections.test_base import FITTED
from tests.rigs.history import table


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "next for-you news calendar"),
        ({"slots": {"map": "#map"}}, "next for-you news map calendar"),
        ({"sections": ("map", "for-you", "next")}, "map for-you next"),
        ({"sections": ("for-you",)}, "for-you"),
        ({"sections": ("calendar",), "slots": {"next": "#more"}}, "calendar next"),
    ],
)
def test_it_chooses_the_sections_and_their_order_and_a_slot_adds_one(settings, expected):
    suggester = Suggester(FITTED, Settings(**settings))
    assert [section.id for section in suggester.sections(["/a"], 99)] == expected.split()
    assert bool(suggester.plain("/a")) == ("next" in expected)


def test_for_you_avoids_the_pages_of_next_in_either_order_but_only_if_those_are_shown():
    def lists(*sections):
        return {one.id: one.items for one in Suggester(FITTED, Settings(sections=sections)).sections(["/a"], 99)}

    assert lists("for-you", "next") == lists("next", "for-you")
    assert lists("for-you")["for-you"] != lists("next", "for-you")["for-you"]


def test_by_default_the_map_is_shown_where_it_has_a_shape_even_after_a_ban():
    snapshot = fit(table([]), site({"/tea": 3, "/cups": 3}), Settings()).without((), ["/0-0"])
    assert [section.id for section in Suggester(snapshot, Settings()).sections(["/tea"])] == ["next", "map"]
