"""The visits that ended in one period of a site's log, as compact columns of numbers. `legend` has their meaning."""

import io
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from footpath.dashboard.data.legend import SEPARATOR, TRAITS, Numberer
from footpath.dashboard.data.packed import Packed
from recommender.analysis.faults.evidence import is_first
from recommender.arrays import Ints
from recommender.models import interest
from recommender.models.interest import MAX_ACTIVE_MS, MAX_SCROLLS
from recommender.store.views.columns import SCHEMA
from recommender.store.views.table import LATEST
from recommender.trails import HALF_CROWD, changes, cut_visits, page_before
from recommender.view import VISIT_PAUSE_SECONDS

SECOND = 1_000_000
COLUMNS = [name for name in SCHEMA.names() if name != "stored"]
# A view's id in 32 bits, which narrows the search for it down to a visit or two.
TAG = (pl.col("view").hash() % 2**32).cast(pl.UInt32)
_PAUSE = VISIT_PAUSE_SECONDS * SECOND
# These bound what one period hands on to the next. A longer visit, or a longer pause in one that a table named, is cut.
_LONGEST_VISIT, _LONGEST_GIVEN_PAUSE = 24 * 3600 * SECOND, 6 * 3600 * SECOND
_SIGNALS = {"active_ms": MAX_ACTIVE_MS, "scrolls": MAX_SCROLLS}


@dataclass(frozen=True, eq=False)
class Period:
    """Each visit lies whole in one period. Visits are numbered from 0 in each, by visitor and time.

    `views` are the successful ones, by visit and time: `visit`, `second` (since 1970), `page`, `previous` and `step`
    (as in `Trails`), `link` (an action), `suggested` and `shown` (sections), `arm`, `tag`, `back`, `cached`, `crowd`,
    `active_ms`, `depth`, `interest` (in tenths) and `new` (the visit's first of its page).

    `visits` have `person`, `traits`, `entry` and `exit` (pages), `began` (a second), `last` (a time), `views`, `steps`,
    `active_ms`, `length_ms`, and flags. An error page that is near no visit has a row of its own, with no views.

    `actions` have the `row` of a view and an `action`. `failures` are the views with a status of 400 or more.
    """

    start: int
    end: int
    views: Packed
    visits: Packed
    actions: Packed
    failures: Packed
    oldest: int  # the times of the first and the last view, failed ones too
    newest: int
    usual: Packed  # for each `page` and signal of interest, its weighted sum and its weight
    unfinished: bytes  # the views of the visits that may go on after `end`
    moments: dict[Hashable, Ints] = field(default_factory=dict)  # at which goals were reached: see `reaching`

    def per_view(self, of_visits: NDArray[Any]) -> NDArray[Any]:
        """Give each view the value of its visit."""
        return of_visits.repeat(self.visits.array("views"))


def make_period(
    start: int, end: int, rows: pl.DataFrame, earlier: list[Period], numberer: Numberer, interest_margin: float
) -> Period:
    """Make a period from its views, which have COLUMNS, and from what the period before it left unfinished."""
    if earlier and earlier[-1].unfinished:
        rows = pl.concat([pl.read_ipc(earlier[-1].unfinished), rows])
    good, failed, later = _cut(rows, end)
    views = _views(rows, good, numberer)
    tenths, usual = _interest(views, earlier, interest_margin)
    visits, lone = _visits(views), failed["visit"].is_null()
    strays = failed.filter(lone).select("row", "visitor", began=pl.col("time") // SECOND, last="time", views=0, steps=0)
    failed = failed.with_columns(pl.col("visit").fill_null(visits.height - 1 + lone.cum_sum().cast(pl.Int32)))
    visits = pl.concat([visits, strays], how="diagonal_relaxed").with_columns(pl.col(pl.Boolean).fill_null(False))
    visits = visits.drop("row", "visitor").with_columns(
        person=numberer.people.of_values(visits["visitor"]),
        traits=numberer.traits.of_rows(rows.select(TRAITS)[visits["row"]]),
    )
    times = pl.concat([good["time"], failed["time"]])
    return Period(
        start,
        end,
        Packed(views.drop("row", "visitor", "time", *_ONLY_FOR_BUILDING).with_columns(interest=tenths)),
        Packed(visits),
        Packed(_actions(rows, good["row"], numberer)),
        Packed(_failures(rows, failed, numberer)),
        int(times.to_numpy().min(initial=LATEST)),
        int(times.to_numpy().max(initial=-LATEST)),
        Packed(usual),
        _serialized(rows[later.sort()]),
    )


_ONLY_FOR_BUILDING = ("source", "scrolls", "copies", "remembered", "told")


def _cut(rows: pl.DataFrame, end: int) -> tuple[pl.DataFrame, pl.DataFrame, pl.Series]:
    """Return the good and the failed views of the visits that are over, with `row` and `visit`, and the other rows."""
    slim = rows.select("visitor", "time", "visit", "status").with_row_index("row")
    good = cut_visits(slim.filter(pl.col("status") < 400), into="cut")
    pause = pl.when(pl.col("visit").is_null()).then(_PAUSE).otherwise(_LONGEST_GIVEN_PAUSE)
    first = pl.when(changes("cut")).then("time").forward_fill()
    last = pl.when(pl.col("cut").ne_missing(pl.col("cut").shift(-1))).then("time").backward_fill()
    good = good.with_columns(goes_on=(last >= end - pause) & (first >= end - _LONGEST_VISIT))
    good = good.select("row", "visitor", "time", "goes_on", visit=(changes("cut") & ~pl.col("goes_on")).cum_sum())
    good = good.with_columns(pl.col("visit").cast(pl.Int32) - 1)
    failed = slim.filter(pl.col("status") >= 400).select("row", "visitor", "time").sort("time")
    near = good.filter(pl.col("visitor").is_in(failed["visitor"].implode())).drop("row").sort("time")
    failed = failed.join_asof(
        near, on="time", by="visitor", strategy="nearest", tolerance=_PAUSE, check_sortedness=False
    ).with_columns(pl.col("goes_on").fill_null(pl.col("time") >= end - _PAUSE))
    later = pl.concat([part.filter("goes_on")["row"] for part in (good, failed)])
    return good.filter(~pl.col("goes_on")).drop("goes_on"), failed.filter(~pl.col("goes_on")).drop("goes_on"), later


def _views(rows: pl.DataFrame, good: pl.DataFrame, numberer: Numberer) -> pl.DataFrame:
    numbered = rows.select(
        *("back", "cached", "remembered", "crowd", "active_ms", "depth", "scrolls", "copies"),
        second=pl.col("time") // SECOND,
        tag=TAG,
        told=pl.col("events").is_not_null() | pl.col("targets").is_not_null(),
        page=numberer.pages(rows["url"]),
        source=numberer.pages(rows["source"]),
        link=numberer.actions_of("clicks", rows["link"]),
        suggested=numberer.sections.of_values(rows["suggested"]),
        shown=_shown(rows["shown"], numberer),
        arm=pl.when(pl.col("holdout").is_not_null()).then(numberer.arms.of_rows(rows)),
    )
    views = good.hstack(numbered[good["row"]]).with_columns(step=changes("visit") | changes("page"))
    return views.with_columns(previous=page_before("page", pl.col("source")), new=is_first("visit", "page"))


def _shown(sections: pl.Series, numberer: Numberer) -> pl.Series:
    return numberer.sections.of_values(sections.list.join(SEPARATOR).replace("", None))


def _visits(views: pl.DataFrame) -> pl.DataFrame:
    active, tracked = pl.col("active_ms").clip(0, MAX_ACTIVE_MS), pl.col("scrolls").is_not_null()
    visits = (
        views.with_columns(active, tracked=tracked, estimated=~tracked & active.is_not_null())
        .with_columns(anonymous=pl.col("tracked") & ~pl.col("remembered"))
        .group_by("visit", maintain_order=True)
        .agg(
            pl.first("row", "visitor"),
            pl.col("tracked", "estimated", "anonymous", "remembered", "told").any(),
            pl.sum("active_ms"),
            measured=pl.count("active_ms"),
            entry=pl.first("page"),
            exit=pl.last("page"),
            first=pl.first("time"),
            last=pl.last("time"),
            last_ms=pl.last("active_ms"),
            views=pl.len(),
            steps=pl.sum("step"),
        )
    )
    # One view with no time of its own says nothing of how long the visit was.
    length = (pl.col("last") - pl.col("first")) // 1000 + pl.col("last_ms").fill_null(0)
    return visits.with_columns(
        began=pl.col("first") // SECOND,
        active_ms=pl.when(pl.col("measured") > 0).then("active_ms"),
        length_ms=pl.when((pl.col("views") > 1) | (pl.col("measured") > 0)).then(length),
    ).drop("visit", "measured", "first", "last_ms")


def _actions(rows: pl.DataFrame, order: pl.Series, numberer: Numberer) -> pl.DataFrame:
    place = np.full(rows.height, -1, np.int32)
    place[order.to_numpy()] = np.arange(len(order))
    found = []
    for kind in ("clicks", "targets", "events", "search"):
        done = rows.select(name=kind, row=pl.Series(place))
        if kind != "search":
            done = done.explode("name", empty_as_null=False, keep_nulls=False)
        done = done.filter(pl.col("row") >= 0, pl.col("name") != "")
        found.append(done.select(pl.col("row").cast(pl.UInt32), action=numberer.actions_of(kind, done["name"])))
    return pl.concat(found).sort("row", maintain_order=True)


def _failures(rows: pl.DataFrame, failed: pl.DataFrame, numberer: Numberer) -> pl.DataFrame:
    views = rows[failed["row"]]
    return views.select(
        "time",
        "status",
        "back",
        visit=failed["visit"],
        page=numberer.pages(views["url"]),
        source=numberer.pages(views["source"]),
        link=numberer.actions_of("clicks", views["link"]),
        traits=numberer.traits.of_rows(views),
        shown=_shown(views["shown"], numberer),
    )


def _interest(views: pl.DataFrame, earlier: list[Period], margin: float) -> tuple[pl.Series, pl.DataFrame]:
    """Return each view's interest in tenths, and the sums by which later periods know what is usual on each page."""
    rows = views.select(
        pl.col(*_SIGNALS, "copies").cast(pl.Float64),
        "page",
        person=pl.col("visitor").rle_id().cast(pl.Int64),
        weight=HALF_CROWD / (HALF_CROWD + pl.col("crowd").cast(pl.Float64)),
    )
    own = rows.group_by("person", "page").agg(
        pl.mean("weight"), *(pl.col(name).clip(0, most).mean() for name, most in _SIGNALS.items())
    )
    sums = {name: pl.col(name) * pl.col("weight") for name in _SIGNALS}
    sums |= {f"{name}_weight": pl.when(pl.col(name).is_not_null()).then("weight") for name in _SIGNALS}
    usual = own.select("page", **sums).group_by("page").sum().cast(dict.fromkeys(sums, pl.Float32))
    usual = usual.filter(pl.sum_horizontal(pl.exclude("page")) > 0)
    # All the earlier visitors of a page stand in as one, with their joint weight.
    before = pl.concat([usual.clear(), *(period.usual.select(*usual.columns) for period in earlier)])
    before = before.filter(pl.col("page").is_in(views["page"].unique().implode())).group_by("page").sum()
    others = [
        before.select("page", pl.col(name) / pl.col(f"{name}_weight"), weight=f"{name}_weight") for name in _SIGNALS
    ]
    rows = pl.concat([rows, *(other.filter(pl.col("weight") > 0) for other in others)], how="diagonal_relaxed")
    rows = rows.with_columns(pl.col("person").fill_null(pl.int_range(pl.len())))
    person, page, active_ms, scrolls, copies, weight = (
        rows[name].to_numpy() for name in ("person", "page", *_SIGNALS, "copies", "weight")
    )
    found = interest.of_views(person, page, active_ms, scrolls, copies, margin, weight)[: views.height]
    return pl.Series(np.round(10 * found), nan_to_null=True).cast(pl.UInt8), usual


def _serialized(rows: pl.DataFrame) -> bytes:
    if rows.is_empty():
        return b""
    packed = io.BytesIO()
    # The old layout writes just these rows' text, so equal rows give equal bytes.
    rows.write_ipc(packed, compression="zstd", compat_level=pl.CompatLevel.oldest())
    return packed.getvalue()
