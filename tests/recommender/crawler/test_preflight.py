import pytest

from recommender.crawler.preflight import crawl_problem
from recommender.settings import Settings
from recommender.site import Site
from tests.rigs.origin import Answer, page

HOME = page("Home", "/a")


def moved(to):
    return Answer(status=302, headers={"Location": to})


@pytest.mark.parametrize(
    ("routes", "words"),
    [
        ({"/": HOME, "/robots.txt": "User-agent: *\nDisallow: /"}, "User-agent: FootpathBot"),
        ({"/": HOME, "/robots.txt": "User-agent: *\nDisallow: /a"}, "robots.txt forbids"),
        ({"/": HOME, "/robots.txt": Answer(status=500)}, "robots.txt cannot be read"),
        ({"/": Answer(status=401)}, "crawl_headers"),
        ({"/": moved("/login?next=/")}, "crawl_headers"),
        ({"/": page("Home", "/a", head='<meta name="robots" content="noindex">')}, "noindex"),
        ({"/": moved("https://www.example.invalid/en/")}, "redirects to https://www.example.invalid. Use"),
        ({"/": page("App", "/")}, "public_paths"),
        ({"/": Answer(status=503)}, "site is up"),
        ({}, "answers 404"),
    ],
)
def test_it_names_the_cause_and_the_remedy(origin, routes, words):
    assert words in crawl_problem(Site.at(origin(routes).url), Settings())


@pytest.mark.parametrize(
    "routes",
    [
        {"/": HOME},
        {"/": moved("/en/"), "/en/": HOME},
        {"/": page("App"), "/sitemap.xml": "<urlset><url><loc>/a</loc></url></urlset>"},
    ],
)
def test_a_site_with_a_way_in_has_none(origin, routes):
    assert crawl_problem(Site.at(origin(routes).url), Settings()) is None


def test_certificates_and_dead_servers(origin, authority):
    server = origin({"/": HOME}, authority)
    site = Site.at(server.url)
    assert "origin_ca" in crawl_problem(site, Settings())
    assert crawl_problem(site, Settings(origin_ca=authority.path)) is None
    server.close()
    assert "site is up" in crawl_problem(site, Settings())
