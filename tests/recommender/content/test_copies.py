import time

import pytest

from recommender.catalog.page import ALREADY, Role
from tests.recommender.test_suggester import shown, suggester
from tests.rigs.history import article, catalog_of, walks


def text(name, subject="jacket"):
    return " ".join(f"{word}{number}" for word in (name, subject) for number in range(12))


def product(url, words, title=None, **about):
    return article(url, words, title=title or url.strip("/"), role=Role.PRODUCT, about=about)


OTHERS = [product(f"/tent{number}", text(f"tent{number}x", "tent")) for number in range(12)]
JACKETS = [product(f"/{name}", text(name)) for name in ("ridge", "moor", "tarn", "crag", "scar")]
COLOURS = ("navy", "moss green", "rust", "slate")


@pytest.mark.parametrize("title", ["Fell jacket, {}", "{} Fell jacket", "Fell ({})"])
def test_the_colours_of_a_product_take_one_place(title):
    colours = [
        product(f"/fell{at}", f"{text('fell')} ridge0 ridge1 {colour} sku{at} ode{at} to{at}", title.format(colour))
        for at, colour in enumerate(COLOURS)
    ]
    source = suggester(walks(range(1, 9), "/ridge /fell0 /fell1 /fell2"), catalog_of(*OTHERS, *JACKETS, *colours))
    for page in "/ridge", "/fell0":
        found = shown(source, page)
        assert (len(found), sum(url.startswith("/fell") for url in found)) == (4, 1)


def test_markup_groups_products_whatever_their_words():
    grouped = [product(f"/fell{at}", f"{text(f'fell{at}x')} ridge0 ridge1 ridge2", group="F") for at in range(4)]
    assert sum("fell" in url for url in shown(suggester([], catalog_of(*OTHERS, *JACKETS, *grouped)), "/ridge")) == 1


@pytest.mark.parametrize(
    "unwanted",
    [
        product("/gone", text("ridge", "gone") + " jacket0", expires=ALREADY),
        article("/gone", "", role=Role.BASKET),
        product("/moor/reviews/add", "write a review of jacket0", "moor"),
        article("/moor?print=1", text("moor"), title="Print"),
        article("/everything", " ".join(f"{name} {text(name)}" for name in ("ridge", "moor", "tarn"))),
    ],
    ids=["sold out", "basket", "annex", "one in print", "several in one"],
)
def test_some_pages_are_not_suggested_though_everyone_goes_there(unwanted):
    views = walks(range(1, 30), f"/ridge {unwanted.url}")
    source = suggester(views, catalog_of(*OTHERS, *JACKETS, unwanted), pin=[unwanted.url])
    assert set(shown(source, "/ridge")) == {"/moor", "/tarn", "/crag", "/scar"}


def test_a_page_below_another_of_its_title_may_be_its_own():
    pages = [article(url, text(name), title="Overview") for url, name in (("/api/", "api"), ("/api/auth/", "auth"))]
    assert {"/api/", "/api/auth/"} <= shown(suggester([], catalog_of(*OTHERS, JACKETS[0], *pages)), "/ridge").keys()


def test_a_page_that_only_has_the_words_of_others_is_no_copy():
    wide = article("/wide", " ".join(text(name) for name in ("ridge", "moor", "tarn")))
    assert "/wide" in shown(suggester([], catalog_of(*OTHERS, *JACKETS, wide)), "/ridge")


def test_a_filter_that_finds_nothing_is_a_listing():
    pages = (
        article("/all", "", "/tarn", role=Role.LISTING, title="All"),
        article("/all?size=9", text("none"), title="All"),
    )
    source = suggester([], catalog_of(*OTHERS, *JACKETS[:3], *pages))
    assert (set(shown(source, "/ridge")), set(shown(source, "/all?size=9"))) == ({"/moor", "/tarn"}, {"/tarn"})


def test_a_page_expires_without_another_fit(clock):
    source = suggester(
        [], catalog_of(*OTHERS, *JACKETS, product("/job", text("ridge", "job"), expires=time.time() + 3600))
    )
    assert "/job" in shown(source, "/ridge")
    assert "/job" in [item.url for item in source.plain("/ridge")]
    clock(1)
    assert (
        set(shown(source, "/ridge"))
        == {item.url for item in source.plain("/ridge")}
        == {"/moor", "/tarn", "/crag", "/scar"}
    )


def test_a_list_does_not_repeat_the_pages_own_pager_or_grid():
    here = product("/here", text("moor", "tarn") + " jacket0 jacket1", in_sight=("/moor", "/tarn"))
    grid = article(
        "/jackets", "", "/ridge /moor /tarn", role=Role.LISTING, about={"in_sight": ("/ridge", "/moor", "/tarn")}
    )
    source = suggester([], catalog_of(*OTHERS, *JACKETS, here, grid))
    assert set(shown(source, "/here")) == {"/ridge", "/crag", "/scar"}
    assert shown(source, "/jackets") == dict.fromkeys(("/here", "/crag", "/scar"), "related")
