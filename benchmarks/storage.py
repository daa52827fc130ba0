"""Redis's memory for each tracked view: ./run bench storage [VIEWS]"""

import random
import sys
import tempfile
import time
from pathlib import Path

from recommender.impressions import item_id
from recommender.store.redis.connection import Store
from recommender.store.redis.local_server import PrivateRedis
from recommender.store.views import log, upkeep
from recommender.store.views.table import opened
from recommender.view import View

PAGES = [f"/section-{n % 40}/a-page-with-a-title-of-ordinary-length-{n}/" for n in range(10_000)]
REASONS = ["reason_next", "reason_similar", "reason_popular"]


def listed(page, chance):
    """A page's list of five, all seen. Its last two are trials among ten, as if every page were that busy."""
    ranks = [0, 1, 2, *chance.sample(range(3, 13), 2)]
    others = [(page * 31 + rank * 997) % len(PAGES) for rank in ranks]
    return tuple(item_id(PAGES[other], place, "next", REASONS[other % 3]) for place, other in enumerate(others))


def visit(chance, now):
    """Five views, each reported when it begins and when it ends."""
    visitor, source, link = chance.getrandbits(64), None, None
    for _ in range(5):
        now += chance.randrange(60_000_000)
        page = int(len(PAGES) * chance.random() ** 3)
        url, click = PAGES[page], f"{chance.getrandbits(32):08x}-0"
        begun = {"view": chance.randbytes(16), "visitor": visitor, "time": now, "url": url, "device": "desktop"}
        begun |= {"source": source, "link": link}
        yield View(**begun, stored=now + chance.randrange(9999), active_ms=0, scrolls=0, depth=0, copies=0)
        totals = {"active_ms": chance.randrange(90_000), "scrolls": chance.randrange(9), "depth": chance.randrange(101)}
        totals["impressions"] = listed(page, chance)
        yield View(**begun, stored=now + 60_000_000, copies=0, shown=("next",), clicks=(click,), **totals)
        source, link = url, click


def main(views=1_000_000):
    chance, began = random.Random(0), time.time_ns() // 1000
    with tempfile.TemporaryDirectory() as folder, PrivateRedis(Path(folder)).attached() as url:
        site = Store(url).add_site("bench.example")
        empty = site.redis.info("memory")["used_memory"]
        for first in range(0, views // 5, 2000):
            reports = [report for n in range(first, first + 2000) for report in visit(chance, began + n * 10**6)]
            log.append(site, reports)
            # These visits would be over by now.
            site.redis.delete(*site.redis.keys("*:recent:*"))
            # An entry holds ten reports here and one in real traffic, so sealing comes at a tenth as many.
            upkeep.seal(site, entries=upkeep.SEAL_ENTRIES // 10)
        used = site.redis.info("memory")["used_memory"] - empty
        clock = time.perf_counter()
        count = opened(site).between().height
        print(f"{count:,} views take {used / count:.0f} bytes each in Redis")
        print(f"Reading them all: {time.perf_counter() - clock:.1f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
