"""Estimates what a server's log lacks: viewing time, and Back steps that the browser's cache answered.

After Shahabi, Zarkesh, Adibi and Shah (1997): time is the gap to the next request, and a referrer that is not the
previous page shows that the visitor went back.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from recommender.store.views.columns import following_ids
from recommender.trails import changes, cut_visits
from recommender.view import SECOND_US, VISIT_PAUSE_SECONDS

MAX_VIEWING_MS = 10 * 60 * 1000
MAX_BACK_STEPS = 10
ESTIMATED_FROM = ("view", "visitor", "time", "url", "source", "visit", "cached")
_NO_ROW = -1
_OF_THE_ADDRESS = "url", "campaign", "utm_source", "utm_medium", "search"


def with_estimates(requests: pl.DataFrame) -> pl.DataFrame:
    """Return the views of these requests, by visitor and time. Requests with equal times keep their order."""
    gap = pl.col("time").diff()
    # A table's own visit may hold a pause, which is no viewing time.
    viewed = ~changes("cut") & (gap <= VISIT_PAUSE_SECONDS * SECOND_US)
    views = cut_visits(requests, into="cut").with_columns(
        active_ms=pl.when(viewed).then((gap // 1000).clip(0, MAX_VIEWING_MS)).shift(-1).cast(pl.UInt32), back=False
    )
    visits = views.drop_in_place("cut")
    if views["source"].null_count() == views.height:
        return views
    pages = pl.Enum(views["url"].unique())
    numbered = pl.col("url", "source").cast(pages, strict=False).to_physical().cast(pl.UInt32).fill_null(2**32 - 1)
    steps, fetched_again = _back_steps(views.select(numbered, visit=visits))
    views = views.with_columns(back=pl.int_range(pl.len()).is_in(fetched_again))
    if steps.is_empty():
        return views
    restored = views[steps["before"]].with_columns(
        view=following_ids(views["view"].gather(steps["before"]), steps["step"]),
        **{name: views[name].gather(steps["page_of"]) for name in _OF_THE_ADDRESS if name in views.columns},
        # The log cannot say when. Just before the next request leaves the gap to the page that was really read.
        time=pl.max_horizontal(pl.col("time") - 1000 * steps["left"], views["time"].gather(steps["before"] - 1)),
        source=pl.lit(None, pl.String),
        active_ms=pl.lit(None, pl.UInt32),
        cached=True,
        back=True,
    )
    places = np.concatenate([steps["before"].to_numpy(), np.arange(views.height)])
    return pl.concat([restored, views])[np.argsort(places, kind="stable")]


def _back_steps(trails: pl.DataFrame) -> tuple[pl.DataFrame, list[int]]:
    """The steps to restore, and the rows that are themselves a Back step, which the browser fetched again.

    A step shows the page of the row `page_of`. It comes before the row `before`, with `left` steps to go.
    """
    visit, page, source = (trails[name].to_numpy().astype(np.int64) for name in ("visit", "url", "source"))
    came_from = _latest_earlier(visit << 32 | page, visit << 32 | source)
    rows = np.flatnonzero(came_from != _NO_ROW)
    # A reload repeats its referrer, and is no step.
    rows = rows[(came_from[rows] != rows - 1) & (page[rows] != page[rows - 1])]

    # Walk up from the previous page, by the way that the visitor came, until the referrer is met.
    at, walks = rows - 1, np.empty((len(rows), MAX_BACK_STEPS), np.int64)
    for step in range(MAX_BACK_STEPS):
        walks[:, step] = at = np.where(at == _NO_ROW, _NO_ROW, came_from[at])
    met = (walks != _NO_ROW) & (page[walks] == page[came_from[rows], None])
    length = met.argmax(axis=1) + 1
    # A referrer that is not on that way was in another tab, or ahead. Only the return to it is certain.
    astray = ~met.any(axis=1)
    walks[astray, 0] = came_from[rows[astray]]
    # A Back step that misses the cache is sent with the referrer of the first time.
    again = (length > 1) & (page[walks[np.arange(len(rows)), length - 2]] == page[rows])
    length[again] -= 2

    walk, step_number = np.nonzero(np.arange(MAX_BACK_STEPS) < length[:, None])
    steps = {
        "before": rows[walk],
        "page_of": walks[walk, step_number],
        "step": step_number,
        "left": length[walk] - step_number,
    }
    return pl.DataFrame(steps), rows[again].tolist()


def _latest_earlier(held: NDArray[np.int64], sought: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each row, the latest earlier row that holds what it seeks."""
    # In this order a row's search comes right after the earlier rows with that value, and before the row itself.
    keys = np.column_stack([sought, held]).ravel()
    order = np.argsort(keys, kind="stable")
    holder = order[np.maximum.accumulate(np.where(order % 2 == 1, np.arange(len(order)), 0))]
    found = np.empty_like(order)
    found[order] = np.where((holder % 2 == 1) & (keys[holder] == keys[order]), holder // 2, _NO_ROW)
    return found[::2]
