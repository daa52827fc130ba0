"""What prefetch gains on a slow origin, and what it wastes when real trails are replayed.

The argument is a folder that holds train.csv.gz, with the columns visitor, visit, time and url.
"""

import statistics
import sys
import tempfile
import time
from itertools import zip_longest
from pathlib import Path

import polars as pl

from benchmarks import rig
from recommender.learner.fitting import fit
from recommender.settings import Settings
from recommender.suggester import Suggester
from tests.rigs.browser import natural_browser
from tests.rigs.history import catalog_of, page, table, view
from tests.rigs.origin import Answer, Origin
from tests.rigs.origin import page as html
from tests.rigs.product import suggested, until, walk

DELAY_SECONDS = 0.5
READING_SECONDS = 1.5
CLICKS = 9
LEARNED_SHARE = 0.8
THRESHOLDS = (0.1, 0.15, 0.2, 0.25, 0.3, 0.5)
PAINTED = """new Promise((done) => new PerformanceObserver((list) => done(list.getEntries()[0].startTime))
    .observe({ type: "paint", buffered: true }))"""


def slow(body):
    def answer(asked):
        time.sleep(0 if "Bot" in asked.headers["User-Agent"] else DELAY_SECONDS)
        return Answer(body, headers={"Cache-Control": "max-age=300"})

    return answer


def click_to_page(folder):
    starts = [f"/{number}" for number in range(CLICKS)]
    routes = {"/": html("Home", *starts)}
    for start in starts:
        routes |= {start: html("Start", f"{start}/next"), f"{start}/next": slow(html("Next", "/"))}
    origin = Origin(routes)
    with (
        rig.footpath(folder / "off", "serve", origin.url, prefetch="off") as off,
        rig.footpath(folder / "on", "serve", origin.url) as on,
        natural_browser(folder / "profile") as browser,
    ):
        for running in (off, on):
            for number in range(5):
                walk(running.client(number), *(url for start in starts for url in (start, f"{start}/next")))
        until(lambda: all(on.client().get("/_footpath/prefetch", params={"url": url}).json() for url in starts))
        until(lambda: suggested(off.client(), "/"))
        times = {off: [], on: []}
        for start in starts:
            for running, found in times.items():
                tab = browser.open(running.url + start)
                time.sleep(READING_SECONDS)
                browser.click(tab, "main a")
                tab = browser.tab_at(f"{running.url}{start}/next")
                found.append(browser.run(tab, PAINTED))
                browser.close(tab)
    origin.close()
    print(f"Click to first paint, with an origin that takes {DELAY_SECONDS * 1000:.0f} ms")
    for name, found in zip(("without prefetch", "with prefetch"), times.values(), strict=True):
        print(f"{name:18}{statistics.median(found):5.0f} ms  ({min(found):.0f} to {max(found):.0f})")


def replay(file):
    """Learn from the earlier visits and replay the later ones. Every page counts as public and cacheable."""
    log = pl.read_csv(file).sort("time", maintain_order=True).with_columns(began=pl.col("time").min().over("visit"))
    cut = log["time"].quantile(LEARNED_SHARE)
    people = {name: number for number, name in enumerate(log["visitor"].unique(maintain_order=True))}
    earlier = log.filter(pl.col("time") < cut)
    views = [view(people[name], url, at) for name, at, url in earlier.select("visitor", "time", "url").iter_rows()]
    snapshot = fit(
        table(views), catalog_of(*(page(url, cacheable=True) for url in earlier["url"].unique())), Settings()
    )
    trails = log.filter(pl.col("began") >= cut).group_by("visit").agg("url")["url"].to_list()
    seen, steps = sum(map(len, trails)), sum(len(trail) - 1 for trail in trails)
    print(f"\n{len(trails)} visits with {seen} views replayed, after learning from {len(views)} views")
    print("threshold  prefetches a view  not opened next  never opened  clicks served")
    for threshold in THRESHOLDS:
        suggester = Suggester(snapshot, Settings(prefetch_threshold=threshold))
        fetched = used = later = 0
        for trail in trails:
            for at, (here, following) in enumerate(zip_longest(trail, trail[1:])):
                ahead = suggester.to_prefetch(here)
                fetched += len(ahead)
                used += following in ahead
                later += len(set(ahead) & set(trail[at + 1 :]))
        wasted, unopened = (1 - count / max(fetched, 1) for count in (used, later))
        print(f"{threshold:9}{fetched / seen:19.2f}{wasted:17.0%}{unopened:14.0%}{used / steps:15.0%}")


def main():
    if len(sys.argv) != 2 or not (file := Path(sys.argv[1], "train.csv.gz")).exists():
        sys.exit("Name a folder that holds train.csv.gz.")
    with tempfile.TemporaryDirectory() as folder:
        click_to_page(Path(folder))
    replay(file)


if __name__ == "__main__":
    main()
