from collections import Counter

import pytest

from recommender.store import catalog
from tests.rigs.origin import Answer, page
from tests.rigs.watched import PAGES, article

MINUTE = 1 / 60


def listing(site, *paths):
    return Answer("\n".join(site.server.url + path for path in paths), headers={"Content-Type": "text/plain"})


@pytest.mark.parametrize("where", ["/a", "/", "/sitemap.xml"])
def test_a_view_finds_a_new_page_by_its_source_the_home_page_or_a_sitemap(site, where):
    site.routes["/sitemap.xml"] = listing(site, "/a")
    site.after(0)
    site.routes |= {"/new": article("/new"), "/draft": article("/draft")}
    site.routes[where] = listing(site, "/a", "/new") if "xml" in where else page("Hub", *PAGES, "/new")
    site.view("/new", "/draft", source="/a")
    assert site.after(MINUTE / 6) == []  # they were all fetched a moment ago
    assert "/draft" not in site.after(MINUTE / 3)
    assert site.having("public") == {"/", *PAGES, "/new"}
    assert site.having("appeared") == {"/new"}


def test_a_masked_view_finds_a_new_page_with_an_id(site, site_store):
    new = "/p/8f14e45fceea167a5a36dedd4bea2543"
    site.after(0)
    site.routes |= {new: article("/new"), "/a": page("Hub", *PAGES, new)}
    site.view("/p/_masked_", source="/a")
    assert new in site.after(MINUTE)
    assert catalog.reached(site_store) == {new}
    site.routes["/a"] = page("Hub", *PAGES)
    site.after(48)
    assert catalog.reached(site_store) == set()


def test_a_linked_page_that_was_missing_is_fetched_when_a_visitor_gets_it(site):
    site.routes["/a"] = None
    site.after(0)
    site.view("/a", status=404)
    assert site.after(MINUTE) == []
    site.routes["/a"] = article("/a")
    site.view("/a")
    assert site.after(MINUTE) == ["/a"]
    assert site.having("appeared") == {"/a"}


def test_views_of_public_and_barred_pages_cost_nothing(site):
    site.routes["/robots.txt"] = "User-agent: *\nDisallow: /admin/"
    site.after(0)
    site.view("/", "/a", "/admin/posts", "/logout", "/paper.pdf", source="/b")
    site.after(MINUTE)
    assert site.server.paths() == []


def test_a_page_that_never_becomes_public_prompts_fewer_and_fewer_looks(site):
    site.after(0)
    looks = []
    for minute in range(40):
        site.view("/account")
        looks += [minute for _ in site.after(MINUTE)]
    assert looks[0] == 0
    assert len(looks) <= 8
    assert looks[-1] - looks[-2] >= 10


def test_a_flood_of_views_is_rationed_and_hides_no_new_page(site):
    sources = [f"/p/{number}" for number in range(30)]
    site.routes |= {"/": page("Home", *sources), "/new": article("/new"), **{url: page(url) for url in sources}}
    site.after(0)
    asked = Counter()
    for turn in range(18):
        if turn == 15:
            site.routes["/"] = page("Home", *sources, "/new")
        for source in sources:
            site.view(f"/nothing/{turn}", source=source)
        site.after(MINUTE / 6)
        asked.update(path[:3] for path in site.server.paths())
    assert "/new" in site.having("public")
    assert asked.keys() == {"/", "/p/", "/si", "/ne"}
    assert max(asked["/"], asked["/si"]) <= 3 * 3
    assert asked["/p/"] <= 10 + 3 * 6
