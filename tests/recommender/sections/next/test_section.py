import random
import time

import pytest

from benchmarks.blogs import Blog
from recommender.catalog.page import Role
from tests.recommender.test_suggester import ME, NAMES, reads, shown, suggester
from tests.rigs.blog import MENU, POSTS, blog, subject_of, text_of
from tests.rigs.history import article, catalog_of, page, walks

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
BLOG = blog()


def menu_history(visitors=400):
    """Most clicks go to the menu, and from the home page to whatever it lists."""
    chance, views = random.Random(0), []
    for visitor in range(1000, 1000 + visitors):
        views += walks([visitor], f"{chance.choice(POSTS)} {chance.choice(MENU.split())} / {chance.choice(POSTS[:8])}")
    return views


HISTORY = menu_history()


@pytest.mark.parametrize("views", [[], HISTORY], ids=["no history", "menu clicks"])
def test_the_list_keeps_to_the_subject(views):
    source = suggester(views, BLOG)
    lists = {url: shown(source, url) for url in POSTS}
    assert all(len(found) == 4 and set(found) <= set(POSTS) for found in lists.values())
    same = [lists[url][other] for url in POSTS for other in lists[url] if subject_of(other) == subject_of(url)]
    assert len(same) >= 0.9 * 4 * len(POSTS)
    assert set(same) == {"related"}


@pytest.mark.slow
@pytest.mark.parametrize("seed", [102, 103])
def test_the_list_keeps_to_the_subject_after_training_on_a_blog_of_menus_and_famous_posts(seed):
    assert Blog(seed).on_subject(600) > 0.9


def test_content_follows_the_whole_visit():
    def subjects(trail):
        return [subject_of(url) for url in shown(suggester([], BLOG), trail)]

    assert subjects("/stars-0/ /stars-1/ /about/") == ["stars"] * 4
    assert subjects("/roses-0/ /roses-1/ /about/") == ["roses"] * 4


@pytest.mark.slow
def test_a_page_moves_to_behaviour_as_its_own_evidence_grows():
    def found(visitors):
        source = suggester(HISTORY + walks(range(1, visitors + 1), "/bread-3/ /bikes-4/ /stars-5/"), BLOG)
        assert set(map(subject_of, shown(source, "/bread-4/"))) == {"bread"}
        return shown(source, "/bread-3/")

    assert list(found(1).values()) == ["related"] * 4
    assert found(12).items() >= {("/stars-5/", "destination"), ("/bikes-4/", "often_next")}


def test_a_page_that_visitors_only_pass_through_is_no_destination():
    seconds = {"bread-3/": 60, "2026/4/": 1, "bikes-4/": 1, "stars-5/": 60}
    found = shown(suggester([one for visitor in range(1, 9) for one in reads(visitor, seconds)], BLOG), "/bread-3/")
    assert "/stars-5/" in found
    assert "/bikes-4/" not in found


@pytest.mark.parametrize("target", ["/contact/", "/category/bread/"])
def test_furniture_and_listings_are_shown_only_where_they_are_the_real_answer(target):
    source = suggester(menu_history(30) + walks(range(1, 41), f"/bread-3/ {target}"), BLOG)
    assert shown(source, "/bread-3/")[target] == "often_next"
    assert not any(target in shown(source, url) for url in POSTS if url != "/bread-3/")


def test_below_a_hub_what_people_read_comes_first():
    source = suggester(walks(range(1, 9), "/roses-6/"), BLOG)
    first, *others = shown(source, "/category/roses/")
    assert (first, set(others)) == ("/roses-6/", {"/roses-0/", "/roses-1/", "/roses-2/"})
    assert set(shown(source, "/about/")) <= set(POSTS)


@pytest.mark.slow
@pytest.mark.parametrize("url", ["/stars-4", "/Stars-4/", "/stars-4.html", "/stars-4/Default.aspx"])
@pytest.mark.parametrize("known", ["not at all", "from views", "from the crawl"])
def test_a_page_is_not_offered_itself_under_another_spelling(url, known):
    views = walks(range(1, 9), f"{url} /stars-4/ {url} /stars-4/") if known != "not at all" else []
    copy = [article(url, "", title="Title of /stars-4/")] if known == "from the crawl" else []
    found = shown(suggester(views, blog(*copy)), url)
    assert len(found) == 4
    assert not {url, "/stars-4/"} & set(found)


def test_pages_that_differ_only_in_case_and_title_stay_apart():
    assert list(shown(suggester([], catalog_of(page("/Red_Meat", "/Red_meat"), bare="/Red_meat")), "/Red_Meat")) == [
        "/Red_meat"
    ]


@pytest.mark.parametrize(
    ("address", "declared"),
    [("/de{}", "de"), ("/de{}", ""), ("/de{}", "en"), ("{}?lang=de", ""), ("/anders{}", "de-at")],
)
def test_another_language_is_never_offered(address, declared):
    english, german = POSTS[:12], [address.format(url) for url in POSTS[:12]]
    pages = [
        article(url, text_of(own), " ".join(english + german), language=language)
        for own, other in zip(english, german, strict=True)
        for url, language in ((own, declared and "en"), (other, declared))
    ]
    source = suggester(walks(range(1, 9), f"{english[0]} {german[0]} {german[1]} {english[2]}"), catalog_of(*pages))
    for urls in english, german:
        assert all(len(found := shown(source, url)) == 4 and set(found) <= set(urls) for url in urls)


def test_the_only_page_in_its_language_gets_others_but_not_its_translation():
    french = article("/pain/", "", "/bread-0/ /bread-1/", language="fr", translations=("/bread-0/",))
    found = shown(suggester([], blog(french, article("/bread-2/", "", "/pain/", language="en"))), "/pain/")
    assert len(found) == 4
    assert "/bread-0/" not in found


def test_departments_with_short_names_are_not_languages():
    catalog = catalog_of(page("/", "/it/ /hr/"), page("/it/", "/hr/ /it/help"), bare="/hr/ /it/help")
    assert set(shown(suggester([], catalog), "/it/")) == {"/hr/", "/it/help"}


def test_a_page_that_no_link_leads_to_is_never_named_unless_the_operator_asks():
    catalog = blog(article("/thanks/", text_of("/bread-9/"), "", MENU, appeared=2e9))
    views = walks(range(1, 20), "/bread-1/ /thanks/")
    source = suggester(views, catalog, news_days=1e6)
    assert not any(item.url == "/thanks/" for part in source.sections(["/bread-1/"], ME) for item in part.items)
    assert source.to_prefetch("/bread-1/") == []
    assert set(map(subject_of, shown(source, "/thanks/"))) == {"bread"}
    assert "/thanks/" in shown(suggester(views, catalog, public_paths=("/thanks",)), "/bread-1/")


@pytest.mark.parametrize(
    ("ban", "left"), [("/", "/a/ /a/b"), ("/a$", "/a/b"), ("/a/$", "/a/b"), ("/a", ""), ("/*", "")]
)
def test_one_page_can_be_banned_without_those_below_it(ban, left):
    catalog = catalog_of(page("/", "/x"), page("/x", "/ /a/ /a/b"), bare="/a/ /a/b")
    source = suggester([], catalog, ban=(ban,))
    assert list(shown(source, "/x")) == left.split()
    assert source.is_public("/a/")


@pytest.mark.parametrize(
    "url",
    ["/guides/sourdough-strater", "/sourdough-starter/", "/2019/Sourdough_Starter.php", "/guides/sourdou", "/starter"],
)
def test_a_missing_page_gets_what_was_probably_meant(url):
    listing = article("/category/bread/", "", "/guides/sourdough-starter /guides/rye", role=Role.LISTING)
    source = suggester([], blog(listing, page("/guides/sourdough-starter"), page("/guides/rye")))
    (found, *_), (lost, *_) = (source.sections([one], missing=True) for one in (url, "/xyzzy"))
    assert found.items[0].url == "/guides/sourdough-starter"
    assert {NAMES[item.reason] for item in found.items} == {"meant"}
    assert {NAMES[item.reason] for item in lost.items} == {"home"}


def test_a_missing_spelling_gets_the_right_one():
    assert suggester([], BLOG).sections(["/Stars-4"], missing=True)[0].items[0].url == "/stars-4/"


def test_for_you_follows_the_subject_that_held_the_visitor():
    others = [
        one
        for visitor in range(1, 30)
        for url in random.Random(visitor).sample(POSTS, 10)
        for one in reads(visitor, {url[1:]: 20 + 20 * (visitor % 2) * ("roses" in url)})
    ]
    mine = reads(ME, {"stars-0/": 200, "stars-1/": 200, "bikes-0/": 2, "bikes-1/": 2}, remembered=True)
    found = shown(suggester(others + mine, BLOG), "/about/", ME, "for-you")
    stars = [url for url in found if subject_of(url) == "stars"]
    assert (stars[0], len(stars) >= 3) == (next(iter(found)), True)
    assert not {"/stars-0/", "/stars-1/"} & set(found)
    assert set(map(found.get, stars)) <= {f"Because you read Title of /stars-{number}/" for number in (0, 1)}


def test_news_has_a_new_article_once_and_none_of_its_archives():
    now = time.time()
    post, copy = (article(url, text_of("/bread-9/"), appeared=now - age) for url, age in (("/new/", 9), ("/amp/1", 99)))
    month = article("/2026/1/", "", "/new/ /amp/1", MENU, Role.LISTING, appeared=now)
    assert shown(suggester([], blog(post, copy, month)), "/", section="news") == {"/new/": "new"}
