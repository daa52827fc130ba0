"""A large news site that publishes a story every 3 s, behind the real `footpath serve`. Linux only.

The parts run in the order given, and all but `crawl` on one store, so that a first `train` serves those after it.
"""

import argparse
import contextlib
import math
import random
import statistics
import sys
import tempfile
import time
from collections import deque
from pathlib import Path

import psutil

from benchmarks import newsroom, newsroom_store, rig, steady
from benchmarks.importing import measured
from benchmarks.newsroom import LISTED, Newsroom, number_of, subject
from benchmarks.steady import MB, readings, repeating
from recommender.catalog.reader import ROBOT_NAME
from recommender.settings import Settings
from recommender.store import catalog, snapshots
from recommender.store.follower import Follower
from recommender.store.views.log import latest
from tests.rigs.product import ALL_ROLES, FOOTPATH, suggested, until, walk

STORY_SECONDS = 3
FOLLOWED, PATIENCE_SECONDS = 30, 300  # the stories that are timed, and when one counts as never
QUIET_SECONDS, QUIET_SHARE = 30, 0.05  # a learner that uses so little processor for so long has settled
SAMPLE, REQUESTS = 200, 300
OWN_WORD = "quixzephwaj"  # no part of it is elsewhere, so Redis's compression leaves it as it is


def serve(site, folder, given, **settings):
    defaults = {name: getattr(Settings(), name) for name in ("refresh_seconds", "crawl_per_second")}
    limit = {"crawl_max_pages": given.max_pages} if given.max_pages else {}
    return rig.footpath(folder, "serve", site.origin.url, **{"roles": ALL_ROLES} | defaults | limit | settings)


def settle(running, store, *, trained=True):
    used, follower = deque(maxlen=QUIET_SECONDS), Follower(store, Settings(data=str(running.data)))

    def is_quiet():
        used.append(readings(running)["learner"][0])
        return len(used) == QUIET_SECONDS and used[-1] - used[0] < QUIET_SHARE * QUIET_SECONDS

    until(lambda: is_quiet() and (now := follower.newest()) and not (trained and now.ranker.training.due), 3600, 1)


def offered(client, url, sections=("next", "news")):
    """The numbers of the stories that a page's panel shows."""
    answer = client.get("/_footpath/suggest", params={"url": url, "status": 200}).raise_for_status().json()
    items = (item for found in answer["sections"] if found["id"] in sections for item in found["items"])
    return [number_of(item["url"]) for item in items]


def gives(client, site, number):
    return bool(offered(client, site.url_of(number), ["next"]))


def gets(client, site, number):
    return any(number in offered(client, url) for url in ["/", *map(site.url_of, site.related(number))])


@contextlib.contextmanager
def traffic(running, site):
    """Readers, and new stories with a first view each. Yield the times of those views, by story."""
    first_views, chance = {}, random.Random(1)

    def publish():
        number = site.publish()
        with steady.visitor(running, chance) as client:
            first_views[number] = time.monotonic()
            steady.view(client, site.url_of(number), "/", chance)

    def recent(chance):
        return len(site) - int(len(site) ** chance.random())

    browsing = steady.views(running, site.url_of, recent, lambda one: [max(0, to) for to in newsroom.cited(one)])
    with repeating(STORY_SECONDS, publish), repeating(steady.VIEW_SECONDS, browsing.__next__):
        yield first_views


def print_delays(client, site, first_views):
    """Time the next stories that have others on their subject."""
    start, followed, delays = len(site), [], {gives: {}, gets: {}}
    while True:
        followed += [number for number in list(first_views) if number >= start and site.related(number)]
        start, followed = max(followed, default=start - 1) + 1, followed[:FOLLOWED]
        waiting = [one for one in followed if time.monotonic() - first_views[one] < PATIENCE_SECONDS]
        if not (waiting := [one for one in waiting if one not in delays[gets]]) and len(followed) == FOLLOWED:
            break
        for number in waiting:
            # A story without a panel is unknown to the proxy, so its neighbours need not be asked.
            for test, found in delays.items():
                if number not in found:
                    if not test(client, site, number):
                        break
                    found[number] = time.monotonic() - first_views[number]
        time.sleep(1)
    for test, found in delays.items():
        median = statistics.median(found.get(number, math.inf) for number in followed)
        print(
            f"From its first view until a story {test.__name__} suggestions: median {median:.0f} s, worst"
            f" {max(found.values(), default=math.inf):.0f} s; {FOLLOWED - len(found)} of {FOLLOWED} never"
        )


def print_quality(client, site, name, numbers):
    numbers = [number for number in numbers if site.related(number)]
    shown = [(one, other) for one in numbers for other in offered(client, site.url_of(one), ["next"])]
    alike = sum(other is not None and subject(other) == subject(one) for one, other in shown)
    panels, wanted = (sum(test(client, site, number) for number in numbers) for test in (gives, gets))
    print(
        f"Of {len(numbers)} {name}, {panels} have a panel and {wanted} are suggested."
        f" {alike / max(1, len(shown)):.0%} of their suggestions are on their subject."
    )


def steady_state(site, folder, given):
    with contextlib.ExitStack() as stack:
        running, old = stack.enter_context(serve(site, folder, given)), len(site)
        store = stack.enter_context(newsroom_store.opened(running.data))
        stack.enter_context(steady.printing_peak(running))
        if given.dashboard:
            stack.enter_context(steady.open_dashboard(running))
        settle(running, store)
        print(f"Settled after {len(fetches(site))} fetches, with {catalog.status(store).public} public pages")
        first_views = stack.enter_context(traffic(running, site))
        steady.print_costs(running, store, given.minutes)
        # Only now, since asking for so many suggestions has a cost of its own.
        early = range(old, len(site) - LISTED)
        with running.client() as client:
            print_delays(client, site, first_views)
            print_quality(client, site, "new stories that have long left the home page", early)
            print_quality(client, site, "old stories", random.Random(0).sample(range(old), SAMPLE))


def fetches(site):
    return [asked for asked in list(site.origin.asked) if ROBOT_NAME in asked.headers["User-Agent"]]


def first_crawl(given, most):
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        site = stack.enter_context(contextlib.closing(Newsroom(given.crawl_stories)))
        viewed = newsroom_store.import_views(site, folder)["url"]
        running = stack.enter_context(serve(site, folder, given, crawl_per_second=100, crawl_max_pages=most))
        store = stack.enter_context(newsroom_store.opened(running.data))

        def print_progress(name):
            asked, kept = len(fetches(site)), [url for url, page in catalog.load(store).items() if page.public]
            each, known = asked / max(1, len(kept)), viewed.is_in(kept).mean()
            print(f"  {name:10}{asked:7} fetches{len(kept):7} pages{each:6.2f} a page{known:8.1%} of views known")

        marks, counts = deque(share * len(site) for share in (0.1, 0.25, 0.5)), deque(maxlen=10 * QUIET_SECONDS)
        while len(counts) < counts.maxlen or counts[0] != counts[-1]:
            counts.append(len(site.origin.asked))
            if marks and counts[-1] >= marks[0]:
                marks.popleft()
                print_progress("part-way")
            time.sleep(0.1)
        print_progress("at the end")


def crawl(given):
    for most in given.crawl_limits or (Settings().crawl_max_pages, given.crawl_stories // 3):
        print(f"The first crawl of {given.crawl_stories} stories, with a limit of {most} pages")
        first_crawl(given, most)


def holding(data, text):
    """The files that have a text in them."""
    found = []
    for path in filter(Path.is_file, data.rglob("*")):
        with contextlib.suppress(FileNotFoundError), path.open("rb") as file:
            tail = b""
            while text not in tail and (chunk := file.read(1 << 20)):
                tail = tail[-len(text) :] + chunk
            found += [str(path.relative_to(data))] * (text in tail)
    return found


def erase(site, folder, given):
    own = f"/notes/{OWN_WORD}"
    # Before there is a learner, so that its first fit has these views.
    with serve(site, folder, given, roles="proxy") as running, running.client(101) as client:
        walk(client, site.url_of(len(site) - 1), own)
        with newsroom_store.opened(running.data) as store:
            (visitor,) = {view.visitor for view in latest(store, {}) if view.url == own}
    with serve(site, folder, given) as running, newsroom_store.opened(running.data) as store:
        settle(running, store)
        print(f"Before erasing, their URL is in: {holding(running.data, OWN_WORD.encode())}")
        before = readings(running)
        print_command("erase", f"{visitor:016x}", "--data", running.data)
        until(lambda: not store.redis.info("persistence")["aof_rewrite_in_progress"], 600, 0.5)
        print(f"Once Redis has rewritten its files, it is in: {holding(running.data, OWN_WORD.encode())}")
        settle(running, store, trained=False)  # that waits for the next fit
        spent = ", ".join(f"{role} {now[0] - before[role][0]:.1f} s" for role, now in readings(running).items())
        print(f"Once the learner has settled, it is in: {holding(running.data, OWN_WORD.encode())}")
        print(f"Processor of the others until then: {spent}")


def print_command(*arguments):
    clock, processor, megabytes = measured(FOOTPATH, *arguments)
    print(f"footpath {arguments[0]}: {clock:.1f} s, {processor:.1f} s of processor, {megabytes:.0f} MB at its peak")


def train(_site, folder, _given):
    print_command("train", "--data", folder / "data")


def memory_of(processes):
    """Their proportional memory, with each file in memory that they hold open counted whole, and once."""
    own, shared = 0, {}
    for process in processes:
        rows = map(str.split, Path(f"/proc/{process.pid}/smaps_rollup").read_text().splitlines())
        kilobytes = {row[0]: row[1] for row in rows}
        own += 1024 * (int(kilobytes["Pss:"]) - int(kilobytes["Pss_Shmem:"]))
        for path in Path(f"/proc/{process.pid}/fd").iterdir():
            with contextlib.suppress(FileNotFoundError):
                if str(path.readlink()).startswith("/memfd:"):
                    shared[path.stat().st_ino] = 512 * path.stat().st_blocks
    return own + sum(shared.values())


def warm_a_worker(running, site, cold):
    """Ask for many suggestions, if a new connection comes to a worker that is still `cold`. Return whether none is."""
    chance = random.Random(len(cold))
    with steady.visitor(running, chance) as client:
        address = client.get("/_footpath/health").extensions["network_stream"].get_extra_info("client_addr")
        for worker in [one for one in cold if any(link.raddr == address for link in one.net_connections())]:
            until(lambda: suggested(client, site.url_of(len(site) // 2)), 120)
            for number in chance.sample(range(len(site)), REQUESTS):
                offered(client, site.url_of(number))
            cold.remove(worker)
    return not cold


def memory_of_workers(site, folder, given, count):
    with serve(site, folder, given, roles="proxy", workers=count) as running:
        processes = [child for child in psutil.Process(running.process.pid).children() if "proxy" in child.cmdline()]
        cold = set(processes)
        until(lambda: warm_a_worker(running, site, cold), 600)
        return memory_of(processes) / MB


def workers(site, folder, given):
    with newsroom_store.opened(folder / "data") as store:
        if not snapshots.version(store):
            train(site, folder, given)
    one, four = (memory_of_workers(site, folder, given, count) for count in (1, 4))
    print(f"One worker takes {one:.0f} MB, and four take {four:.0f} MB: {four / one:.2f} x")


PARTS = {"train": train, "workers": workers, "erase": erase, "steady": steady_state}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)} and crawl; all by default")
    parser.add_argument("--stories", type=int, default=100_000)
    parser.add_argument("--crawl-stories", type=int, default=3000, help="of the site that is really crawled")
    parser.add_argument(
        "--crawl-limits", type=int, nargs="+", help="by default, the usual one and a third of that site"
    )
    parser.add_argument("--max-pages", type=int, help="crawl_max_pages, if not the default")
    parser.add_argument("--minutes", type=float, default=10, help="for which the steady cost is measured")
    parser.add_argument("--dashboard", action="store_true", help="keep the dashboard open meanwhile")
    parser.add_argument("--keep", metavar="FOLDER", help="keeps a filled store of each size, for later runs to copy")
    given = parser.parse_args()
    parts = given.parts or [*PARTS, "crawl"]
    if unknown := set(parts) - {*PARTS, "crawl"}:
        parser.error(f"no such part: {', '.join(unknown)}")
    sys.stdout.reconfigure(line_buffering=True)
    if stored := [PARTS[name] for name in parts if name in PARTS]:
        with newsroom_store.filled(given.stories, given.keep) as (site, folder):
            for part in stored:
                site.origin.asked.clear()
                part(site, folder, given)
    if "crawl" in parts:
        crawl(given)


if __name__ == "__main__":
    main()
