"""Ten million imported views: their size in Redis, and the time and memory that reading them takes."""

import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from recommender.store.redis.connection import SHARDS, Store
from recommender.store.redis.local_server import PrivateRedis
from recommender.store.views import blocks, log
from recommender.store.views.columns import derived_ids, packed
from recommender.store.views.table import LogReader
from recommender.view import View

VIEWS = 10_000_000
PAGES = pl.Series([f"/section-{number % 50}/page-{number}.html" for number in range(10_000)])
START = 1_700_000_000_000_000


def add(site, views, owner):
    """Visits of five pages over a year. The referrer is the previous page, or one time in five the one before it."""
    random, row = np.random.default_rng(owner), np.arange(views // SHARDS)
    for shard in range(SHARDS):
        visits = len(row) // 5
        visitor = pl.Series(np.repeat(random.integers(2**59, size=visits, dtype=np.uint64) * SHARDS + shard, 5))
        times = pl.Series(START + (np.repeat(random.integers(365 * 86_400, size=visits), 5) + row % 5 * 40) * 10**6)
        url = PAGES.gather(random.zipf(1.2, len(row)) % len(PAGES))
        source = url.gather(np.maximum(row - 1 - (random.random(len(row)) < 0.2), 0))
        rows = pl.DataFrame({"view": derived_ids(visitor, times), "visitor": visitor, "time": times, "url": url})
        made = packed(rows.with_columns(source=source, stored=START).sort("time"), shard, owner, "requests", owner)
        blocks.change(site, shard, lambda _, made=made: blocks.Change(add=made))


def timed(name, read):
    began = time.perf_counter()
    count = read()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    print(f"{name:28}{time.perf_counter() - began:7.2f} s {count:12,} views, peak {peak:.1f} GB")


def main():
    with tempfile.TemporaryDirectory() as folder, PrivateRedis(Path(folder)).attached() as url:
        site = Store(url).site("example.org")
        add(site, VIEWS, 1)
        print(f"{site.redis.info('memory')['used_memory'] / VIEWS:.0f} bytes a view in Redis")
        reader = LogReader(site)
        reader.refresh()
        timed("all, period by period", lambda: sum(reader.between(*period).height for period in reader.periods()))
        now = time.time_ns() // 1000
        log.append(site, [View(bytes(16), 1, now, now, "/")])
        timed("what a report changed", lambda: reader.refresh() and reader.between(now, now + 1).height)


if __name__ == "__main__":
    main()
