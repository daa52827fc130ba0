import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.catalog.page import Role
from recommender.catalog.page_index import PageIndex
from recommender.content.fitting import ContentFitter
from recommender.content.model import PageKind
from tests.rigs.blog import MENU, POSTS, blog, subject_of, text_of
from tests.rigs.history import article, catalog_of, page

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


class Fitted:
    """The content model by URL. Some visited pages shift the numbers."""

    def __init__(self, catalog, fitter=None):
        self.pages = PageIndex.of(catalog, ["/a-visited-page", "/zz"])
        self.content, self.numbers = (fitter or ContentFitter()).fit(catalog, self.pages), self.pages.numbers()

    def row(self, url):
        return [self.pages.urls[number] for number in self.content.rows.row(self.numbers[url]).pages]

    def having(self, flags):
        return {self.pages.urls[number] for number in np.flatnonzero(flags)}

    def twins_of(self, url):
        return self.having(self.content.twins == self.content.twins[self.numbers[url]])


def share_on_subject(fitted):
    return sum(subject_of(other) == subject_of(url) for url in POSTS for other in fitted.row(url)[:4]) / (
        4 * len(POSTS)
    )


def test_related_pages_share_the_subject_and_are_content():
    fitted = Fitted(blog())
    assert share_on_subject(fitted) == 1
    assert {other for url in POSTS for other in fitted.row(url)} <= set(POSTS)


def test_a_category_helps_where_words_are_few_and_a_month_does_not():
    catalog = blog(own_share=0.12)
    unfiled = {url: entry for url, entry in catalog.items() if "category" not in url}
    assert share_on_subject(Fitted(catalog)) > share_on_subject(Fitted(unfiled)) + 0.05


@pytest.mark.parametrize("first", [0x4E00, 0x0E01], ids=["Chinese", "Thai"])
def test_scripts_without_spaces_are_related_too(first):
    def text(url):
        return "".join(
            "".join(chr(first + at) for at in random.Random(word).sample(range(45), 3))
            for word in text_of(url, 0.5).split()
        )

    assert share_on_subject(Fitted(catalog_of(*(article(url, text(url)) for url in POSTS)))) > 0.95


def test_among_short_posts_stop_words_make_no_likeness():
    fillers = ["would after much because never", "often already quite though until"]
    texts = {url: f"{text_of(url, 0.15)} {(fillers[number % 7 % 2] + ' ') * 4}" for number, url in enumerate(POSTS)}
    english, unlisted = ([article(url, texts[url], language=tag) for url in POSTS] for tag in ("en-gb", "tlh"))
    assert share_on_subject(Fitted(catalog_of(*english))) > share_on_subject(Fitted(catalog_of(*unlisted))) + 0.1


def test_each_page_has_its_kind():
    fitted = Fitted(blog())
    kinds = fitted.content.kinds
    assert fitted.having(kinds == PageKind.CONTENT) == set(POSTS)
    assert fitted.having(kinds == PageKind.FURNITURE) == fitted.having(fitted.content.in_menu) == set(MENU.split())
    assert fitted.having(kinds == PageKind.UNKNOWN) == {"/a-visited-page", "/zz"}


def test_pages_stay_content_when_the_menu_is_the_table_of_contents():
    fitted = Fitted(catalog_of(*(article(url, text_of(url), menu=" ".join(POSTS)) for url in POSTS)))
    assert fitted.having(fitted.content.kinds == PageKind.CONTENT) == set(POSTS)
    assert share_on_subject(fitted) > 0.95


def test_a_hub_has_the_content_below_it_and_first_what_others_cite():
    hub = article("/topics/", "", "/category/stars/ /about/", MENU, Role.LISTING)
    citing = [article(f"/cites-{number}/", "", "/stars-5/") for number in range(3)]
    row = Fitted(blog(hub, *citing)).row("/topics/")
    assert row[0] == "/stars-5/"
    assert set(row) == {url for url in POSTS if subject_of(url) == "stars"}


def test_copies_and_versions_are_twins_but_products_with_one_blurb_are_not():
    text, blurb = text_of("/bread-0/"), text_of("/shop/")
    edited = " ".join(text.split()[:85]) + " and a few other words"
    fitted = Fitted(
        blog(
            article("/print/1", text + " printed"),
            article("/v1/bread-0/", edited, title="Title of /bread-0/"),
            *(article(f"/{name}", blurb + f" {name}" * 12) for name in ("kettle", "toaster")),
        )
    )
    assert fitted.twins_of("/bread-0/") == {"/bread-0/", "/print/1", "/v1/bread-0/"}
    assert fitted.twins_of("/kettle") == {"/kettle"}
    assert "/print/1" not in fitted.row("/bread-0/")
    assert len(fitted.twins_of("/bread-0/").intersection(fitted.row("/bread-1/"))) == 1


def test_pages_with_no_telling_word_are_neither_twins_nor_related():
    fitted = Fitted(catalog_of(*(article(url, text_of("/same/")) for url in POSTS)))
    assert (fitted.twins_of(POSTS[0]), fitted.row(POSTS[0])) == ({POSTS[0]}, [])


def test_pages_that_only_lead_to_each_other_are_unlinked_unless_most_are():
    thanks = page("/thanks", "/coupon", MENU), page("/coupon", "/thanks", MENU)
    fitted = Fitted(blog(*thanks))
    assert fitted.having(fitted.content.unlinked) == {"/thanks", "/coupon"}
    assert not Fitted(catalog_of(page("/", "/a"), bare="/a /b /c /d")).content.unlinked.any()


@pytest.mark.parametrize(("urls", "home"), [("/docs/ /docs/a /docs/b", "/docs/"), ("/a /bb /cc", None)])
def test_without_a_root_the_home_page_is_that_of_the_main_folder(urls, home):
    fitted = Fitted(catalog_of(bare=urls))
    assert fitted.content.home == fitted.numbers.get(home, -1)


def test_only_changed_pages_are_measured_and_a_new_one_gives_and_gets():
    fitter, catalog = ContentFitter(), blog()
    Fitted(catalog, fitter)
    assert fitter.measured == len(POSTS)
    catalog = {
        url: entry
        for url, entry in blog(article("/bikes-00/", text_of("/bikes-00/", 0.6))).items()
        if url != "/bikes-3/"
    }
    fitted = Fitted(catalog, fitter)
    assert fitter.measured == 1
    assert fitted.row("/bikes-00/")[:4] == Fitted(catalog).row("/bikes-00/")[:4]
    assert "/bikes-00/" in fitted.row("/bikes-1/")
    assert all(subject_of(other) == "stars" for other in fitted.row("/stars-1/")[:4])
    Fitted(catalog | catalog_of(*(article(url, "rewritten") for url in POSTS[:4])), fitter)
    assert fitter.measured == len(POSTS)


urls = st.sampled_from(["/", "/de/", "/de/a", "/a", "/A/", "/b", "/c"])
targets, texts = st.lists(urls, max_size=4).map(" ".join), urls.map(text_of) | st.just("")
any_page = st.builds(
    article, urls, texts, targets, targets, st.sampled_from(Role), st.sampled_from(["", "en", "de"]), st.tuples(urls),
    public=st.booleans(), same_as=st.just("") | urls,
)  # fmt: skip


@pytest.mark.slow
@settings(max_examples=40)
@given(st.lists(st.lists(any_page, max_size=8), max_size=3))
def test_rows_hold_only_other_public_content_whatever_the_catalog_becomes(catalogs):
    fitter = ContentFitter()
    for pages in catalogs:
        fitted = Fitted(catalog_of(*pages), fitter)
        content = fitted.having(fitted.pages.public & (fitted.content.kinds == PageKind.CONTENT))
        assert all(set(fitted.row(url)) <= content - {url} for url in fitted.numbers)
