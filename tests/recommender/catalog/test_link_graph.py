from hypothesis import given
from hypothesis import strategies as st

from recommender.catalog.link_graph import LinkGraph
from recommender.catalog.page import Link, Page
from recommender.catalog.page_index import PageIndex
from tests.rigs.history import catalog_of, page

URLS = ["/a", "/b", "/c", "/old"]
LINKS = st.builds(
    Link, st.just(""), st.sampled_from([*URLS, "/unknown"]), st.just(""), st.just(""), st.booleans(), st.booleans()
)


@given(st.lists(st.lists(LINKS, max_size=6), min_size=3, max_size=3))
def test_it_has_each_link_that_leads_to_another_known_page(held):
    pages = [Page(url=url, public=True, links=tuple(links)) for url, links in zip(URLS, held, strict=False)]
    catalog = catalog_of(*pages, page("/old", public=False, same_as="/a"))
    graph = LinkGraph.of(catalog, PageIndex.of(catalog, []))
    expected = [
        (source, target, link.in_main, at, sorted(range(len(links)), key=lambda at: not links[at].in_main).index(at))
        for source, links in enumerate(held)
        for at, link in enumerate(links)
        if not link.acts and link.url in URLS and (target := URLS.index(link.url) % 3) != source
    ]
    assert list(zip(*graph, strict=True)) == expected
    best = {link[:2]: link for link in sorted(expected, key=lambda link: -link[4])}
    assert list(zip(*graph.distinct(), strict=True)) == [link for link in expected if best[link[:2]] == link]


def test_a_link_in_the_text_is_not_everywhere_though_every_menu_has_it():
    catalog = catalog_of(page("/a", "/home"), *(page(url, menu="/home") for url in ("/b", "/c", "/d")), bare="/home")
    share, everywhere = LinkGraph.of(catalog, PageIndex.of(catalog, [])).spread(5)
    assert (share.tolist(), everywhere.tolist()) == ([1 / 4, 1, 1, 1], [False, True, True, True])
