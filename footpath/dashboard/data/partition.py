"""Builds the dashboard's tables for one stretch of the view log. Each is Parquet in memory, about 30 bytes a view.

A partition is built again only when its checksum of the log changes, so a new view or an erasure costs one partition.
On ten million views, DuckDB and plain Polars tables each took about twice the memory, and DuckDB was no faster.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from recommender.analysis.channels import with_channels
from recommender.learner.outcomes import outcomes
from recommender.models import interest
from recommender.models.interest import MAX_ACTIVE_MS, MAX_SCROLLS
from recommender.store.views.columns import SCHEMA
from recommender.store.views.table import LATEST, to_parquet
from recommender.trails import WEIGHT_IN_CROWD, changes, cut_visits, page_before
from recommender.view import DAY_US, SECOND_US, VISIT_PAUSE_SECONDS

COLUMNS = [name for name in SCHEMA.names() if name != "stored"]
# What a visit takes from its first view.
TRAITS = ("referrer", "campaign", "utm_source", "utm_medium", "device", "browser", "os", "language", "country")
# A view's id in 32 bits, which narrows the search for it down to a visit or two.
TAG = (pl.col("view").hash() % 2**32).cast(pl.UInt32)
ACTIVE_MS = pl.col("active_ms").clip(0, MAX_ACTIVE_MS)  # one tab that was left playing should not move a mean
SEPARATOR = " "  # between the sections that one view showed
_PAUSE = VISIT_PAUSE_SECONDS * SECOND_US
# These bound what one partition hands on to the next. A longer visit, or a longer pause in an imported one, is cut.
_LONGEST_VISIT, _LONGEST_GIVEN_PAUSE = DAY_US, DAY_US // 4
_PAGES = pl.selectors.by_name("page", "previous", "next", "entry", "exit", "on", require_all=False).as_expr()
_SIGNALS = {"active_ms": MAX_ACTIVE_MS, "scrolls": MAX_SCROLLS}


class Tables[T](NamedTuple):
    """Every row has the id of its `visit`, and a `visitor`. Times are in microseconds, and pages are never aliases."""

    # The successful views, by visit and time: `time`, `began` (the visit), `row` (from 0 in the visit), `page`, `step`
    # and `previous` (as in `Trails`), `steps` (so far), `next` (the next step's page), `is_exit`, `tag`, `interest`
    # (in tenths), `shown` (joined by SEPARATOR), `impressions_known`, and _OF_VIEWS as in `View`.
    views: T
    # `began`, `last`, `entry`, `exit`, `views`, `steps`, `active_ms`, `length_ms`, TRAITS, `source`, `channel`, and
    # flags. An error page that is near no visit has a row of its own, with no views.
    visits: T
    # `kind` (the field of `View`: clicks, targets, events or search) and `name`, with _OF_ACTIONS from their view.
    # An event's `revenue` is the sum of its values in that view, if it has any.
    actions: T
    failures: T  # the views with a status of 400 or more: _OF_FAILURES
    impressions: T  # `time`, the page that it was `on`, `page`, `section`, `reason`, `taken` and `read`. No `visitor`.


_OF_VIEWS = ("link", "suggested", "back", "cached", "crowd", "active_ms", "depth", "holdout", "held_out")
_OF_ACTIONS = ("visit", "visitor", "time", "row", "steps", "page", "holdout")
_OF_FAILURES = ("visit", "visitor", "time", "status", "back", "page", "source", "referrer", "shown")


@dataclass(frozen=True, eq=False)
class Partition:
    """The visits that ended between two times. Each visit lies whole in one partition."""

    start: int
    end: int
    files: Tables[bytes]  # see `scan`
    size: int  # in views
    next_visit: int  # an id above those of its visits
    oldest: int  # the times of the first and the last view, failed ones too
    newest: int
    pages: pl.Series  # all that its views name, in the order of first sight
    usual: pl.DataFrame  # for each `page` and signal of interest, its weighted sum and its weight
    unfinished: bytes  # the views of the visits that may go on after `end`


def build(
    start: int,
    end: int,
    rows: pl.DataFrame,
    earlier: Sequence[Partition],
    canonical: Callable[[pl.Series], pl.Series],
    pages_by_key: Mapping[str, str],
    first_visit: int,
    interest_margin: float,
) -> Partition:
    """Build a partition from its views, which have COLUMNS, and from what the one before it left unfinished."""
    if earlier and earlier[-1].unfinished:
        rows = pl.concat([pl.read_ipc(earlier[-1].unfinished), rows])
    good, failed, later = _cut(rows, end)
    unfinished = _serialized(rows[later.sort()])
    rows = rows.drop("view", "visit", "url").with_columns(
        tag=rows.select(TAG).to_series(),
        page=canonical(rows["url"]),
        source=canonical(rows["source"]),
        shown=pl.col("shown").list.join(SEPARATOR).replace("", None),
    )
    views, failures = (rows[part["row"]].with_columns(part["visit"] + first_visit) for part in (good, failed))
    views = _with_steps(views)
    tenths, usual = _interest(views, earlier, interest_margin)
    alone, after_good = pl.col("visit").is_null(), int(views["visit"].to_numpy().max(initial=first_visit)) + 1
    failures = failures.with_columns(pl.col("visit").fill_null(after_good + alone.cum_sum()), alone=alone)
    own = "time", "began", "row", "page", "step", "previous", "steps", "next", "is_exit", "tag", "shown"
    known = pl.col("impressions").is_not_null()
    tables = (
        views.select("visit", "visitor", *own, *_OF_VIEWS, interest=tenths, impressions_known=known),
        _visits(views, failures.filter("alone")),
        _actions(views),
        failures.select(_OF_FAILURES),
        _impressions(views, failures, pages_by_key),
    )
    times = pl.concat([good["time"], failed["time"]]).to_numpy()
    return Partition(
        start,
        end,
        Tables(*map(_stored, tables)),
        views.height,
        after_good + failures.height + 1,
        int(times.min(initial=LATEST)),
        int(times.max(initial=-LATEST)),
        pl.concat([rows["page"], rows["source"]]).drop_nulls().unique(maintain_order=True),
        usual,
        unfinished,
    )


def _cut(rows: pl.DataFrame, end: int) -> tuple[pl.DataFrame, pl.DataFrame, pl.Series]:
    """Return the good and the failed views of the visits that are over, with `row` and `visit`, and the other rows."""
    slim = rows.select("visitor", "time", "visit", "status").with_row_index("row")
    good = cut_visits(slim.filter(pl.col("status") < 400), into="cut")
    pause = pl.when(pl.col("visit").is_null()).then(_PAUSE).otherwise(_LONGEST_GIVEN_PAUSE)
    first = pl.when(changes("cut")).then("time").forward_fill()
    last = pl.when(pl.col("cut").ne_missing(pl.col("cut").shift(-1))).then("time").backward_fill()
    goes_on = (last >= end - pause) & (first >= end - _LONGEST_VISIT)
    good = good.select("row", "visitor", "time", goes_on=goes_on, visit=pl.col("cut").cast(pl.UInt32))
    failed = slim.filter(pl.col("status") >= 400).select("row", "visitor", "time").sort("time")
    near = good.filter(pl.col("visitor").is_in(failed["visitor"].implode())).drop("row").sort("time")
    failed = failed.join_asof(
        near, on="time", by="visitor", strategy="nearest", tolerance=_PAUSE, check_sortedness=False
    ).with_columns(pl.col("goes_on").fill_null(pl.col("time") >= end - _PAUSE))
    later = pl.concat([part.filter("goes_on")["row"] for part in (good, failed)])
    return good.remove("goes_on"), failed.remove("goes_on"), later


def _with_steps(views: pl.DataFrame) -> pl.DataFrame:
    def at_entry(value: pl.Expr) -> pl.Expr:
        return pl.when(changes("visit")).then(value).forward_fill()

    row, step = pl.int_range(pl.len(), dtype=pl.UInt32), pl.col("step")
    views = views.with_columns(
        step=changes("visit") | changes("page"), is_exit=changes("visit").shift(-1, fill_value=True)
    )
    next_step = pl.when(step).then(row).shift(-1).backward_fill()
    return views.with_columns(
        next=pl.when(~changes("visit")).then("page").gather(next_step),
        began=at_entry(pl.col("time")),
        row=row - at_entry(row),
        steps=step.cum_sum() - at_entry(step.cum_sum()) + 1,
        previous=page_before("page", pl.col("source")),
    )


def _visits(views: pl.DataFrame, failures: pl.DataFrame) -> pl.DataFrame:
    tracked, measured = pl.col("scrolls").is_not_null(), pl.col("active_ms").count() > 0
    length = (pl.last("time") - pl.first("time")) // 1000 + ACTIVE_MS.last().fill_null(0)
    visits = views.group_by("visit", maintain_order=True).agg(
        pl.first("visitor", "began", *TRAITS),
        pl.any("remembered"),
        tracked=tracked.any(),
        estimated=(~tracked & ACTIVE_MS.is_not_null()).any(),
        anonymous=(tracked & ~pl.col("remembered")).any(),
        actions_known=(pl.col("events").is_not_null() | pl.col("targets").is_not_null()).any(),
        entry=pl.first("page"),
        exit=pl.last("page"),
        last=pl.last("time"),
        views=pl.len(),
        steps=pl.last("steps"),
        active_ms=pl.when(measured).then(ACTIVE_MS.sum()),
        # One view with no time of its own says nothing of how long the visit was.
        length_ms=pl.when((pl.len() > 1) | measured).then(length),
    )
    alone = failures.select("visit", "visitor", *TRAITS, began="time", last="time", views=pl.lit(0, pl.UInt32))
    return with_channels(pl.concat([visits, alone], how="diagonal"))


def _actions(views: pl.DataFrame) -> pl.DataFrame:
    names = {"clicks": pl.col("clicks"), "targets": pl.col("targets"), "events": pl.col("events")}
    names["search"] = pl.concat_list("search")
    done = (views.select(*_OF_ACTIONS, kind=pl.lit(kind), name=name) for kind, name in names.items())
    actions = pl.concat(one.explode("name", empty_as_null=False, keep_nulls=False) for one in done)
    values = views.select("visit", "row", "values").explode("values", empty_as_null=False, keep_nulls=False)
    sums = values.unnest("values").group_by("visit", "row", "name").agg(kind=pl.lit("events"), revenue=pl.sum("value"))
    return actions.filter(pl.col("name") != "").join(
        sums, ["visit", "row", "kind", "name"], "left", maintain_order="left"
    )


def _impressions(views: pl.DataFrame, failures: pl.DataFrame, pages_by_key: Mapping[str, str]) -> pl.DataFrame:
    showing = pl.concat([views, failures.select("visit", "time", "page", "impressions")], how="diagonal")
    found = outcomes(showing, pages_by_key, "time")
    return found.select("visit", "time", "page", "section", "reason", "taken", on="source", read=pl.col("read") == 1)


def _interest(views: pl.DataFrame, earlier: Sequence[Partition], margin: float) -> tuple[pl.Series, pl.DataFrame]:
    """Return each view's interest in tenths, and the sums by which later partitions know what is usual on each page."""
    rows = views.select(
        pl.col(*_SIGNALS, "copies").cast(pl.Float64),
        "page",
        person=pl.col("visitor").rle_id().cast(pl.Int64),
        weight=WEIGHT_IN_CROWD,
    )
    own = rows.group_by("person", "page").agg(
        pl.mean("weight"), *(pl.col(name).clip(0, most).mean() for name, most in _SIGNALS.items())
    )
    sums = {name: pl.col(name) * pl.col("weight") for name in _SIGNALS}
    sums |= {f"{name}_weight": pl.when(pl.col(name).is_not_null()).then("weight") for name in _SIGNALS}
    usual = own.select("page", **sums).group_by("page").sum().cast(dict.fromkeys(sums, pl.Float32))
    usual = usual.filter(pl.sum_horizontal(pl.exclude("page")) > 0)
    # All the earlier visitors of a page stand in as one, with their joint weight.
    before = pl.concat([usual.clear(), *(partition.usual for partition in earlier)])
    before = before.join(views.select("page"), "page", "semi").group_by("page").sum()
    others = [
        before.select("page", pl.col(name) / pl.col(f"{name}_weight"), weight=f"{name}_weight") for name in _SIGNALS
    ]
    rows = pl.concat([rows, *(other.filter(pl.col("weight") > 0) for other in others)], how="diagonal_relaxed")
    rows = rows.with_columns(pl.col("person").fill_null(pl.int_range(pl.len())), pl.col("page").to_physical())
    person, page, active_ms, scrolls, copies, weight = (
        rows[name].to_numpy() for name in ("person", "page", *_SIGNALS, "copies", "weight")
    )
    found = interest.of_views(person, page, active_ms, scrolls, copies, margin, weight)[: views.height]
    return pl.Series(np.round(10 * found), nan_to_null=True).cast(pl.UInt8), usual


def _stored(table: pl.DataFrame) -> bytes:
    # As codes, or each query would look up every file's pages again. `Partition.pages` keeps the codes valid.
    return to_parquet(table.cast({pl.String: pl.Categorical}).with_columns(_PAGES.to_physical()))


def scan(files: Sequence[bytes]) -> pl.LazyFrame:
    return pl.scan_parquet(list(files)).with_columns(_PAGES.cat.to(pl.Categorical))


def _serialized(rows: pl.DataFrame) -> bytes:
    if rows.is_empty():
        return b""
    # The old layout writes just these rows' text, so equal rows give equal bytes.
    return rows.write_ipc(None, compression="zstd", compat_level=pl.CompatLevel.oldest()).getvalue()
