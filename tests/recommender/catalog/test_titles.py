import pytest

from recommender.catalog.page import About
from recommender.catalog.page_index import PageIndex
from recommender.catalog.titles import MAX_LENGTH
from tests.rigs.history import catalog_of, page


def shown(*rows):
    """Each row is an address, a title, and perhaps a heading."""
    catalog = catalog_of(*(page(url, title=title, about=About(heading="".join(h1))) for url, title, *h1 in rows))
    pages = PageIndex.of(catalog, ())
    return [pages.titles[pages.urls.index(url)] for url in catalog]


def shorten(titles):
    return shown(*((f"/{number}", title) for number, title in enumerate(titles)))


@pytest.mark.parametrize(
    "form",
    ["{} — Python 3.11.2 documentation", "{} | Physics | Example", "Example: {}", "{} :: Example", "{}｜例のサイト"],
)
def test_the_site_name_goes(form):
    names = ["json — JSON encoder", "Glossary", "How-to guides"]
    assert shorten([*map(form.format, names), "Welcome"]) == [*names, "Welcome"]


@pytest.mark.parametrize(
    "titles",
    [
        ["A | B"],
        ["News | Example"] * 3,
        ["A | X", "B | X", "C", "D"],
        ["Red car", "Blue car"],
        ["Hat - Blue", "Mug - Blue", "Cap - Blue", "Hat - Red", "Mug, navy", "Cap - Red"],
        ["/etc/fstab", "GET /users", "Node.js", "index.html explained"],
        [],
    ],
)
def test_what_is_not_a_shared_site_name_stays(titles):
    assert shorten(titles) == titles


def test_titles_are_one_short_line():
    assert shorten([" Two\n\tlines ", "x" * 5000]) == ["Two lines", "x" * (MAX_LENGTH - 1) + "…"]


@pytest.mark.parametrize("form", ["{name} — Widget {part} documentation", "Widget {part}: {name}"])
def test_each_section_and_version_loses_its_own_name(form):
    names, parts = ["Install", "Hooks", "Testing"], ["1.0", "2.x", "Blog"]
    rows = [(f"/{part}/{name}", form.format(name=name, part=part)) for part in parts for name in names]
    assert shown(*rows) == names * 3


def test_with_flat_addresses_the_heading_shows_what_is_extra_and_a_colour_is_not():
    assert shown(
        ("/rye", "Rye - Fernhill Blog", "Rye"),
        ("/oats", "Oats - Fernhill Blog", "Oats"),
        ("/seigle", "Seigle - Fernhill en français", "Seigle"),
        ("/p1", "Hat - Blue - Fernhill Shop", "Hat"),
        ("/p2", "Hat - Red - Fernhill Shop", "Hat"),
        ("/mug-blue", "Mug - Blue - Fernhill Shop", "Mug"),
        ("/p3", "Cap - Blue - Fernhill Shop", "Cap - Blue"),
        ("/p4", "json — JSON encoder - Fernhill Docs", "json — JSON encoder"),
    ) == ["Rye", "Oats", "Seigle", "Hat - Blue", "Hat - Red", "Mug - Blue", "Cap - Blue", "json — JSON encoder"]


def test_pages_with_one_title_go_by_their_headings_but_versions_do_not():
    rows = [("/a", "Portal", "Rye"), ("/b", "Portal", "About Portal"), ("/", "Portal")]
    rows += [("/1/c", "Install", "Install v1.2"), ("/2/c", "Install", "Install v2.0")]
    assert shown(*rows) == ["Rye", "About Portal", "Portal", "Install", "Install"]


@pytest.mark.parametrize(
    ("row", "title"),
    [
        (("/docs/caf%C3%A9-au-lait.html", "/docs/café-au-lait.html"), "Café au lait"),
        (("/issues/12/", ""), "Issues 12"),
        (("/pub/old_maps/", "Index of /pub/old_maps"), "Old maps"),
        (("/a/rye.html", "rye.html", "Rye bread"), "Rye bread"),
        (("/rye", "https://example.org/rye"), "Rye"),
        (("/index.php?title=Rye_bread", ""), "Rye bread"),
        (("/", "/"), "Home"),
    ],
)
def test_an_address_is_no_title(row, title):
    assert shown(row) == [title]
