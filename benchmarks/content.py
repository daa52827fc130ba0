"""Time and memory of the content model on a simulated site, whole and after one change. Argument: pages (20000)."""

import resource
import sys
import time

import numpy as np

from recommender.catalog.page import Role
from recommender.catalog.page_index import PageIndex
from recommender.content.fitting import ContentFitter
from recommender.content.model import PageKind
from tests.rigs.history import article, catalog_of

WORDS, VOCABULARY = 1000, 200_000
SUBJECT = 50  # pages
MENU = " ".join(f"/category/{number}" for number in range(20))


def text(number, random):
    """A fifth of its words are its subject's."""
    drawn = random.zipf(1.15, WORDS) % VOCABULARY
    drawn[: WORDS // 5] = (drawn[: WORDS // 5] % 500 + number // SUBJECT * 499) % VOCABULARY
    return " ".join(f"w{word}" for word in drawn.tolist())


def post(number, count, random):
    """It has 30 links: the menu, its category, and other pages."""
    words = text(number, random)
    links = [f"/category/{number // SUBJECT}", *(f"/post/{other}" for other in random.integers(count, size=9))]
    return article(f"/post/{number}", words, " ".join(links), MENU, title=words[:30])


def timed(name, fitter, catalog, version):
    pages, began = PageIndex.of(catalog, ()), time.process_time()
    content = fitter.fit(catalog, pages, version)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    print(f"{name:18}{time.process_time() - began:6.2f} s of processor, peak {peak:.0f} MB", flush=True)
    return content, pages


def main():
    count, random = int(sys.argv[1]) if sys.argv[1:] else 20_000, np.random.default_rng(0)
    members = (range(first, min(first + SUBJECT, count)) for first in range(0, count, SUBJECT))
    categories = [
        article(f"/category/{subject}", "", " ".join(f"/post/{number}" for number in held), MENU, Role.LISTING)
        for subject, held in enumerate(members)
    ]
    catalog, fitter = (
        catalog_of(*categories, *(post(number, count, random) for number in range(count))),
        ContentFitter(),
    )
    content, pages = timed(f"{count:,} pages", fitter, catalog, 1)
    timed("one page changed", fitter, catalog := catalog | catalog_of(post(0, count, random)), 2)
    timed("nothing changed", fitter, catalog, 2)
    subjects = np.array([int(url.rpartition("/")[2]) // SUBJECT for url in pages.urls])
    posts = np.flatnonzero(content.kinds == PageKind.CONTENT)
    right = [(subjects[content.rows.row(page).pages[:4]] == subjects[page]).mean() for page in posts]
    print(f"{np.mean(right):.0%} on the subject")


if __name__ == "__main__":
    main()
