import pytest

from recommender.sections.map import paths
from recommender.sections.map.outline import outline, topics
from recommender.trails import Trails
from tests.rigs.history import table, walks


def outlined(views):
    return outline(Trails.of(table(views), {}), {})


def test_a_branch_counts_all_below_it_and_each_visitor_once():
    home = outlined(walks(range(3), "/ /shop/ /shop/tea /shop/") + walks([7], "/ /help/ /help/returns"))
    shop = next(branch for branch in home.walk() if branch.url == "/shop/")
    assert (home.pages, home.views, home.visitors, home.own_views) == (5, 15, 4, 4)
    assert (shop.title, shop.pages, shop.views, shop.visitors, shop.own_views) == ("Shop", 2, 9, 3, 6)
    assert topics(home) == {"/": "/", "/shop/": "Shop", "/shop/tea": "Shop", "/help/": "Help", "/help/returns": "Help"}


def test_a_second_address_of_the_home_page_does_not_take_the_site_below_it():
    views = [
        entry
        for start, visitors in (("/", range(5)), ("/start.html", range(10, 40)))
        for offset, section in enumerate(("/a /a1", "/b /b1"))
        for entry in walks([visitor + 100 * offset for visitor in visitors], f"{start} {section}")
    ]
    found = topics(outlined(views + walks(range(500, 505), "/ /a /start.html")))
    assert (found["/a1"], found["/b1"], found["/start.html"]) == ("A", "B", "Start")


def test_no_pages_make_no_map():
    assert outlined([]) is None


@pytest.mark.parametrize(
    ("url", "title"),
    [
        ("/missions/mission-sts-69.html", "Mission STS 69"),
        ("/caf%C3%A9_menu/", "Café menu"),
        ("/orders/17", "Orders 17"),
        ("/shop?product=5", "Shop (product=5)"),
        ("/", "/"),
        ("frontpage", "frontpage"),
    ],
)
def test_titles_from_paths(url, title):
    assert paths.title(url) == title
