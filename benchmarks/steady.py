"""What a running Footpath costs with one view every 2 s: all its processes and its Redis together. Linux only.

STORE is an access log, or a number of millions of simulated views. Measuring begins once the first training is done.
"""

import argparse
import contextlib
import random
import tempfile
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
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


def visitor(running, chance):
    return running.client(headers={"X-Forwarded-For": f"198.18.{chance.randrange(256)}.{chance.randrange(256)}"})


def view(client, url, source, chance):
    """Fetch a page and its suggestions, and report twice."""
    sent = report(url, **{"from": source} if source else {})
    client.get(url).raise_for_status()
    client.get("/_footpath/suggest", params={"url": url}).raise_for_status()
    for totals in ({}, {"active_ms": chance.randrange(60_000), "scrolls": 2, "depth": 80}):
        client.post("/_footpath/events", json=[sent | totals]).raise_for_status()


def views(running, url_of, first, following):
    """Visits of five pages, one view at each step. `first` and `following` choose the pages' numbers."""
    chance = random.Random(0)
    while True:
        number, source = first(chance), None
        with visitor(running, chance) as client:
            for _ in range(5):
                view(client, url := url_of(number), source, chance)
                number, source = chance.choice(following(number)), url
                yield


def readings(running):
    """For each process: processor seconds and bytes written, with those of its ended children, and its memory."""
    top, found = psutil.Process(running.process.pid), {}
    for process in [top, *top.children()]:
        role = next((role for role in ALL_ROLES.split(",") if role in process.cmdline()), None)
        role = role or ("supervisor" if process is top else "Redis")
        found[role] = sum(process.cpu_times()[:4]), process.io_counters().write_bytes, process.memory_info().rss
    return found


@contextlib.contextmanager
def repeating(seconds, step):
    """Call `step` at this interval in another thread, until the block ends."""
    over = threading.Event()

    def repeat():
        due = time.monotonic()
        while not over.wait(due - time.monotonic()):
            step()
            due += seconds

    with ThreadPoolExecutor() as pool:
        job = pool.submit(repeat)
        try:
            yield
        finally:
            over.set()
        job.result()


@contextlib.contextmanager
def printing_peak(running):
    peaks = []
    with repeating(0.25, lambda: peaks.append(sum(memory for *_, memory in readings(running).values()))):
        yield
    print(f"Peak memory, with the start and the training: {max(peaks) / MB:.0f} MB")


@contextlib.contextmanager
def open_dashboard(running):
    with contextlib.closing(running.operator()) as operator:
        operator.timeout, pages = 900, cycle(DASHBOARD_PAGES)
        operator.get("overview").raise_for_status()
        with repeating(DASHBOARD_SECONDS, lambda: operator.get(next(pages)).raise_for_status()):
            yield


def print_costs(running, store, minutes):
    """Watch the processes and Redis for so long."""

    def received():
        return store.redis.info("stats")["total_net_input_bytes"]

    def look():
        versions.add(snapshots.version(store))
        for role, (*_, used) in readings(running).items():
            memory[role].append(used)

    memory, versions, before, sent = defaultdict(list), set(), readings(running), received()
    with repeating(VIEW_SECONDS, look):
        time.sleep(minutes * 60)
    after, sent = readings(running), received() - sent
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
    print(f"Sent to Redis: {sent / minutes / MB:.2f} MB a minute")
    print(f"{len(versions) - 1} new snapshots, of {len(snapshots.load(store)) / MB:.1f} MB")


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
        stack.enter_context(printing_peak(running))
        if given.dashboard:
            stack.enter_context(open_dashboard(running))
        until(lambda: is_settled(store), 1800, 10)
        time.sleep(5)
        links = simulated.links(CRAWLED)
        browsing = views(running, simulated.url, lambda chance: chance.randrange(CRAWLED), links.__getitem__)
        with repeating(VIEW_SECONDS, browsing.__next__):
            print_costs(running, store, given.minutes)


if __name__ == "__main__":
    main()
