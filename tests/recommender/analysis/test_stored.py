import numpy as np
import polars as pl

from recommender.analysis.stored import of_views
from recommender.store.views.columns import SCHEMA, completed
from recommender.trails import Trails


def test_visits_become_trails_with_links_times_and_features():
    rows = [
        (1, "/tea/", None, 1000, "www.google.co.uk", "phone"),
        (1, "/tea/", None, 2000, None, "phone"),
        (1, "/pots/a", "b-0", None, None, "phone"),
        (1, "/", "a-1", 500, None, "phone"),
        (2, "/", None, 0, None, None),
    ]
    views = pl.DataFrame(rows, ["visitor", "url", "link", "active_ms", "referrer", "device"], orient="row")
    visits = Trails.of(completed(views.with_columns(time=pl.int_range(5) + 3_600_000_000)), {})
    trails = of_views(visits)
    assert list(trails) == [["/tea/", "/pots/a", "/"], ["/"]]
    assert (trails.links.tolist(), trails.link_ids) == ([-1, 1, 0, -1], ["a-1", "b-0"])
    np.testing.assert_equal(trails.seconds, [3, np.nan, 0.5, 0])
    assert trails.features.select("device", "hour", "weekday", "entry", "referrer", "pattern").rows() == [
        ("phone", 1, "Thursday", "/tea/*", "search", "path"),
        ("unknown", 1, "Thursday", "/", "direct", "none"),
    ]
    assert of_views(visits, time_zone="America/New_York").features.select("hour", "weekday").row(0) == (20, "Wednesday")


def test_no_views_are_no_trails():
    assert len(of_views(Trails.of(pl.DataFrame(schema=SCHEMA), {}))) == 0
