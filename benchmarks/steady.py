"""What a running Footpath costs with one view every 2 s: all its processes and its Redis together. Linux only.

STORE is an access log, or a number of millions of simulated views. Measuring begins once the first training is done.
"""

import argparse
import contextlib
import random
import tempfile
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from benchmarks import rig, simulated, training
from benchmarks.importing import measured
from footpath.storage import chosen_site, open_store
from recommender.settings import Settings
from recommender.store import snapshots
from recommender.store.follower import Follower
from tests.rigs.origin import Origin, page
from tests.rigs.product import ALL_ROLES, FOOTPATH, report, until

VIEW_SECONDS = 2
DASHBOARD_SECONDS = 30  # between pages, when it is open
DASHBOARD_PAGES = ("overview", "pages", "journeys", "overview?device=desktop")
CRAWLED = 200
MB = 1e6


def fill(folder, store, site):
    if Path(store).exists():
        measured(FOOTPATH, "import", store, "--site", site, "--data", folder / "data")
    else:
        training.imported(folder, int(float(store) * 1e6), site)


def site(host="127.0.0.1"):
    links = simulated.links(CRAWLED)
    routes = {simulated.url(n): page(f"Page {n}", *map(simulated.url, links[n])) for n in range(CRAWLED)}
    return Origin(routes | {"/": page("Home", *map(simulated.url, range(40)))}, host=host)


def views(running):
    """Visits of five pages. Each step fetches a page and its suggestions, and reports twice."""
    chance, links = random.Random(0), simulated.links(CRAWLED)
    while True:
        number, source = chance.randrange(CRAWLED), None
        address = f"198.18.{chance.randrange(256)}.{chance.randrange(256)}"
        with running.client(headers={"X-Forwarded-For": address}) as client:
            for _ in range(5):
                sent = report(url := simulated.url(number), source=source)
                client.get(url).raise_for_status()
                client.get("/_footpath/suggest", params={"url": url}).raise_for_status()
                for totals in ({}, {"active_ms": chance.randrange(60_000), "scrolls": 2, "depth": 80}):
                    client.post("/_footpath/events", json=[sent | totals]).raise_for_status()
                number, source = chance.choice(links[number]), url
                yield


def readings(running):
    """For each process: processor seconds and bytes written, with those of its ended children, and its memory."""
    top, found = psutil.Process(running.process.pid), {}
    for process in [top, *top.children()]:
        role = next((role for role in ALL_ROLES.split(",") if role in process.cmdline()), None)
        role = role or ("supervisor" if process is top else "Redis")
        found[role] = sum(process.cpu_times()[:4]), process.io_counters().write_bytes, process.memory_info().rss
    return found


def is_settled(store):
    snapshot = Follower(store, Settings()).newest()
    return snapshot and snapshot.ranker.training.public > CRAWLED * 0.66


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--dashboard", action="store_true", help="keep the dashboard open")
    parser.add_argument("--folder", help="for the data. It must be on a disk, or writes are not counted.")
    given = parser.parse_args()
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=given.folder)))
        origin = stack.enter_context(contextlib.closing(site()))
        fill(folder, given.store, origin.url)
        settings = {"roles": ALL_ROLES, "refresh_seconds": Settings().refresh_seconds}
        running = stack.enter_context(rig.footpath(folder, "serve", origin.url, **settings))
        store = chosen_site(stack.enter_context(open_store(Settings(data=str(running.data)))), None)
        operator, peaks, over = stack.enter_context(contextlib.closing(running.operator())), [], threading.Event()

        def note_peaks():
            while not over.wait(0.25):
                peaks.append(sum(memory for *_, memory in readings(running).values()))

        stack.enter_context(ThreadPoolExecutor()).submit(note_peaks)
        stack.callback(over.set)
        if given.dashboard:
            operator.timeout = 900
            operator.get("overview").raise_for_status()
        until(lambda: is_settled(store), 1800, 10)
        time.sleep(5)
        memory, versions = defaultdict(list), Counter()
        began, before, browsing = time.monotonic(), readings(running), views(running)
        for turn in range(round(given.minutes * 60 / VIEW_SECONDS)):
            next(browsing)
            if given.dashboard and turn * VIEW_SECONDS % DASHBOARD_SECONDS == 0:
                shown = DASHBOARD_PAGES[turn * VIEW_SECONDS // DASHBOARD_SECONDS % len(DASHBOARD_PAGES)]
                operator.get(shown).raise_for_status()
            versions[snapshots.version(store)] += 1
            for role, (*_, used) in readings(running).items():
                memory[role].append(used)
            time.sleep(max(0, began + (turn + 1) * VIEW_SECONDS - time.monotonic()))
        minutes, after = (time.monotonic() - began) / 60, readings(running)
        print(f"{'':12}{'processor s/min':>16}{'written MB/min':>16}{'mean memory MB':>16}")
        rows = {
            role: (
                (after[role][0] - before[role][0]) / minutes,
                (after[role][1] - before[role][1]) / minutes / MB,
                sum(used) / len(used) / MB,
            )
            for role, used in memory.items()
        }
        for role, row in (rows | {"all": tuple(map(sum, zip(*rows.values(), strict=True)))}).items():
            print(f"{role:12}{row[0]:16.2f}{row[1]:16.2f}{row[2]:16.0f}")
        print(f"Peak memory, with the start and the training: {max(peaks) / MB:.0f} MB")
        print(f"{len(versions) - 1} new snapshots, of {len(snapshots.load(store)) / MB:.1f} MB")


if __name__ == "__main__":
    main()
