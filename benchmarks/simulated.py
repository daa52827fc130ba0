"""A simulated site of any size, and a table of visits to it."""

import numpy as np
import polars as pl

LINKS = 40
MEAN_VISIT = 5


def url(page):
    return f"/section-{page // 100}/page-{page}"


def links(pages):
    """Half of a page's links stay in its section, and half go anywhere, most often to a few popular pages."""
    random = np.random.default_rng(0)
    near = np.arange(pages)[:, None] // 100 * 100 + random.integers(0, 100, (pages, LINKS))
    far = (random.random((pages, LINKS)) ** 2 * pages).astype(int)
    return np.where(np.arange(LINKS) % 2, near, far) % pages


def views(count, pages):
    """Visitors favour early links, and a link that depends on the page that they came from."""
    random, targets = np.random.default_rng(1), links(pages)
    visit = np.arange(int(count / MEAN_VISIT * 1.05))
    visitor = random.integers(0, len(visit) // 2, len(visit))
    page = before = (random.random(len(visit)) ** 3 * pages).astype(int)
    parts = []
    while len(visit):
        parts.append(
            pl.DataFrame({"visitor": visitor[visit], "time": 10**9 + visit * 20 + len(parts) * 15, "page": page})
        )
        link = np.where(
            random.random(len(page)) < 0.3, before % LINKS, (random.random(len(page)) ** 3 * LINKS).astype(int)
        )
        stays = random.random(len(page)) > 1 / MEAN_VISIT
        visit, before, page = visit[stays], page[stays], targets[page, link][stays]
    table = pl.concat(parts).sort("time").head(count)
    return table.select("visitor", "time", url=pl.Series(map(url, range(pages))).gather(table["page"]))
