"""The snapshot of three million views, with and without a third of them on pages that are opened once."""

import polars as pl

from benchmarks import simulated
from recommender.learner.fitting import MAX_VIEWS, fit
from recommender.settings import Settings
from recommender.store.views.columns import completed

VIEWS, PAGES = 3_000_000, 10_000


def megabytes(views, training=None):
    table = completed(views.with_columns(time=pl.col("time") * 10**6, stored=0))
    snapshot = fit(table.tail(MAX_VIEWS), {}, Settings(), training)
    return len(snapshot.to_bytes()) / 1e6, snapshot.ranker.training


def main():
    views, row = simulated.views(VIEWS, PAGES), pl.int_range(pl.len())
    without, training = megabytes(views.filter(row % 3 != 0))
    orders = views.with_columns(url=pl.when(row % 3 == 0).then(pl.format("/orders/{}", row)).otherwise("url"))
    with_them, _ = megabytes(orders, training)
    print(f"{with_them:.1f} MB with them, and {without:.1f} MB without: {with_them / without:.2f} times as much")


if __name__ == "__main__":
    main()
