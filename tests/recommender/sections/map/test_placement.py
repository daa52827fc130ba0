import pytest
from msgspec.structs import replace

from recommender.catalog.page import Link, Page
from recommender.sections.map.section import Map
from tests.recommender.sections.map.test_section import fitted, parents
from tests.recommender.test_suggester import suggester
from tests.rigs.blog import POSTS, SUBJECTS, blog, subject_of
from tests.rigs.history import catalog_of

CHAPTERS = {
    "/text": ["/string", "/re", "/difflib"],
    "/maths": ["/math", "/random", "/sums"],
    "/files": ["/path", "/glob", "/stat"],
}
ORDER = [url for chapter, pages in CHAPTERS.items() for url in (chapter, *pages)]
EXPECTED = {url: chapter for chapter, pages in CHAPTERS.items() for url in pages} | dict.fromkeys(CHAPTERS, "/")


def page(url, named=(), others=(), menu=()):
    """It links to the `named` pages by their titles, and to the `others` in words of its own."""
    links = [Link("id", to, "Menu", "", False) for to in menu]
    links += [Link("id", to, f"From {url}", "", True) for to in others]
    links += [Link("id", to, f"Title of {to}", "", True) for to in named]
    return Page(url=url, public=True, title=f"Title of {url}", links=tuple(links))


def test_a_table_of_contents_gives_chapters_whatever_else_the_pages_link_to():
    pages = [page(url, CHAPTERS.get(url, ()), ORDER[at + 1 : at + 3]) for at, url in enumerate(ORDER)]
    referring = page("/string", ["/re"]), page("/text", ["/maths", *CHAPTERS["/text"]])
    assert parents(fitted(catalog_of(page("/", ORDER), *pages, *referring))) == EXPECTED


def test_so_do_breadcrumbs_at_any_depth():
    menu, above = ["/", "/about", "/files"], EXPECTED | {"/maths": "/text"}

    def crumbs(url):
        return [*crumbs(above[url]), above[url]] if url in above else []

    pages = [page(url, (), [one for one in above if above[one] == url], [*menu, *crumbs(url)]) for url in ORDER]
    site = catalog_of(page("/", sorted(ORDER), menu=menu), page("/about", ["/re"], menu=menu), *pages)
    assert parents(fitted(site)) == above | {"/about": "/"}


@pytest.mark.parametrize(
    "related",
    [lambda at: ORDER[at + 1 : at + 2], lambda at: ORDER[at + 1 : at + 3], lambda at: ORDER[:4], lambda at: ORDER],
    ids=["the next", "the next two", "the latest", "all"],
)
def test_links_between_the_posts_of_a_list_make_no_chapters(related):
    pages = [page(url, related(at), menu=["/", *ORDER[:3]]) for at, url in enumerate(ORDER)]
    assert set(parents(fitted(catalog_of(page("/", ORDER), *pages))).values()) == {"/"}


def dated(url):
    return f"/2026/{POSTS.index(url) // 4 + 1}{url}" if url in POSTS else url


@pytest.mark.parametrize("moved", [dated, str], ids=["in folders by month", "at the top"])
def test_posts_hang_below_their_category_and_months_come_last(moved):
    catalog = {
        moved(url): replace(page, url=moved(url), links=tuple(replace(one, url=moved(one.url)) for one in page.links))
        for url, page in blog().items()
    }
    tree = suggester([], catalog).section(Map).tree.unpacked()
    above = {node.url: tree.page_above(at).url for at, node in enumerate(tree.nodes) if at and node.kind == "page"}
    assert {url: above[moved(url)] for url in POSTS} == {url: f"/category/{subject_of(url)}/" for url in POSTS}
    top = [url for url in above if above[url] == "/"]
    assert set(top[:-7]) == {"/about/", "/contact/", *(f"/category/{name}/" for name in SUBJECTS)}
