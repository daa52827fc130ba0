"""How fast lists learn from their own results, with simulated visitors who come through HTTP.

Visitors like 3 of each subject's 15 pages, and come in at 12 pages. The figure is the rate at which the lists that they
got are taken and read, as a share of that of the best lists. It exits with 1 if a target is missed.
"""

import argparse
import contextlib
import ipaddress
import itertools
import random
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks import rig
from tests.rigs import tastes
from tests.rigs.origin import Origin
from tests.rigs.product import report, suggested, until
from tests.rigs.tastes import LIKED, OTHER

ENTRIES, VIEWS, WINDOW = 12, 12_000, 2000
CATCHY = 0.4  # the chance that a page with a catchy title is taken, and then left at once


class Audience:
    def __init__(self, client, subjects, seed, *, send_impressions=True):
        self.client, self.chance, self.send_impressions = client, random.Random(seed), send_impressions
        turns = itertools.chain.from_iterable(zip(*subjects, strict=True))
        self.entries = list(itertools.islice(turns, ENTRIES))
        self.subject = {url: urls for urls in subjects for url in urls}
        self.liked, self.catchy = set(), set()
        self.addresses = map(str, ipaddress.ip_network("10.0.0.0/8").hosts())
        self.catchy_places = []

    def some(self, count, but=()):
        """Choose so many pages of each subject."""
        subjects = dict.fromkeys(map(tuple, self.subject.values()))
        free = ([url for url in urls if url not in (*self.entries, *but)] for urls in subjects)
        return {url for urls in free for url in self.chance.sample(urls, count)}

    def appeal(self, entry, url):
        return LIKED if url in self.liked and url in self.subject[entry] else 0 if url in self.catchy else OTHER

    def visit(self):
        """Return the list's expected share of the best list's reads."""
        entry, visitor = self.chance.choice(self.entries), {"X-Forwarded-For": next(self.addresses)}
        answer = self.client.get("/_footpath/suggest", params={"url": entry}, headers=visitor).raise_for_status()
        items = answer.json()["sections"][0]["items"]
        urls = [item["url"] for item in items]
        seen = {"impressions": [item["id"] for item in items]} if self.send_impressions else {}
        reports = [report(entry, active_ms=self.chance.randint(15_000, 60_000), shown=["next"], **seen)]
        place = tastes.taken(self.chance, [CATCHY if url in self.catchy else self.appeal(entry, url) for url in urls])
        if place is not None:
            stay = self.chance.randint(*(500, 4000) if urls[place] in self.catchy else (15_000, 60_000))
            reports.append(report(urls[place], active_ms=stay, suggested="next", **{"from": entry}))
        self.client.post("/_footpath/events", json=reports, headers=visitor).raise_for_status()
        self.catchy_places.append(sum(url in self.catchy for url in urls))
        best = sorted((self.appeal(entry, url) for url in self.subject[entry] if url != entry), reverse=True)
        return tastes.take_rate(self.appeal(entry, url) for url in urls) / tastes.take_rate(best)

    def come(self, label):
        rates = [statistics.fmean(self.visit() for _ in range(WINDOW)) for _ in range(VIEWS // WINDOW)]
        print(f"{label:34}" + "".join(f"{rate:8.2f}" for rate in rates), flush=True)
        return rates


@contextlib.contextmanager
def served(subjects, seed, **options):
    pages, routes = tastes.site(subjects, seed)
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.closing(Origin(routes)) as origin,
        rig.footpath(Path(folder), "serve", origin.url) as running,
        running.client() as client,
    ):
        until(lambda: all(set(urls) >= set(suggested(client, urls[-1]) or [""]) for urls in pages), 120, 0.5)
        until(lambda: len(set(origin.paths()) & set(routes)) == len(routes))
        yield Audience(client, pages, seed, **options)


def without_impressions(subjects, seed):
    with served(subjects, seed, send_impressions=False) as audience:
        audience.liked = audience.some(3)
        audience.come("no impressions are sent")
    return True


def learning(subjects, seed):
    with served(subjects, seed) as audience:
        audience.liked = audience.some(3)
        first = audience.come("learning")
        audience.liked = audience.some(3, but=audience.liked)
        return min(first[-1], audience.come("then all tastes change")[-1]) >= 0.85


def catchy(subjects, seed):
    with served(subjects, seed) as audience:
        audience.liked = audience.some(3)
        audience.catchy = audience.some(2, but=audience.liked)
        rates = audience.come("with 2 catchy pages a subject")
        first, last = (statistics.fmean(audience.catchy_places[part]) for part in (slice(200), slice(-WINDOW, None)))
        print(f"  catchy pages in a list: {first:.2f} at first, {last:.2f} at last")
        return rates[-1] >= 0.85 and last <= first


def already_best(_, seed):
    """The dearest case: all four places are well filled, and no two lists share a page."""
    with served(ENTRIES, seed) as audience:
        audience.liked = {url for entry in audience.entries for url in suggested(audience.client, entry)}
        cost = 1 - statistics.fmean(audience.come("the first lists are the best"))
        print(f"  exploring costs {cost:.1%}")
        return cost < 0.05


def main():
    cases = {case.__name__: case for case in (without_impressions, learning, catchy, already_best)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(cases)}; by default all")
    parser.add_argument("--subjects", type=int, default=12, choices=range(2, 13))
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    print(f"{'views, up to':34}" + "".join(f"{views:8,}" for views in range(WINDOW, VIEWS + 1, WINDOW)))
    if missed := [name for name in given.cases or cases if not cases[name](given.subjects, given.seed)]:
        sys.exit(f"Missed: {', '.join(missed)}")


if __name__ == "__main__":
    main()
