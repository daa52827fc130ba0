import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.catalog.page import Link, Page
from recommender.sections.map.hierarchy import MAX_LEVELS
from recommender.sections.map.section import fit_map
from recommender.trails import Trails
from tests.rigs.history import catalog_of, page, table, view, walks

MENU = "/ /shop /help"


def fitted(catalog, views=(), before=None):
    return fit_map(Trails.of(table(views), catalog), catalog, before)


def parents(site_map):
    nodes = enumerate(site_map.nodes[1:], 1)
    return {node.url: site_map.page_above(number).url for number, node in nodes if node.kind == "page"}


def cluster_titles(site_map):
    return [node.title for node in site_map.nodes if node.kind != "page"]


def small_site():
    return catalog_of(
        page("/", menu=MENU),
        page("/shop", "/tea /cups", MENU),
        page("/help", "/returns /tea", MENU),
        *(page(url, menu=MENU) for url in ("/tea", "/cups", "/returns", "/help/unlinked", "/unlinked")),
    )


def test_a_new_site_is_mapped_by_its_links_and_paths_in_its_own_order():
    site_map = fitted(small_site())
    assert list(parents(site_map).items())[:3] == [("/shop", "/"), ("/help", "/"), ("/unlinked", "/")]
    expected = {"/cups": "/shop", "/returns": "/help", "/help/unlinked": "/help"}
    assert expected.items() <= parents(site_map).items()


def test_traffic_outweighs_links_and_a_near_tie_goes_to_the_last_map():
    catalog, by_help = small_site(), walks(range(10), "/ /help /tea")
    first = fitted(catalog, by_help)
    assert parents(first)["/tea"] == "/help"
    close = by_help + walks(range(10, 23), "/ /shop /tea")
    assert parents(fitted(catalog, close))["/tea"] == "/shop"
    assert parents(fitted(catalog, close, first))["/tea"] == "/help"
    assert parents(fitted(catalog, by_help + walks(range(10, 50), "/ /shop /tea"), first))["/tea"] == "/shop"


def test_the_map_is_kept_until_the_pages_change_or_the_views_have_grown_or_aged():
    catalog, views = small_site(), walks(range(10), "/ /help /tea")
    first = fitted(catalog, views)
    assert fitted(catalog, views + walks([11], "/ /shop /tea"), first) is first
    assert fitted(catalog, [*views, view(12, "/", 200_000)], first) is not first
    assert "/tea" not in parents(fitted(catalog | {"/tea": page("/tea", public=False)}, views, first))
    renamed = fitted(catalog | {"/tea": page("/tea", menu=MENU, title="Teas")}, views, first)
    assert "Teas" in [node.title for node in renamed.nodes]


def test_a_private_page_changes_neither_titles_nor_structure():
    links = tuple(Link("id", url, "Secret plan", "Secret heading", True) for url in ("/tea", "/cups", "/returns"))
    private = small_site() | {"/secret": Page(url="/secret", public=False, title="Secret", links=links)}
    site_map = fitted(private, walks(range(30), "/ /secret /tea /secret /cups /secret /returns"))
    assert site_map.nodes == fitted(small_site()).nodes
    assert b"secret" not in msgspec.json.encode(site_map).lower()


def listed(*entries):
    """A site whose page /list links to three pages given as (url, title, link text, heading)."""
    links = tuple(Link("id", url, text, heading, True) for url, _, text, heading in entries)
    listing = Page(url="/list", public=True, title="List", links=(*links, Link("id", "/other", "", "", True)))
    others = [page(url, title=title) for url, title, _, _ in entries]
    return fitted(catalog_of(page("/", "/list /side"), page("/side", "/other"), listing, *others, bare="/other"))


def test_clusters_are_titled_by_a_heading_titles_a_folder_or_link_texts():
    names = ["Ash", "Birch", "Cedar"]
    cases = {
        "Native trees": [(f"/{name}", name, name, "Native trees¶") for name in names],
        "Planting": [(f"/{name}", f"Planting the {name}", name, "List") for name in names],
        "Tree guide": [(f"/tree-guide/{name}", name, name, "") for name in names],
        "Seedlings": [(f"/{name}", name, f"{name} seedlings", "") for name in names],
    }
    assert {title: cluster_titles(listed(*entries)) for title, entries in cases.items()} == {t: [t] for t in cases}
    assert cluster_titles(listed(*[(f"/{name}", f"The {name}", "Read more", "") for name in names])) == []


def test_the_heading_of_a_whole_page_or_a_letter_of_an_index_is_no_title():
    for heading in ("The list", "A"):
        assert cluster_titles(listed(*[(f"/{name}", name, name, heading) for name in ("Ash", "Asp", "Alder")])) == []


def test_an_index_of_the_whole_site_does_not_draw_pages_out_of_their_folder():
    pages = page("/", "/all /docs/"), page("/all", "/docs/deep"), page("/docs/", "/docs/part")
    site_map = fitted(catalog_of(*pages, page("/docs/part", "/docs/deep"), bare="/docs/deep"))
    assert parents(site_map)["/docs/deep"] in ("/docs/", "/docs/part")


def test_a_chain_of_pages_does_not_make_an_endless_depth():
    site_map = fitted(catalog_of(page("/", "/0"), *(page(f"/{n}", f"/{n + 1}") for n in range(1200))))
    assert max(len(site_map.path_to(number)) for number in range(len(site_map.nodes))) == MAX_LEVELS + 1


URLS = st.sampled_from("/ /a /a/ /a.html /a/a.html /a/a/ /a/b /a/b?x=1 /b /b/c/d /c /d /e /f /?p=1".split())


@pytest.mark.slow
@settings(max_examples=60)
@given(
    st.dictionaries(URLS, st.tuples(st.lists(URLS, max_size=6), st.booleans())),
    st.lists(st.lists(URLS, max_size=6), max_size=6),
)
def test_every_public_page_is_there_once_below_its_parent(pages, trails):
    catalog = catalog_of(*(page(url, " ".join(links), public=public) for url, (links, public) in pages.items()))
    views = [entry for number, trail in enumerate(trails) for entry in walks([number], " ".join(trail))]
    nodes = fitted(catalog, views, fitted(catalog)).nodes
    assert sorted(node.url for node in nodes if node.kind == "page") == sorted(u for u in pages if pages[u][1])
    assert all(0 <= node.parent < number for number, node in enumerate(nodes[1:], 1))
    assert len({node.id for node in nodes}) == len(nodes)
