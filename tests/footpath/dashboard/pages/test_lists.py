import csv
import io
import random
from collections import Counter

import pytest

from recommender.impressions import item_id
from recommender.learner.refit import Learner
from recommender.settings import Settings
from recommender.store import catalog
from recommender.store.views import log
from tests.rigs.blog import POSTS, blog
from tests.rigs.dashboard import Dashboard
from tests.rigs.history import view

GOOD, POOR = POSTS[:2]
REASONS = {"reason_pinned": "Recommended by this site", "reason_related": "On a related subject"}


@pytest.fixture
def seen(site_store):
    """Each impression: the device, the page that showed it, the page, the reason, and whether taken and read."""
    chance, views, found = random.Random(0), [], []
    for visitor in range(1, 400):
        here, device = chance.choice([GOOD, POOR]), chance.choice(["phone", "desktop"])
        items = [(POSTS[2], "reason_pinned"), *((url, "reason_related") for url in chance.sample(POSTS[4:9], 2))]
        ids = tuple(item_id(url, place, "next", reason) for place, (url, reason) in enumerate(items))
        views.append(view(visitor, here, device=device, shown=("next",), impressions=ids))
        taken = chance.choice([0, 0, 1, 2]) if chance.random() < (0.8 if here == GOOD else 0.05) else None
        ms = chance.choice([2000, 9999, 10_000, 60_000])
        if taken is not None:
            views.append(view(visitor, items[taken][0], source=here, suggested="next", active_ms=ms, impressions=()))
        found += [(device, here, *item, at == taken, at == taken and ms >= 10_000) for at, item in enumerate(items)]
    log.append(site_store, [*views, view(500, GOOD, shown=("next",)), view(501, GOOD)])
    catalog.CatalogWriter(site_store).save(list(blog().values()))
    Learner(site_store, Settings()).refit(hurry=True)
    return found


@pytest.fixture
def dashboard(store, site_store, seen):
    return Dashboard(store, site_store)


def counts(rows, key):
    sums = [Counter(key(row) for row in rows if wanted(row)) for wanted in (bool, lambda r: r[4], lambda r: r[5])]
    return {name: tuple(one[name] for one in sums) for name in sums[0]}


def listed(rows, *keys):
    figures = {tuple(row[key] for key in keys): (row["shown"], row["taken"], row["read"]) for row in rows}
    return {key if len(keys) > 1 else key[0]: found for key, found in figures.items() if found[0]}


@pytest.mark.parametrize("device", ["", "phone"])
def test_each_breakdown_counts_what_was_shown_taken_and_read(dashboard, seen, device):
    data, rows = dashboard.data("lists", device=device), [row for row in seen if row[0].startswith(device)]
    tables = data["tables"]
    assert tuple(data["figures"][name] for name in ("shown", "taken", "read")) == counts(rows, bool)[True]
    assert listed(tables["suggested_pages"], "page") == counts(rows, lambda row: row[2])
    assert listed(tables["pages_that_show_them"], "page") == counts(rows, lambda row: row[1])
    assert listed(tables["reasons"], "reason") == counts(rows, lambda row: REASONS[row[3]])
    assert listed(tables["pins"], "page") == {POSTS[2]: counts(rows, lambda row: row[2])[POSTS[2]]}
    assert data["notes"] == ["For 1 earlier view it is unknown which suggestions were seen."][: not device]


def test_the_review_has_every_list_worst_first(dashboard, seen):
    rows = dashboard.data("lists")["tables"]["every_page_s_list"]
    pages = list(dict.fromkeys(row["page"] for row in rows))
    assert (pages[0], pages[-1], set(pages)) == (POOR, GOOD, set(blog()))
    assert listed(rows, "page", "suggestion").items() <= counts(seen, lambda row: row[1:3]).items()
    assert listed(rows, "page", "suggestion")
    as_csv = list(csv.DictReader(io.StringIO(dashboard.text("lists.csv", table="every_page_s_list")[1:])))
    assert [(row["page"], row["suggestion"]) for row in as_csv] == [(row["page"], row["suggestion"]) for row in rows]


def test_a_pages_report_shows_its_list_and_what_it_held_before(dashboard, seen):
    rows = dashboard.data("pages", url=GOOD)["tables"]["suggested_here"]
    assert listed(rows, "suggestion") == counts([row for row in seen if row[1] == GOOD], lambda row: row[2])
    assert [row["reason"] == "Not in the list now" for row in rows] == [False] * 4 + [True] * (len(rows) - 4)


def test_a_suggestion_that_many_read_should_be_a_link(dashboard, seen):
    [found] = dashboard.data("fixes")["tables"]["should_be_links"]
    shown, taken, read = counts(seen, lambda row: row[1:3])[GOOD, POSTS[2]]
    assert (found["page"], found["visitors"]) == (POSTS[2], taken)
    assert f"shown {shown} times. Of those, {taken} were taken and {read} read" in found["evidence"]


def test_earlier_views_are_unknown_and_not_nothing(store, site_store):
    log.append(site_store, [view(1, GOOD, shown=("next",))])
    assert set(Dashboard(store, site_store).data("lists")["figures"].values()) == {None}
