import pytest

from recommender.crawler import dead_ends
from recommender.store import catalog
from tests.rigs.origin import Answer, page

NAMES = [f"{one}{other}" for one in "bcdfg" for other in "aeiou"]
NOINDEX = '<meta name="robots" content="noindex">'


def wiki(tool, answer):
    """Articles in a ring, each with a link to a tool of its own."""
    routes = {"/": page("Home", "/wiki/ba"), "/login": page("Log in", body='<form><input type="password"></form>')}
    for name, following in zip(NAMES, [*NAMES[1:], NAMES[0]], strict=True):
        routes[f"/wiki/{name}"] = page(name, tool.format(name), f"/wiki/{following}")
        routes[tool.format(name)] = answer(name)
    return routes


@pytest.mark.parametrize(
    ("tool", "answer"),
    [
        ("/w?action=history&title={}", lambda _: page("History", head=NOINDEX)),
        ("/wiki/Talk:{}", lambda _: None),
        ("/wiki/{}/edit", lambda _: Answer(status=302, headers={"Location": "/login"})),
        ("/print/{}", lambda name: page(name, head=f'<link rel="canonical" href="/wiki/{name}">')),
    ],
)
def test_tools_are_only_sampled_and_leave_the_budget_to_content(origin, crawl, site_store, tool, answer):
    server = origin(wiki(tool, answer))
    assert crawl(server, crawl_max_pages=len(NAMES) + 8) >= {f"/wiki/{name}" for name in NAMES}
    assert sum(tool.format(name) in server.paths() for name in NAMES) <= dead_ends.TOOL_TRIES + 2
    assert catalog.status(site_store).refusals["like others that are not public"] >= 15


def test_a_redirect_or_a_duplicate_that_is_the_way_to_content_is_followed(origin, crawl):
    routes = {"/": page("Home", *(f"/{way}/{name}" for way in ("go", "shelf") for name in NAMES))}
    for name in NAMES:
        routes[f"/go/{name}"] = Answer(status=301, headers={"Location": f"/post/{name}"})
        routes[f"/shelf/{name}"] = page(name, head=f'<link rel="canonical" href="/item/{name}">')
        routes[f"/post/{name}"] = routes[f"/item/{name}"] = page(name)
    assert crawl(origin(routes)) == {url for url in routes if "/go/" not in url}


def test_content_comes_before_menus(origin, crawl):
    home = page("Home", "/a").replace("<main>", '<nav><a href="/menu">Menu</a></nav><main>')
    server = origin({"/": home, "/a": page("A", "/b"), "/b": page("B"), "/menu": page("Menu")})
    assert crawl(server, crawl_max_pages=3) == {"/", "/a", "/b"}


@pytest.mark.parametrize("how", ["view", "sitemap", "sample"])
def test_a_shape_that_was_given_up_comes_back_with_its_first_public_page(site, how):
    members = [f"/club/{name}" for name in NAMES]
    site.routes |= {"/": page("Home", *members), **{url: page(url, head=NOINDEX) for url in members}}
    skipped = sorted(set(members) - set(site.after(0)))
    assert len(skipped) >= len(members) - dead_ends.TRIES - 2
    opened = members if how == "sample" else skipped
    site.routes |= {url: page(url) for url in opened}
    if how == "view":
        site.view(skipped[0])
    elif how == "sitemap":
        site.routes["/sitemap.xml"] = site.server.url + skipped[0]
    site.after(0.01 if how == "view" else 25)
    assert site.having("public") == {"/", *opened}
