import pytest

from tests.recommender.sections.next.test_addresses import GERMAN, bilingual
from tests.recommender.test_suggester import shown, suggester
from tests.rigs.blog import MENU, blog, text_of
from tests.rigs.history import article, catalog_of, page, walks

OFFERS = [article(f"/offers/{number}", "", language="en") for number in range(300)]


def pinned(source, trail):
    return [url for url, reason in shown(source, trail).items() if reason == "pinned"]


def test_pins_in_another_language_take_no_place():
    source = suggester([], bilingual(*OFFERS[:4]), pin=tuple(one.url for one in OFFERS[:4]))
    assert len(pinned(source, "/bread-0/")) == 4
    assert len(found := shown(source, "/de/bread-0/")) == 4
    assert found == shown(suggester([], bilingual(*OFFERS[:4])), "/de/bread-0/")
    assert len(source.plain("/de/bread-0/")) == 4


def test_a_pattern_picks_pages_in_the_readers_language():
    source = suggester([], bilingual(*OFFERS, article("/offers/zimmer", "", language="de")), pin=("/offers/*",))
    assert pinned(source, "/de/bread-0/") == ["/offers/zimmer"]
    assert pinned(source, "/bread-0/") == ["/offers/0", "/offers/1"]


@pytest.mark.parametrize("pin", ["/stars-1/", "/de/stars-1/", "*/stars-1/"])
def test_a_pinned_page_is_offered_in_the_readers_language(pin):
    source = suggester([], bilingual(), pin=(pin,))
    assert pinned(source, "/bread-0/") == ["/stars-1/"]
    assert pinned(source, "/de/bread-0/") == ["/de/stars-1/"]
    assert pinned(source, "/de/stars-1/ /de/bread-0/") == []
    assert len(set(shown(source, "/de/bread-0/")) & set(GERMAN)) == 4


def test_a_banned_translation_is_not_pinned():
    assert pinned(suggester([], bilingual(), pin=("/stars-1/",), ban=("/de/stars-1/",)), "/de/bread-0/") == []


def test_a_slash_pins_the_home_page_alone():
    catalog = blog(article("/thanks/", text_of("/bread-9/"), "", MENU))
    source = suggester(walks(range(1, 20), "/bread-1/ /thanks/ /stars-2/"), catalog, pin=("/",))
    assert pinned(source, "/bread-1/") == ["/"]
    assert pinned(source, "/ /bread-1/") == []
    assert "/thanks/" not in shown(source, "/bread-1/")  # no link leads to it, and the pin does not name it


@pytest.mark.parametrize("home", ["/", "/start"])
def test_a_slash_is_the_home_page_wherever_it_leads_and_not_the_pages_in_its_query(home):
    posts = [page(f"/?p={number}", f"{home} /?p=1 /?p=2") for number in (1, 2)]
    catalog = catalog_of(page("/", public=False, same_as=home), page(home, "/?p=1 /?p=2"), *posts)
    assert pinned(suggester([], catalog, pin=("/",)), "/?p=1") == [home]
    assert list(shown(suggester([], catalog, ban=("/",)), "/?p=1")) == ["/?p=2"]
