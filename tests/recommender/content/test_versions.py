import pytest

from recommender.catalog.page import Role
from tests.recommender.test_suggester import shown, suggester
from tests.rigs.history import article, catalog_of

TOPICS = ("hooks", "routes", "plugins", "errors", "logging", "testing")


def text(topic, edition=""):
    """Pages share words with their neighbours in TOPICS, and most with their own copies."""
    at = TOPICS.index(topic)
    own = [f"{word}{number}" for word in TOPICS[at : at + 2] for number in range(6)]
    return " ".join([*own, *(f"only{topic}{number}" for number in range(12)), f"new{edition.replace('/', '')}"])


def manual(*folders, declared=(), topics=TOPICS, home=None):
    pages = [
        article(
            f"{folder}/{topic}", text(topic, folder), title=topic, about={"version": dict(declared).get(folder, "")}
        )
        for folder in folders
        for topic in topics
    ]
    links = " ".join(page.url for page in pages)
    index = article("/all", "", links, role=Role.LISTING)
    start = " ".join(f"{folder}/hooks" for folder in home or folders)
    return catalog_of(
        *pages, index, article("/", "", start, "/all"), article("/blog/post", text("hooks")[:90], menu="/")
    )


def folders_offered(source, trail):
    return {url.rpartition("/")[0] for url in shown(source, trail)} - {"", "/blog"}


@pytest.mark.parametrize(
    ("folders", "current"),
    [
        ("/docs/1.9 /docs/1.10 /docs/2.0-rc1", "/docs/1.10"),
        ("/docs/2.x /docs /docs/next", "/docs"),
        ("/en/stable /en/latest /en/v3", "/en/stable"),
        ("/v1 /v2", "/v2"),
        ("/docs/archive/1.0 /docs", "/docs"),
        ("/archive/v1 /docs-v2 /docs", "/docs"),
        ("/docs/14 /docs/15 /docs/devel", "/docs/15"),
        ("/bullseye /bookworm", None),
        (" ".join(f"/docs/1.{number}" for number in range(30)), "/docs/1.29"),
    ],
)
def test_a_reader_stays_in_their_version(folders, current):
    source = suggester([], manual(*folders.split()))
    for folder in folders.split():
        assert folders_offered(source, f"{folder}/routes") == {folder}
        assert shown(source, f"{folder}/routes")[f"{folder}/plugins"] == "related"
        assert folders_offered(source, f"{folder}/routes /") == {folder}
    assert len(offered := folders_offered(source, "/")) == 1
    assert current is None or offered == {current}


def test_the_version_that_the_home_page_links_to_is_current():
    source = suggester([], manual("/3.11", "/3.12", "/3.13", home=["/3.11", "/3.12"]))
    assert folders_offered(source, "/") == {"/3.12"}


@pytest.mark.parametrize("folders", [{"/docs/2.x": "2.x", "/docs": "3.x"}, {"/a": "2.x", "/b/c": "3.x"}])
def test_markup_tells_versions_that_share_too_little(folders):
    old, new = folders
    catalog = manual(old, declared=folders, topics=TOPICS[:3]) | manual(new, declared=folders, topics=TOPICS[2:])
    catalog["/all"] = article("/all", "", " ".join(catalog), role=Role.LISTING)
    source = suggester([], catalog)
    assert (folders_offered(source, f"{old}/routes"), folders_offered(source, f"{new}/errors")) == ({old}, {new})


def test_an_old_page_offers_its_current_copy_as_news():
    source = suggester([], manual("/1.0", "/2.0", "/dev"))
    (news,) = (section.items for section in source.sections(["/1.0/routes"]) if section.id == "news")
    assert [(item.url, item.reason, item.version) for item in news] == [
        ("/2.0/routes", "This page in the current version", "2.0")
    ]
    assert shown(source, "/2.0/routes", section="news") == shown(source, "/dev/routes", section="news") == {}


def test_numbered_folders_with_other_texts_are_no_versions():
    lessons = [
        article(f"/course/1.{at}/{part}", f"{text(topic)} {part}", title=part)
        for at, topic in enumerate(TOPICS)
        for part in ("video", "quiz", "notes")
    ]
    assert suggester([], catalog_of(*lessons)).snapshot.content.versions.names == [""]
