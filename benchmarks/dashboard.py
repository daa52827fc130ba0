"""The dashboard on millions of views: each page but the analyses, its memory, and its cost while it stays open."""

import argparse
import contextlib
import itertools
import math
import re
import sys
import tempfile
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

import httpx
import polars as pl
import psutil

from benchmarks import rig
from footpath.demo import SITE_NAME
from footpath.demo.history import simulate
from footpath.demo.seeding import seed
from footpath.demo.server import serving
from footpath.storage import open_store
from recommender.settings import Settings
from recommender.store.redis.connection import SHARDS
from recommender.store.views import blocks, imports, log
from recommender.store.views.columns import derived_ids, packed
from recommender.store.views.reported import table_of
from recommender.view import View

VIEW_SECONDS = 2
# Answers are remembered for a choice of visits, so each page is asked with choices that it has not seen.
CHOICES = (
    {"range": "all"},
    {"range": "all", "device": "!tablet", "visited": "!/news/"},
    {"range": "7d", "goal": "Applied"},
)


def copies(views, numbers):
    """The demo's history again, by other visitors. Every other copy is on one of 60 sets of pages of its own."""
    made = pl.concat(
        views.with_columns(
            ((f"/part-{copy % 120}" if copy // SHARDS % 2 else "") + pl.col("url", "source")).name.keep(),
            visitor=(pl.col("visitor") ^ pl.lit(copy << 20, pl.UInt64)) // SHARDS * SHARDS + copy % SHARDS,
            time=pl.col("time") - copy * 7_000_000,
        )
        for copy in numbers
    )
    return made.with_columns(derived_ids(made["visitor"], made["time"])).sort("time")


def fill(data, count):
    settings, now = Settings(data=str(data), crawl_per_second=1000), datetime.now(UTC)
    views = table_of(simulate(now))
    with serving() as origin, open_store(settings) as store:
        seed(store, origin, settings, now)
        site = store.site(SITE_NAME)
        begun = imports.begin(site, ["copies"])
        for shard in range(SHARDS):
            rows = copies(views, range(shard or SHARDS, math.ceil(count / views.height), SHARDS))
            change = blocks.Change(add=packed(rows, shard, begun.number, "views", begun.started))
            blocks.change(site, shard, lambda _, change=change: change)
        imports.finish(site, begun, {})


def timed(process, client, address, **parameters):
    """Return the seconds on the clock, and those of the processor."""
    began, used = time.perf_counter(), sum(process.cpu_times()[:2])
    client.get(httpx.URL(address).copy_merge_params(parameters)).raise_for_status()
    return time.perf_counter() - began, sum(process.cpu_times()[:2]) - used


def peak_megabytes(process):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) * 1024 / 1e6


def pages(process, operator):
    def show(label, seconds):
        print(f"{label[:26]:28}{seconds[0]:7.2f}{seconds[1]:11.2f}{peak_megabytes(process):9.0f}", flush=True)

    print(f"{'':28}{'clock':>7}{'processor':>11}{'peak MB':>9}")
    show("loading the views, once", timed(process, operator, "api/log", visitor="0"))
    names = [address.removeprefix("/api/") for address in operator.get("api/").json()["endpoints"]]
    visit = operator.get("api/log?skip=5000&limit=1").json()["tables"]["visits"][0]["visit"]
    slowest = {}
    for address in [
        *(name for name in names if name not in ("analyses", "choices")),
        "choices?of=visited",
        "log?page=study",
        f"log?visit={visit}",
        "pages?url=/",
    ]:
        if address == "map":  # the page does not wait for its map, but JSON does
            show("building a map", max(timed(process, operator, "api/map", **choice) for choice in CHOICES))
        times = [timed(process, operator, address, **choice) for choice in CHOICES]
        slowest[address] = max(clock for clock, _ in times)
        show(address, (slowest[address], max(used for _, used in times)))
    print(f"{operator.get('api/overview?range=all').json()['finding']}")
    return slowest


def left_open(process, operator, site, address, minutes):
    """Fetch a page as often as it asks a browser to, while a view arrives every 2 s."""
    every = float(re.search(r'data-refresh="([\d.]+)"', operator.get(address).text)[1])
    began, used, written = time.monotonic(), sum(process.cpu_times()[:2]), process.io_counters().write_bytes
    for second in itertools.takewhile(lambda second: second < 60 * minutes, itertools.count(1)):
        time.sleep(max(0, began + second - time.monotonic()))
        if second % VIEW_SECONDS == 0:
            now = time.time_ns() // 1000
            log.append(site, [View(uuid.uuid4().bytes, int(began) + second // 10, now, now, "/", active_ms=1000)])
        if second % every == 0:
            operator.get(address).raise_for_status()
    used, written = sum(process.cpu_times()[:2]) - used, process.io_counters().write_bytes - written
    memory = f"{process.memory_info().rss / 1e6:.0f} MB, {peak_megabytes(process):.0f} MB at peak"
    print(f"{address} left open: {used / minutes:.2f} processor seconds a minute, {written} bytes written, {memory}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("millions", type=float, nargs="?", default=1)
    parser.add_argument("--minutes", type=float, default=2, help="for which each live page is left open")
    parser.add_argument("--folder", type=Path, help="keeps the store for another run")
    given = parser.parse_args()
    with contextlib.ExitStack() as stack:
        folder = given.folder or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if not (folder / "data").exists():
            fill(folder / "data", given.millions * 1e6)
        running = stack.enter_context(rig.footpath(folder, "dashboard"))
        operator, process = (
            stack.enter_context(contextlib.closing(running.operator())),
            psutil.Process(running.child("dashboard")),
        )
        operator.timeout = 900
        slowest = pages(process, operator)
        site = stack.enter_context(open_store(Settings(data=str(running.data)))).site(SITE_NAME)
        for address in ("overview", "log") if given.minutes else ():
            left_open(process, operator, site, address, given.minutes)
    limit = 0.5 if given.millions <= 1 else 3
    if slow := [address for address, took in slowest.items() if took >= limit]:
        sys.exit(f"Over {limit} s: {', '.join(slow)}")


if __name__ == "__main__":
    main()
