"""Two colleagues with different rights on a real DokuWiki, which is crawled with the login of the one who has more."""

import contextlib
from types import SimpleNamespace
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.browser.steps import PANEL, suggestions
from tests.rigs.dokuwiki import MEMBERS_ONLY, DokuWiki
from tests.rigs.product import Running, until

PASSWORD = "correct-horse-battery-staple"
OPEN = {
    "leave": ("Annual leave", "Everyone has thirty days of leave a year, and salary is paid as usual during leave."),
    "payday": ("Payday", "Your salary is paid on the last working day of each month, into the account you named."),
    "expenses": ("Expenses", "Send receipts for travel within a month, and they are repaid with your next salary."),
    "laptops": ("Laptops", "Each colleague gets a laptop on the first day, which is replaced every three years."),
    "kitchen": ("Kitchen", "The kitchen on the second floor has tea and coffee, and is cleaned on Friday evenings."),
}
CONFIDENTIAL = {
    "hr:redundancies": ("Redundancies", "Twelve posts in Zanzibar end in March, and salary is paid during the leave."),
    # It has no description, and DokuWiki's refusal has its title.
    "hr:bonuses": ("Bonuses", "| Quentin |"),
}
SIGNS = ["hr:", "hr%3a", "redundancies", "zanzibar", "bonuses", "quentin"]
PAGES = {name: f"====== {title} ======\n\n{text}\n" for name, (title, text) in (OPEN | CONFIDENTIAL).items()}
PAGES["start"] = "====== Welcome ======\n\n" + "".join(f"  * [[:{name}]]\n" for name in CONFIDENTIAL | OPEN)
USERS = {"hana": ["hr"], "bob": []}
ACL = [*MEMBERS_ONLY, ("hr:*", "@user", 0), ("hr:*", "@hr", 1)]


@pytest.fixture(scope="module", params=["reverse", "forward"])
def office(request, tmp_path_factory):
    folder, forward = tmp_path_factory.mktemp(request.param), request.param == "forward"
    with contextlib.ExitStack() as stack:
        # In so small a wiki, the crawler's own trace of pages would pass for a menu.
        wiki = stack.enter_context(DokuWiki(folder / "wiki", PAGES, USERS, ACL, breadcrumbs=0))
        settings = {"crawl_headers": {"Cookie": wiki.cookie("hana")}, "suggestions": 7}
        settings |= {"proxy_password": PASSWORD} if forward else {}
        running = Running(folder, "serve", *["--forward"] * forward, wiki.url, **settings)
        stack.callback(running.stop)
        running.wait()
        yield SimpleNamespace(
            wiki=wiki,
            running=running,
            forward=forward,
            url=wiki.origin if forward else running.url,
        )
    assert "Traceback" not in running.output


@pytest.fixture
def colleague(office, visitor):
    """`colleague(name)` is logged in, in a context of their own."""

    def arrive(name):
        # As in `chromium.launch`, only loopback goes through the proxy.
        proxy = {"server": office.running.url, "bypass": "*,<-loopback>", "username": "footpath", "password": PASSWORD}
        tab = visitor(office.url, proxy=proxy if office.forward else None)
        office.wiki.log_in(tab, name, office.url)
        return tab

    return arrive


def shown(tab, address):
    """The titles that the panel suggests on a page, and all of the answer that they came from."""
    asked = f"/_footpath/suggest?url={quote(address, safe='')}&"
    with tab.expect_response(lambda response: asked in response.url) as answer:
        tab.goto(address)
    sections = answer.value.json()["sections"]
    return {
        item["title"].removesuffix(" [Team wiki]") for one in sections if one["id"] == "next" for item in one["items"]
    }, answer.value.text()


def test_each_colleague_is_offered_only_what_the_wiki_lets_them_open(office, colleague):
    hana, path = colleague("hana"), office.wiki.path
    others = {title for title, _ in OPEN.values()} - {"Payday"}
    until(lambda: shown(hana, path("payday"))[0] >= {"Redundancies", "Bonuses", *others}, pause=0.5)
    expect(suggestions(hana).filter(has_text="Redundancies")).to_contain_text("Zanzibar")

    bob = colleague("bob")
    titles, answer = shown(bob, path("payday"))
    assert titles >= others
    expect(suggestions(bob).filter(has_text="Annual leave")).to_have_count(1)
    told = answer + shown(bob, path("leave"))[1] + bob.content()
    assert not [sign for sign in SIGNS if sign in told.lower()]

    for name in CONFIDENTIAL:
        refused = shown(bob, path(name))[1]
        expect(bob.locator("h1#permission_denied")).to_be_visible()
        assert not [sign for sign in SIGNS if sign in refused.lower()]
        expect(bob.locator(PANEL)).to_have_count(0)

    # His refusals take nothing from her, and the checks have logged neither of them out.
    assert "Redundancies" in shown(hana, path("expenses"))[0]
    for tab, name in ((hana, "Hana"), (bob, "Bob")):
        tab.goto(path("kitchen"))
        expect(tab.locator("li.user")).to_contain_text(name)
