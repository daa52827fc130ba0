"""Which ids an import keeps, with no crawl."""

import random
import uuid

import pytest

from recommender.store.catalog import CatalogWriter
from recommender.store.views import imports
from tests.rigs.logs import FIREFOX, line

DRAW = random.Random(0)
NUMBERS = [str(number) for number in DRAW.sample(range(10**8, 10**9), 300)]
TOKENS = [str(uuid.UUID(int=DRAW.getrandbits(128))) for _ in range(300)]


def table(trails, start=0):
    rows = [
        f"v{visitor},{10**9 + visitor * 100 + step},{url}\n"
        for visitor, trail in enumerate(trails, start)
        for step, url in enumerate(trail)
    ]
    return "".join(["visitor,time,url\n", *rows])


def shopping(pages, visitors, each):
    """Few pages are popular, and most are opened by a handful."""
    draw, weights = random.Random(1), [1 / (rank + 5) for rank in range(len(pages))]
    return [draw.choices(pages, weights, k=each) for _ in range(visitors)]


def stored(importer):
    return {url for (url,) in importer.views("url")}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("visitors", "each"), [(60, 4), (600, 3), (3000, 1)], ids=["small", "most under ten", "one page each"]
)
def test_pages_that_strangers_share_stay_apart(importer, visitors, each):
    forms = dict.fromkeys(["/item/{}", "/artikel/{}/green-tea", "/phones/{}.html", "/shop.php?p={}"], NUMBERS)
    forms |= dict.fromkeys(["/video/{}", "/watch?v={}", "/key-rings/{}"], TOKENS)
    trails = [one for form, ids in forms.items() for one in shopping(list(map(form.format, ids)), visitors, each)]
    importer(table(trails))
    assert stored(importer) == {url for trail in trails for url in trail}


def test_numbered_pages_that_each_have_two_strangers_stay_apart(importer):
    importer(table([[f"/p/{number}"] for number in NUMBERS * 2]))
    assert len(stored(importer)) == len(NUMBERS)


def test_secrets_stay_masked_beside_products_that_the_same_people_open(importer):
    trails = shopping([f"/p/{number}" for number in NUMBERS], 300, 4)
    products, draw = {url for trail in trails for url in trail}, random.Random(2)
    for trail, number, token in zip(trails, NUMBERS, TOKENS, strict=True):
        trail += [f"/orders/{number}", f"/kvittering/{number}", f"/p/{token}", f"/reset/{token}"]
        trail += [f"/{folder}/{draw.choice(TOKENS[:20])}" for folder in ("share", "share", "invite")]
    importer(table(trails))
    folders = "orders", "kvittering", "p", "reset", "share", "invite"
    assert stored(importer) == products | {f"/{folder}/_masked_" for folder in folders}


PRIVATE = {
    "a phone and a laptop": [[f"/x/{one}"] for one in NUMBERS + NUMBERS[:180] + NUMBERS[:40]],
    "three each, half on two devices": [[f"/x/{one}" for one in NUMBERS[at % 100 :: 100]] for at in range(150)],
    "staff who open all": [[f"/x/{one}"] for one in NUMBERS] + [[f"/x/{one}" for one in NUMBERS]] * 3,
    "agents who open some": [[f"/x/{n}"] for n in NUMBERS] + [[f"/x/{n}" for n in NUMBERS[k::20]] for k in range(20)],
    "sent to five friends": [[f"/x/{one}"] for one in TOKENS for _ in range(6)],
    "a team's documents": [[f"/x/{one}" for one in DRAW.sample(TOKENS[:30], 8)] for _ in range(8)],
    "orders that are often checked": [[f"/account/orders/view/{one}"] for one in NUMBERS for _ in range(4)],
}  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize("trails", PRIVATE.values(), ids=PRIVATE)
def test_pages_of_a_few_related_people_stay_masked(importer, trails):
    importer(table(trails))
    assert [url.rpartition("/")[2] for url in stored(importer)] == ["_masked_"]


def test_links_that_were_posted_in_public_do_not_open_the_others(importer):
    importer(table([[f"/x/{one}"] for one in TOKENS + TOKENS[:5] * 200]))
    assert stored(importer) == {"/x/_masked_", *(f"/x/{one}" for one in TOKENS[:5])}


@pytest.mark.slow
def test_colleagues_at_one_address_are_no_strangers(importer):
    def log(address):
        trails = shopping([f"/x/{number}" for number in NUMBERS], 18, 4)
        return "".join(
            line(visitor * 400 + step * 37 + step**3, url, address=address(visitor), agent=f"{FIREFOX} {visitor}")
            for visitor, trail in enumerate(trails)
            for step, url in enumerate(trail)
        )

    importer(log(lambda _: "192.0.2.1"))
    assert stored(importer) == {"/x/_masked_"}
    importer.empty()
    importer(log(lambda visitor: f"192.0.2.{visitor}"))
    assert "/x/_masked_" not in stored(importer)


def test_a_family_stays_open_until_its_import_is_undone(importer):
    first = importer(table(shopping([f"/p/{number}" for number in NUMBERS], 100, 4)))
    importer(table([["/p/123456789"]], 1000))
    imports.undo(importer.site, first.number)
    importer(table([["/p/987654321"]], 2000))
    assert stored(importer) == {"/p/123456789", "/p/_masked_"}


def test_a_public_page_is_no_search_and_a_popular_search_is_one(importer):
    CatalogWriter(importer.site).set_reached(["/sql/query/joins"], True)
    importer(table([["/sql/query/joins", "/sql/query/joins?q=inner", "/search/tea"]] * 10 + [["/search/gout"]]))
    assert set(importer.views("url", "search")) == {
        ("/sql/query/joins", ""),
        ("/sql/query/joins?q=_masked_", "_masked_"),
        ("/search/tea", "_masked_"),
        ("/search/_masked_", "_masked_"),
    }
