"""A simulated history in which the next page depends on the one before the current, so Markov alone cannot learn it."""

import io
import random
import tempfile
from pathlib import Path

from footpath.storage import open_store
from recommender.importing.job import Choices, ImportJob
from recommender.settings import Settings
from tests.rigs.history import view

KINDS = 8
PAGES = ["/hub", *(f"/{folder}/{kind}" for folder in ("door", "goal", "other") for kind in range(KINDS))]


def shop_trails(count, seed=0):
    """Through a door to the hub, and then mostly to that door's goal."""
    chance = random.Random(seed)
    for _ in range(count):
        kind = chance.randrange(KINDS)
        goal = kind if chance.random() < 0.9 else chance.randrange(KINDS)
        yield [f"/door/{kind}", "/hub", f"/goal/{goal}", f"/other/{chance.randrange(KINDS)}"]


def shop_views(count, first=1):
    return [
        view(visitor, url, visitor * 100 + step)
        for visitor, trail in enumerate(shop_trails(count, first), first)
        for step, url in enumerate(trail)
    ]


def import_shop(folder, count):
    """Make a data folder that holds the site example.org, with this many visits."""
    rows = [
        f"{visitor},{10**9 + visitor * 100 + step},{url}\n"
        for visitor, trail in enumerate(shop_trails(count))
        for step, url in enumerate(trail)
    ]
    settings = Settings(data=str(folder))
    with open_store(settings) as store, tempfile.TemporaryDirectory() as scratch:
        job = ImportJob(store, settings, Choices("example.org"), Path(scratch))
        job.read("shop.csv", io.BytesIO("".join(["visitor,time,url\n", *rows]).encode()))
        job.finish()
