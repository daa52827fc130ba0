import pytest

from tests.recommender.test_suggester import NAMES, suggester
from tests.rigs.blog import POSTS, blog, text_of
from tests.rigs.history import article, catalog_of, page

FOLDERS = ["/guides/", "/shop/index.php", "/guides/welcome.html", "/index.php?title=Oolong"]
SITE = suggester(
    [],
    blog(
        article("/", "welcome", " ".join([*POSTS[:8], *FOLDERS, "/files/"])),
        page("/files/", href="/files/index.html"),
        page("/old/", public=False, same_as="/guides/"),
        *map(page, FOLDERS),
    ),
)
ENGLISH, GERMAN = POSTS[:12], [f"/de{url}" for url in POSTS[:12]]


def bilingual(*more):
    """The catalog of a site whose English pages are translated under /de/."""
    links = " ".join(["/", "/de/", *ENGLISH, *GERMAN, *(one.url for one in more)])
    pages = [
        article(prefix + url, text_of(url), links, language=language)
        for url in ["/", *ENGLISH]
        for prefix, language in (("", "en"), ("/de", "de"))
    ]
    return catalog_of(*pages, *more)


def offered(source, trail):
    """The `next` section of a "not found" page, as URLs and names of reasons."""
    first = source.sections(trail.split(), missing=True)[0]
    assert first.id == "next"
    return [(item.url, NAMES[item.reason]) for item in first.items]


@pytest.mark.parametrize("slip", ["/stars-4", "/strs-4/", "/stars-4.html"])
def test_the_meant_page_is_offered_though_it_was_seen(slip):
    assert offered(SITE, f"/stars-4/ /bread-1/ {slip}")[0] == ("/stars-4/", "meant")


@pytest.mark.parametrize(("folder", "meant"), [("/", "/"), ("/guides/", "/guides/"), ("/shop/", "/shop/index.php")])
@pytest.mark.parametrize(
    "file",
    """index.htm INDEX.HTML index.shtml index.cfm index.hmtl index.html.en index index.html/ indx.html index.jsp?x=1
    Default.aspx default.asp home.html main.htm""".split(),
)
def test_a_wrong_index_file_means_its_folder(folder, meant, file):
    assert offered(SITE, f"{meant} {folder}{file}")[0] == (meant, "meant")


@pytest.mark.parametrize(
    ("slip", "meant"),
    [
        ("/shop/", "/shop/index.php"),
        ("/shpo/index.php", "/shop/index.php"),
        ("/guids/index.htm", "/guides/"),
        ("/old/index.htm", "/guides/"),
        ("/files/", "/files/index.html"),
        ("/guides/welcome.htm", "/guides/welcome.html"),
        ("/index.php?title=Oolnog", "/index.php?title=Oolong"),
    ],
)
def test_an_index_file_does_not_hide_the_name_that_matters(slip, meant):
    assert offered(SITE, slip)[0] == (meant, "meant")


@pytest.mark.parametrize("gone", ["/stars-4/", "/files/index.html", "/"])
def test_a_page_that_has_gone_since_the_crawl_is_not_offered_itself(gone):
    assert gone not in dict(offered(SITE, gone))


def test_the_right_one_of_many_pages_with_one_name_is_found():
    source = suggester([], catalog_of(bare=" ".join(f"/v{number}/docs/" for number in range(10, 99))))
    assert offered(source, "/v98/docs/index.htm")[0] == ("/v98/docs/", "meant")


def test_a_clear_address_tells_the_language_and_a_vague_one_leaves_the_readers():
    source = suggester([], bilingual(article("/winter-opening-hours/", "", language="en")))
    for trail, meant in (("/de/strs-1/", "/de/stars-1/"), ("/ /de/index.htm", "/de/"), ("/de/ /strs-1/", "/stars-1/")):
        found = dict(offered(source, trail))
        assert next(iter(found)) == meant
        assert {url.startswith("/de/") for url in found} == {meant.startswith("/de/")}
    assert set(dict(offered(source, "/de/ /de/opening"))) <= set(GERMAN)


def test_pins_come_after_the_meant_page():
    source = suggester([], blog(), pin=("/bread-0/", "/bread-1/", "/stars-4/"), suggestions=2)
    assert offered(source, "/stars-4") == [("/stars-4/", "meant"), ("/bread-0/", "pinned")]


def test_a_visitor_who_has_seen_everything_is_offered_the_home_page():
    source = suggester([], catalog_of(page("/", "/a"), page("/a", "/")))
    assert offered(source, "/ /a /xyzzy") == [("/", "start")]
