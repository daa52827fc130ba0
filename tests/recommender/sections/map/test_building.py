import pytest

from tests.recommender.sections.map.test_section import fitted
from tests.rigs.history import catalog_of, page


def site(lists):
    """The home page leads to each list, and a list to so many pages of its own."""
    below = {url: [f"/{at}-{number}" for number in range(size)] for at, (url, size) in enumerate(lists.items())}
    leaves = [page(url) for urls in below.values() for url in urls]
    return catalog_of(page("/", " ".join(lists)), *(page(url, " ".join(below[url])) for url in lists), *leaves)


@pytest.mark.parametrize(
    ("lists", "expected"),
    [
        ({"/tea": 2, "/cups": 3, "/about": 0}, True),
        ({f"/shelf{number}": 60 for number in range(5)}, True),
        ({f"/post{number}": 0 for number in range(9)}, False),
        ({"/blog": 20, "/about": 0}, False),
        ({"/blog": 200, "/tea": 2, "/cups": 3}, False),
        ({f"/page/{number}/": 10 for number in range(2, 6)}, False),
    ],
)
def test_a_map_has_a_shape_when_most_pages_are_in_parts_of_a_fair_size(lists, expected):
    assert fitted(site(lists)).has_shape == expected


@pytest.mark.parametrize(("address", "expected"), [("/{}/{}", True), ("/{}-{}", False)])
def test_clusters_give_a_shape_by_a_folder_but_not_by_a_word_that_titles_share(address, expected):
    titles = {address.format(word, name): f"{word} {name}" for word in ("Notes", "Thoughts") for name in "abcd"}
    pages = [page(url, "/w /x" if "Notes" in url else "/y /z", title=title) for url, title in titles.items()]
    site_map = fitted(catalog_of(page("/", " ".join([*titles, "/w /x /y /z"])), *pages, bare="/w /x /y /z"))
    assert sorted(node.title for node in site_map.nodes if node.kind != "page") == ["Notes", "Thoughts"]
    assert site_map.has_shape == expected
