"""Suggestions a second from a model of a million views and 20,000 pages, beside bare mitmdump on a small file."""

import contextlib
import json
import statistics
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
import psutil

from benchmarks import content, rig, simulated
from footpath.config import load_settings
from footpath.storage import chosen_site, open_store
from recommender.learner.fitting import fit
from recommender.settings import Settings
from recommender.store import snapshots
from recommender.store.views.columns import completed
from tests.rigs.history import article, catalog_of
from tests.rigs.product import BROWSER, suggested, until

PAGES = 20_000
SECONDS = 4
ROUNDS = 3


def snapshot(visits):
    views = completed(visits.with_columns(time=pl.col("time") * 10**6, stored=0))
    links = enumerate(simulated.links(PAGES).tolist())
    random = np.random.default_rng(0)
    pages = [
        article(simulated.url(number), content.text(number, random), " ".join(map(simulated.url, targets)))
        for number, targets in links
    ]
    return fit(views, catalog_of(*pages), Settings())


def script(path, trails):
    """A wrk script that asks about each trail in turn."""
    queries = ["&".join([f"url={trail[-1]}", *(f"seen={url}" for url in trail[:-1])]) for trail in trails]
    path.write_text(
        f"local queries, turn = {{{','.join(map(json.dumps, queries))}}}, 0\n"
        "function request() turn = turn % #queries + 1\n"
        'return wrk.format("GET", "/_footpath/suggest?" .. queries[turn]) end'
    )
    return "-s", path, "-H", f"User-Agent: {BROWSER.format(100)}"


def main():
    visits = simulated.views(10**6, PAGES)
    fitted = snapshot(visits)
    data = fitted.to_bytes()
    print(f"The snapshot has {len(data) / 1e6:.0f} MB.")
    trails = visits.tail(10_000).group_by("visitor", maintain_order=True).agg("url")["url"].to_list()
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (folder / "small.txt").write_text("small\n")
        (folder / "index.html").write_text("<title>Home</title>")
        origin = stack.enter_context(rig.nginx(folder, f"root {folder};"))
        bare = stack.enter_context(rig.mitmdump(folder, origin))
        peer = next(child for child in psutil.Process().children() if "mitmdump" in " ".join(child.cmdline()))
        ours = stack.enter_context(rig.footpath(folder, "serve", origin))
        # Or it would replace the snapshot with that of the empty store.
        learner = psutil.Process(ours.child("learner"))
        learner.suspend()
        stack.callback(learner.resume)
        with open_store(load_settings(data=str(ours.data))) as store:
            snapshots.publish(chosen_site(store, None), data)
        until(lambda: suggested(ours.client(), simulated.url(0)), 60)
        proxy = psutil.Process(ours.child("proxy"))
        contenders = {
            "mitmdump, a small file": (peer, bare + "/small.txt"),
            "suggest, trail from the tab": (proxy, ours.url, *script(folder / "tab.lua", [t for t in trails if t[1:]])),
            "suggest, on a first page": (proxy, ours.url, *script(folder / "first.lua", [t[-1:] for t in trails])),
        }
        rates = {name: [] for name in contenders}
        for _ in range(ROUNDS):
            for name, (process, url, *flags) in contenders.items():
                before = sum(process.cpu_times()[:2])
                rate = rig.rate(url, SECONDS, *flags)
                rates[name].append((rate, rate * SECONDS / (sum(process.cpu_times()[:2]) - before)))
    medians = {name: [statistics.median(part) for part in zip(*found, strict=True)] for name, found in rates.items()}
    peer_clock, peer_processor = next(iter(medians.values()))
    for name, (clock, processor) in medians.items():
        print(
            f"{name:30}{clock:6.0f} a second {clock / peer_clock:5.2f} x"
            f"{1000 / processor:6.2f} ms of processor {processor / peer_processor:5.2f} x"
        )


if __name__ == "__main__":
    main()
