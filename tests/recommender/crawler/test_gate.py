import pytest

from recommender.store import catalog
from tests.rigs.origin import Answer, page

LOGIN = {"Cookie": "session=crawler"}
REFUSED = Answer(status=302, headers={"Location": "/login"})
FORM = page("Sign in", body='<form><input type="password"></form>')


def guarded(inside, outside=REFUSED):
    return lambda asked: inside if asked.headers["Cookie"] == LOGIN["Cookie"] else outside


def test_the_gate_is_recorded_before_a_private_page(origin, crawl, site_store, public):
    seen = []

    def last(_):
        seen.append((catalog.gate(site_store), public()))
        return page("Last")

    server = origin(
        {"/": page("Home", "/early", "/a", "/last"), "/early": last, "/a": guarded(page("A")), "/last": last}
    )
    assert crawl(server, crawl_headers=LOGIN) == {"/", "/early", "/a", "/last"}
    assert seen[0] == (None, {"/"})
    assert seen[-1] == ("/a", {"/", "/early", "/a"})


def test_an_open_site_has_no_gate_and_keeps_only_what_strangers_read(origin, crawl, site_store):
    server = origin({"/": guarded(page("Hello, crawler"), page("Welcome"))})
    crawl(server, crawl_headers=LOGIN)
    assert catalog.gate(site_store) == ""
    assert catalog.load(site_store)["/"].title == "Welcome"


def test_a_form_served_with_200_is_a_gate(origin, crawl, site_store):
    server = origin({"/": page("Home", "/a"), "/a": guarded(page("Secret", "/b"), FORM)})
    assert crawl(server, crawl_headers=LOGIN) == {"/", "/a"}
    assert catalog.gate(site_store) == "/a"


@pytest.mark.parametrize("change", [{"/a": page("Open")}, {"/a": None}, {"/": page("Home", "/b")}])
def test_a_gate_that_opens_or_goes_is_replaced(origin, crawl, site_store, change):
    server = origin({"/": page("Home", "/a", "/b"), "/a": guarded(page("A")), "/b": guarded(page("B"))})
    crawl(server, crawl_headers=LOGIN)
    server.routes |= change
    assert "/b" in crawl(server, crawl_headers=LOGIN)
    assert catalog.gate(site_store) == "/b"


def test_a_page_that_cannot_be_probed_is_not_saved(origin, crawl):
    server = origin({"/": page("Home", "/a"), "/a": guarded(page("A"), Answer(status=500))})
    assert crawl(server, crawl_headers=LOGIN) == {"/"}


@pytest.mark.parametrize(("before", "after"), [(LOGIN, {}), ({}, LOGIN)])
def test_adding_or_removing_a_login_empties_the_catalog_even_while_the_site_is_down(
    origin, crawl, site_store, before, after
):
    server = origin({"/": page("Home", "/a"), "/a": guarded(page("A"))})
    crawl(server, crawl_headers=before)
    version = catalog.version(site_store)
    server.routes["/robots.txt"] = Answer(status=500)
    assert crawl(server, crawl_headers=after) == set()
    assert catalog.gate(site_store) == (None if after else "")
    assert catalog.version(site_store) > version
