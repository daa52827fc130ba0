import pytest

from footpath.dashboard.render.drawing import TEMPLATES
from recommender.analysis.tables import Button


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"funnel": "Apply"}, "the funnel “Apply”"),
        ({"kind": "ban", "pattern": "/a"}, "the ban “/a”"),
        ({"kind": "only", "pattern": "/a", "on": "/b"}, "the limit to “/a” on “/b”"),
        ({"kind": "max_age_days", "pattern": "1", "on": "/b"}, "the limit to 1 day on “/b”"),
    ],
)
def test_a_removal_is_named(values, named):
    assert TEMPLATES.filters["removed"](Button("Remove", "remove", values)) == named
