"""Every page of the dashboard but the analyses, on a million views."""

import contextlib
import math
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

import httpx
import polars as pl
import psutil

from benchmarks import rig
from footpath.demo import SITE_NAME
from footpath.demo.history import simulate
from footpath.demo.server import serving
from footpath.storage import open_store
from recommender.crawler.runner import Crawler
from recommender.settings import Settings
from recommender.site import Site
from recommender.store.views.export import write_export
from recommender.store.views.reported import table_of
from tests.rigs.product import FOOTPATH, environment

VIEWS = 1_000_000
LIMIT_SECONDS = 1
# Answers are remembered for a range, so each is asked in ranges that it has not seen.
RANGES = ("all", "30d", "7d")


def multiplied(views):
    """Copies of the demo's history by other visitors. Every other copy is on pages of its own, for a long tail."""
    copies = []
    for copy in range(math.ceil(VIEWS / views.height)):
        pages = (f"/part-{copy}" if copy % 2 else "") + pl.col("url", "source")
        copies.append(
            views.with_columns(
                pages.name.keep(),
                view=pl.Series([copy.to_bytes(2) + view[2:] for view in views["view"]]),
                visitor=pl.col("visitor") ^ pl.lit(copy, pl.UInt64),
                time=pl.col("time") - copy * 7_000_000,
            )
        )
    return pl.concat(copies).head(VIEWS)


def fill(folder):
    data, file = folder / "data", folder / "views.jsonl"
    settings = Settings(data=str(data), crawl_per_second=1000)
    views = multiplied(table_of(list(simulate(datetime.now(UTC)))))
    with file.open("wb") as out:
        write_export(views, SITE_NAME, out)
    with serving() as origin, open_store(settings) as store:
        Crawler(Site(SITE_NAME, origin), store.add_site(SITE_NAME), settings).crawl_once()
        for command in (["import", file], ["train"]):
            subprocess.run([FOOTPATH, *command, "--data", data], env=environment({}), check=True, capture_output=True)
    print(f"{views.height:,} views of {views['url'].n_unique():,} pages by {views['visitor'].n_unique():,} visitors")
    return views["view"][0].hex()


def seconds(client, address, **parameters):
    began = time.perf_counter()
    client.get(httpx.URL(address).copy_merge_params(parameters)).raise_for_status()
    return time.perf_counter() - began


def measure(running, view):
    with contextlib.closing(running.operator()) as operator:
        names = [address.removeprefix("/api/") for address in operator.get("api/").json()["endpoints"]]
        print(f"{'loading the views, once':28}{seconds(operator, 'log', visitor='0'):6.2f} s")
        details = ["log?page=study", f"log?visit={view}", "pages?url=/"]
        slowest = {}
        for address in [*(name for name in names if name != "analyses"), *details]:
            slowest[address] = max(seconds(operator, address, range=name) for name in RANGES)
            print(f"{address[:26]:28}{slowest[address]:6.2f} s")
            if address == "map":
                # The page need not wait for its map. JSON does, which also keeps that work out of the next figure.
                seconds(operator, "api/map", range=RANGES[-1])
                print(f"{'building a map':28}{seconds(operator, 'api/map', to='2999-01-01'):6.2f} s")
    print(f"{'memory':28}{psutil.Process(running.child('dashboard')).memory_info().rss / 1e6:6.0f} MB")
    return [address for address, took in slowest.items() if took >= LIMIT_SECONDS]


def main():
    with tempfile.TemporaryDirectory() as scratch:
        view = fill(Path(scratch))
        with rig.footpath(Path(scratch), "dashboard") as running:
            if slow := measure(running, view):
                sys.exit(f"Over {LIMIT_SECONDS} s: {', '.join(slow)}")


if __name__ == "__main__":
    main()
