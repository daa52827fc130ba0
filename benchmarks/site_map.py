"""Time and memory to map 10,000 pages of three shapes, each in a process of its own, and the time of one answer."""

import multiprocessing
import random
import resource
import statistics
import sys
import time

import msgspec

from recommender.learner.fitting import fit
from recommender.sections.map.section import Map, fit_map
from recommender.sections.visit import Visit
from recommender.settings import Settings
from recommender.suggester import Suggester
from recommender.trails import Trails
from tests.rigs.history import catalog_of, page, table, walks
from tests.rigs.planted import planted, wander

PAGES = 10_000


def planted_groups():
    links, groups = planted(sections=PAGES // 28 + 1)
    urls = {*links, *(url for targets in links.values() for url in targets)}
    menu = " ".join(links["/"][:10])
    return [page(url, " ".join(links.get(url, ())), menu) for url in urls], wander(links, 60_000), groups


def one_list():
    """The worst case for similarity: every two pages are alike, and no two are equal."""
    chance = random.Random(0)
    urls = [f"/{number}" for number in range(PAGES)]
    pages = [page("/", "/a /b"), page("/a", " ".join(urls)), page("/b", " ".join(urls)), *map(page, urls)]
    views = []
    for number, url in enumerate(urls):
        views += walks(range(number * 9, number * 9 + chance.randint(1, 4)), f"/a {url} /b")
        views += walks(range(number * 9 + 4, number * 9 + chance.randint(5, 8)), f"/b {url} /a")
        pages[3 + number] = page(url, " ".join(chance.sample(urls, 2)))
    return pages, views, []


def many_links():
    """A new site with 100 links on each page, and no traffic."""
    chance = random.Random(0)
    urls = ["/", *(f"/{number // 100}/{number}" for number in range(PAGES))]
    popular = [1 / rank for rank in range(1, len(urls) + 1)]
    return [page(url, " ".join(chance.choices(urls, popular, k=60)), " ".join(urls[:40])) for url in urls], [], []


def measure(shape):
    pages, views, groups = shape()
    catalog, views = catalog_of(*pages), table(views)
    trails = Trails.of(views, catalog)
    began = time.process_time()
    site_map = fit_map(trails, catalog)
    built = time.process_time()
    fit_map(trails, catalog, site_map)
    kept = time.process_time()
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"{shape.__name__}: {len(catalog):,} pages, {views.height:,} views")
    print(f"  built in {built - began:.1f} s of CPU, kept in {kept - built:.2f} s, {megabytes:.0f} MB at the peak")
    if groups:
        found = {(kind, frozenset(urls)) for kind, urls in site_map.clusters}
        print(f"  {sum((kind, frozenset(urls)) in found for kind, urls in groups)} of {len(groups)} groups exactly")

    suggester = Suggester(fit(views.head(0), catalog, Settings(), earlier_sections=[Map(site_map)]), Settings())
    explorer = suggester.section(Map).explorer(suggester.context)
    chance, urls, seconds, sizes = random.Random(0), sorted(catalog), [], []
    for _ in range(200):
        trail = chance.sample(urls, 10)
        began = time.process_time()
        sizes.append(len(msgspec.json.encode(explorer.opened(Visit(suggester.context, trail)))))
        seconds.append(time.process_time() - began)
    print(f"  an answer: median {statistics.median(seconds) * 1000:.1f} ms, at most {max(sizes) / 1000:.0f} KB")


def main():
    for shape in (planted_groups, one_list, many_links):
        process = multiprocessing.get_context("spawn").Process(target=measure, args=(shape,))
        process.start()
        process.join()
        if process.exitcode:
            sys.exit(process.exitcode)


if __name__ == "__main__":
    main()
