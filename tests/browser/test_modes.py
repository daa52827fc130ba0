"""The whole product as visitors meet it: in reverse and in forward mode, before an HTTPS site."""

import secrets
import threading
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.browser.steps import follow, go, privacy_link, reported, suggested_paths, suggestions, views
from tests.rigs import browser as chromium
from tests.rigs.origin import Answer, Origin, page
from tests.rigs.product import Running, until

TOPICS = ["Art", "Biology", "Chemistry", "Drama", "Economics", "French"]
BOOKS = [f"/book/{number}" for number in range(5)]
FORM = '<form method="post"><input name="user"><input name="password" type="password"><button>Log in</button></form>'


def routes(site):
    def login(asked):
        if asked.method == "GET":
            return page("Log in", body=FORM)
        if asked.headers["Origin"] != site.url:
            return Answer(page("Cross-site request refused"), 403)
        return Answer(status=303, headers={"Location": f"{site.url}/account", "Set-Cookie": "user=ann; HttpOnly"})

    def account(asked):
        if "user=ann" not in asked.headers.get("Cookie", ""):
            return Answer(status=302, headers={"Location": "/login"})
        return page("Ann’s account", "/")

    def stream(_, together=threading.Barrier(6)):  # noqa: B008
        def events():
            yield b"data: open\n\n"
            together.wait(20)
            yield b"data: all open\n\n"

        return Answer(events(), headers={"Content-Type": "text/event-stream"})

    topics = [(f"/topic/{name}", name) for name in TOPICS]
    return {
        "/": page("Home", "/topics", "/members", "/shelf", "/login"),
        "/topics": page("Topics", *topics),
        **{url: page(name, "/") for url, name in topics},
        "/members": page("Members", ("/account", "Account"), ("/logout", "Log out"), "/topic/Art"),
        "/login": login,
        "/account": account,
        "/logout": page("Logged out", "/"),
        "/draft": page("Unlisted draft", "/"),
        "/shelf": page("Shelf", *BOOKS),
        **{url: page(f"Book {url[-1]}", "/") for url in BOOKS},
        "/stream": stream,
    }


@pytest.fixture(scope="module", params=["reverse", "forward"])
def mode(request, authority, playwright, browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    site = Origin(authority=authority)
    site.routes |= routes(site)
    forward = request.param == "forward"
    running = Running(
        folder, "serve", *["--forward"] * forward, site.url, origin_ca=authority.path, proxy_password="pw"
    )
    try:
        running.wait()
        if forward:
            # Only Footpath's authority is trusted, so a page that loads has come through it.
            home = chromium.trust(folder / "home", running.data / "authority/footpath-ca.pem")
            with chromium.launch(playwright, home=home) as proxied:
                yield SimpleNamespace(running=running, url=site.url, browser=proxied, forward=True)
        else:
            yield SimpleNamespace(running=running, url=running.url, browser=browser, forward=False)
    finally:
        running.stop()
        site.close()
    assert "Traceback" not in running.output


@pytest.fixture
def arrive(mode, visitor):
    def person():
        # As in `chromium.launch`, only loopback goes through the proxy.
        proxy = {"server": mode.running.url, "bypass": "*,<-loopback>", "username": secrets.token_hex(16)}
        return visitor(mode.url, browser=mode.browser, proxy=proxy | {"password": "pw"} if mode.forward else None)

    return person


def offered(tab, url):
    """What the panel offers for `url`, by section, without making a view of it."""
    answer = tab.evaluate("url => fetch(`/_footpath/suggest?url=${url}&seen=`).then(answer => answer.json())", url)
    return {section["id"]: [item["url"] for item in section["items"]] for section in answer["sections"]}


def stay(tab):
    """Read the page until the tracker reports the time. Until then the view is a glance, which teaches nothing."""
    tab.clock.run_for(16_000)


def test_the_next_visitor_is_offered_where_the_others_went(arrive):
    newcomer = arrive()
    go(newcomer, "/")
    assert "/topic/French" not in until(lambda: offered(newcomer, "/topics").get("next"))[:1]
    for _ in range(3):
        tab = arrive()
        tab.clock.install()
        go(tab, "/topics")
        follow(tab, "French")
        stay(tab)
    until(lambda: offered(newcomer, "/topics")["next"][0] == "/topic/French")
    go(newcomer, "/topics")
    assert suggested_paths(newcomer)[0] == "/topic/French"
    with reported(newcomer):
        suggestions(newcomer).first.click()
    expect(newcomer.locator("h1")).to_have_text("French")
    assert newcomer.problems == []


def test_login_works_and_private_unlisted_and_acting_pages_are_never_suggested(mode, arrive):
    for _ in range(3):
        tab = arrive()
        tab.clock.install()
        go(tab, "/login")
        tab.fill("[name=password]", "correct horse")
        with reported(tab):
            tab.get_by_role("button", name="Log in").click()
        expect(tab.locator("h1")).to_have_text("Ann’s account")
        assert tab.url == f"{mode.url}/account"
        # Drama is no link of /members: once it is offered there, these visits have been learned.
        for url in ("/account", "/draft", "/logout", "/topic/Drama"):
            go(tab, "/members")
            go(tab, url)
            stay(tab)
        assert tab.problems == []
    newcomer = arrive()
    go(newcomer, "/")
    until(lambda: "/topic/Drama" in offered(newcomer, "/members")["next"])
    offers = [offered(asker, here) for asker in (tab, newcomer) for here in ("/", "/members", "/login")]
    everything = {url for offer in offers for urls in offer.values() for url in urls}
    assert not everything & {"/account", "/draft", "/logout"}


@pytest.mark.parametrize("mode", ["reverse"], indirect=True)  # on a shared proxy, one reader gives another nothing
def test_a_remembered_visitor_is_offered_what_a_like_minded_one_enjoyed(mode, arrive):
    def read(seconds):
        tab = arrive()
        tab.clock.install()
        go(tab, BOOKS[0])
        tab.evaluate("footpath.consent(true)")
        for number, (url, spent) in enumerate(zip(BOOKS, seconds, strict=False)):
            if number:
                go(tab, url)
            tab.clock.run_for(spent * 1000)
        go(tab, "/")
        return tab

    read([28, 1, 28, 1, 28])
    read([1, 28, 1, 28, 1])
    tab = read([28, 1, 28])
    views(mode.running, "/book/", lambda found: len(found) == 13 and all(view["active_ms"] for view in found))
    until(lambda: offered(tab, "/topics").get("for-you", [])[:1] == [BOOKS[4]])
    go(tab, "/topics")
    assert suggested_paths(tab, "for-you")[0] == BOOKS[4]
    assert BOOKS[3] not in suggested_paths(tab, "for-you")
    privacy_link(tab).click()
    expect(tab.get_by_role("switch", name="Remember me")).to_be_checked()


def test_six_event_streams_flow_at_once(arrive):
    tab = arrive()
    go(tab, "/")
    heard = tab.evaluate("""Promise.all([0, 1, 2, 3, 4, 5].map((number) => new Promise((done) => {
        const heard = [], source = new EventSource(`/stream?${number}`);
        source.onmessage = (event) => heard.push(event.data);
        source.onerror = () => { source.close(); done(heard) };
    })))""")
    assert heard == [["open", "all open"]] * 6
