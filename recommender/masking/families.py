"""Deciding from a log which families of pages, such as `/item/<number>`, are public.

Strangers open the same products, whereas an order has one visitor, and a shared link a few who open little else.
"""

import numpy as np
import polars as pl

MANY_VISITORS = 10  # of one import, who make a page open
_SEVERAL_VISITORS = 3  # enough for a number, which unlike a token lets nobody in
FEWEST_PAGES = 3
_MIN_SHARE_OF_PAGES = 0.1
_NEARLY_ALL = 0.8  # of numbered pages. Far fewer orders are opened on a second device.
_STAFF_FACTOR = 5  # a visitor who opens so many times the usual number of pages may work there


def is_public(opens: pl.DataFrame, *, is_numeric: bool) -> bool:
    """Judge one family by its distinct rows of `id`, `visitor` and `place`, the visitor's address on one day.

    It is public if half of the opens are of pages that strangers share, and those pages are not a rare few.
    """
    opens = opens.unique(["id", "visitor"])
    if opens["id"].n_unique() == opens.height:
        return False
    opens = opens.with_columns(pages=pl.len().over("visitor"))
    usual = opens.unique("visitor")["pages"].median()
    opens = opens.filter(pl.col("pages") <= _STAFF_FACTOR * pl.lit(usual))
    opens = opens.with_columns(strangers=_strangers().over("id"))
    if is_numeric and opens.unique("id").select((pl.col("strangers") > 1).mean() >= _NEARLY_ALL).item():
        return True
    opens = opens.with_columns(shared=pl.col("strangers") >= (_SEVERAL_VISITORS if is_numeric else MANY_VISITORS))
    return _are_most(opens, pl.col("shared")) or _are_most(opens, pl.col("shared") | _browsed_by_many(opens))


def _strangers() -> pl.Expr:
    """Count visitors, with those at one address as one."""
    return pl.min_horizontal(pl.col("visitor").n_unique(), pl.col("place").n_unique())


def _are_most(opens: pl.DataFrame, shared: pl.Expr) -> bool:
    ids = opens.filter(shared)["id"]
    least = max(FEWEST_PAGES, _MIN_SHARE_OF_PAGES * opens["id"].n_unique())
    return len(ids) * 2 >= opens.height and ids.n_unique() >= least


def _browsed_by_many(opens: pl.DataFrame) -> pl.Expr:
    """Select the pages that many visitors connect by each opening several: a component of the graph of opens."""
    from scipy.sparse import coo_array, csgraph  # slow to import, and few logs need it

    edges = opens.filter(pl.col("pages") > 1)
    if edges.is_empty():
        return pl.lit(False)
    pages, visitors = (edges[name].rank("dense").to_numpy() for name in ("id", "visitor"))
    visitors = visitors + pages.max()
    graph = coo_array((np.ones(len(pages), bool), (pages, visitors)), shape=(visitors.max() + 1,) * 2)
    edges = edges.with_columns(component=csgraph.connected_components(graph, directed=False)[1][pages])
    return pl.col("id").is_in(edges.filter(_strangers().over("component") >= MANY_VISITORS)["id"].implode())
