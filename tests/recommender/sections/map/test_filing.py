import pytest
from msgspec.structs import replace

from recommender.sections.map.section import Map
from tests.recommender.test_suggester import suggester
from tests.rigs.blog import POSTS, SUBJECTS, blog, subject_of


def dated(url):
    return f"/2026/{POSTS.index(url) // 4 + 1}{url}" if url in POSTS else url


@pytest.mark.parametrize("moved", [dated, str], ids=["in folders by month", "at the top"])
def test_posts_hang_below_their_category_and_months_come_last(moved):
    catalog = {
        moved(url): replace(page, url=moved(url), links=tuple(replace(one, url=moved(one.url)) for one in page.links))
        for url, page in blog().items()
    }
    tree = suggester([], catalog).section(Map).tree
    above = {node.url: tree.page_above(at).url for at, node in enumerate(tree.nodes) if at and node.kind == "page"}
    assert {url: above[moved(url)] for url in POSTS} == {url: f"/category/{subject_of(url)}/" for url in POSTS}
    top = [url for url in above if above[url] == "/"]
    assert set(top[:-7]) == {"/about/", "/contact/", *(f"/category/{name}/" for name in SUBJECTS)}
