import pytest

from tests.recommender.catalog.test_products import about

PICTURES = '<a href="/a"><img src="/a.jpg"></a><a href="/b"><img src="/b.jpg"></a>'


@pytest.mark.parametrize(
    ("main", "head", "pages"),
    [
        ('<a rel="prev" href="/a">Lids</a> <a rel="next" href="/b">Pots</a>', "", "/a /b"),
        ('<nav><a href="/a">Lids</a></nav>', '<link rel="prev" href="/a"><link rel="next" href="/b">', "/a"),
        ('<a accesskey="p" href="/a">Lids</a><a accesskey="u" href="/b">Pots</a>', "", "/a /b"),
        ('<nav><a class="pagination-nav__link--prev" href="/a">Lids</a></nav>', "", "/a"),
        ('<div class="nav-next"><a href="/b">Pots</a></div>', "", "/b"),
        ('<div><a href="/a">← Lids</a><a href="/b">Next: Pots</a></div>', "", "/a /b"),
        ('<div><a href="/a">Article précédent</a></div><div><a href="/b">Weiter</a></div>', "", "/a /b"),
        (f"<div>{PICTURES}</div>", "", "/a /b"),
        ("".join(f'<a class="card" href="/{name}"><h2>Lids</h2></a>' for name in "ab"), "", "/a /b"),
        ('<ul class="related-posts"><li><a href="/a">Lids</a></ul>', "", "/a"),
        ('<aside><a rel="next" href="/a">Lids</a><a href="/b">Pots</a><a href="/c">Pans</a></aside>', "", ""),
        (f"<aside>{PICTURES}</aside>", "", ""),
        ('<a href="/a"><img src="/a.jpg"></a>', "", ""),
        ('<ul><li><a href="/a">Next steps</a><li><a href="/b">Read more →</a></ul>', "", ""),
        ('<p>A generator gives its following value when you call <a href="/a">next</a> on it.</p>', "", ""),
    ],
)
def test_a_page_offers_its_pager_and_its_grid(main, head, pages):
    assert about(main, head).in_sight == tuple(pages.split())
