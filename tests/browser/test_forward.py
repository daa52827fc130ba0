"""What a browser's proxy gives colleagues, on a real wiki and a real manual, in a real browser."""

import contextlib
import secrets
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.browser.steps import PANEL, axe_finds, go, privacy_link, suggestions
from tests.rigs import browser as chromium
from tests.rigs.dokuwiki import MEMBERS_ONLY, DokuWiki
from tests.rigs.manual import Manual
from tests.rigs.product import ALL_ROLES, Running, until

PASSWORD = "team-password"
RUNBOOK = """====== When the import job fails ======
The nightly job reads each supplier's feed with json.loads, and stops if the decoder cannot deserialize the document.
Look at the position in the log, and validate the feed with python -m json.tool. NaN and Infinity are not JSON, and
a feed in another encoding than UTF-8 fails too. Serialize the mended object with json.dumps, with indent and sort_keys.
"""
BACKUPS = "====== Backups ======\nThe tapes go to the vault each Friday. Keep the receipt from the courier for a year."
WIKI = {
    "start": "====== Handbook ======\n"
    + "".join(f"  * [[:{name}]]\n" for name in "runbook backups lunch hr:cuts".split()),
    "runbook": RUNBOOK,
    "backups": BACKUPS,
    "lunch": "====== Lunch ======\nThe canteen opens at noon, and serves soup on cold days. Guests eat for nothing.",
    "hr:cuts": "====== Planned cuts ======\nThe Bergen office closes in March, and nobody may know before then.",
}


@pytest.fixture(scope="module")
def team(tmp_path_factory, authority, playwright):
    """The crawler has the login of Ann, who is in HR. The wiki's cookies are for its folder alone."""
    folder = tmp_path_factory.mktemp("team")
    users, acl = {"ann": ["hr"], "bob": []}, (*MEMBERS_ONLY, ("hr:*", "@user", 0), ("hr:*", "@hr", 1))
    with contextlib.ExitStack() as stack:
        # As by default, it marks a page noindex for five days after an edit.
        wiki = stack.enter_context(DokuWiki(folder / "wiki", WIKI, users, acl, below="/wiki/", indexdelay=432_000))
        manual = stack.enter_context(contextlib.closing(Manual(authority)))
        sites = [
            {"origin": wiki.url, "crawl_headers": {"Cookie": wiki.cookie("ann")}},
            {"origin": f"{manual.url}/library/"},
        ]
        running = Running(
            folder,
            "serve",
            "--forward",
            sites=sites,
            origin_ca=authority.path,
            proxy_password=PASSWORD,
            roles=ALL_ROLES,
        )
        stack.callback(running.stop)
        home = chromium.trust(folder / "home", running.wait().data / "authority/footpath-ca.pem")
        browser = stack.enter_context(chromium.launch(playwright, home=home))
        yield SimpleNamespace(wiki=wiki, manual=manual, running=running, browser=browser)
    assert "Traceback" not in running.output


@pytest.fixture
def colleague(team, visitor):
    """`colleague(name)` has a key of their own, and is logged in to the wiki."""

    def arrive(name):
        key = secrets.token_hex(16)
        # As in `chromium.launch`, only loopback goes through the proxy.
        proxy = {"server": team.running.url, "bypass": "*,<-loopback>", "username": key, "password": PASSWORD}
        tab = visitor(team.wiki.origin, browser=team.browser, proxy=proxy)
        team.wiki.log_in(tab, name)
        return tab

    return arrive


def open_tab(tab, name):
    toggle = tab.locator(f"{PANEL} .toggle")
    expect(tab.locator(f"{PANEL} [role=tab]", has_text=name)).to_be_attached()
    expect(tab.locator(f"{PANEL} .progress")).to_have_count(0)
    if toggle.get_attribute("aria-expanded") == "false":
        toggle.click()
    tab.get_by_role("tab", name=name).click()


def read(tab, url):
    """Open a page, and wait until the proxy has read it too."""
    go(tab, url)
    expect(tab.locator(f"{PANEL} #tab-reading")).to_be_attached()


def reading(tab, team, text=""):
    """The text of the person's reading, on all sites."""
    other = tab.context.new_page()
    other.goto(f"https://localhost:4/_footpath/reading?q={text}")
    with other:
        return other.inner_text("main")


def test_a_runbook_leads_to_the_manual_that_it_concerns(team, colleague):
    bob = colleague("bob")
    go(bob, team.wiki.path("runbook"))
    expect(suggestions(bob, "elsewhere").first).to_have_attribute("href", f"{team.manual.url}/library/json.html")
    open_tab(bob, "Other sites")
    assert axe_finds(bob) == []
    suggestions(bob, "elsewhere").first.click()
    expect(bob.locator("h1")).to_contain_text("JSON encoder and decoder")
    expect(suggestions(bob).first).to_be_attached()
    # The manual's scripts can read the panel, so it names nothing of the wiki.
    assert "doku.php" not in bob.locator(PANEL).inner_html()
    assert "When the import job fails" in reading(bob, team)

    read(bob, team.wiki.path("lunch"))
    expect(suggestions(bob, "elsewhere")).to_have_count(0)


def test_a_page_is_found_again_by_any_word_and_only_by_its_reader(team, colleague):
    ann, bob = colleague("ann"), colleague("bob")
    for url in (f"{team.manual.url}/library/json.html", f"{team.manual.url}/library/csv.html"):
        read(ann, url)
    read(ann, team.wiki.path("lunch"))
    open_tab(ann, "Your reading")
    frame = ann.frame_locator(f"{PANEL} iframe")
    frame.get_by_role("searchbox").fill("JSONDecodeError")
    frame.get_by_role("searchbox").press("Enter")
    expect(frame.get_by_role("heading", name="Pages that you read")).to_be_visible()
    expect(frame.get_by_role("link")).to_have_text(["json — JSON encoder and decoder"])
    frame.get_by_role("link").click()
    expect(ann).to_have_url(f"{team.manual.url}/library/json.html")
    assert "Lunch" in reading(ann, team, "canteen soup")
    assert "No page that you read" in reading(bob, team, "JSONDecodeError")

    # No script of a site gets it, at either address.
    asks = "url => fetch(url, {credentials: 'include'}).then(answer => answer.text())"
    for address in ("/_footpath/reading", "https://localhost:4/_footpath/reading", "https://localhost:4/_footpath/me"):
        assert "lunch" not in ann.evaluate(asks, address).lower()
    ann.evaluate("location = 'https://localhost:4/_footpath/reading?q=canteen'")
    expect(ann.get_by_role("searchbox")).to_be_empty()


def test_a_changed_page_shows_its_new_sentences_to_those_who_may_open_it(team, colleague):
    ann, bob = colleague("ann"), colleague("bob")
    read(ann, team.wiki.path("hr:cuts"))
    go(bob, team.wiki.path("hr:cuts"))  # the wiki refuses it with status 200, so it is among his views
    for tab in (ann, bob):
        read(tab, team.wiki.path("backups"))
        read(tab, team.wiki.path("lunch"))
    team.wiki.edit("backups", f"{BACKUPS}\n\nFrom now on the courier comes on Tuesdays, before ten.")
    team.wiki.edit("hr:cuts", f"{WIKI['hr:cuts']}\n\nThe Tromsø office closes too, at the end of the summer.")
    with team.running.admin() as admin:
        admin.post("/api/health", data={"action": "crawl"}).raise_for_status()
    until(lambda: "Tromsø" in (text := reading(ann, team)) and "on Tuesdays" in text, 90, pause=1)

    his = until(lambda: "on Tuesdays" in (text := reading(bob, team)) and text, 90, pause=1)
    assert not [word for word in ("cuts", "Tromsø", "Bergen", "vault each") if word in his.partition("Read lately")[0]]
    assert "cuts" not in his + reading(bob, team, "Bergen")
    until(lambda: read(bob, team.wiki.path("lunch")) or bob.locator(f"{PANEL} ins").count(), pause=1)
    expect(suggestions(bob, "news").locator("ins")).to_have_text(
        ["From now on the courier comes on Tuesdays, before ten."]
    )

    read(bob, team.wiki.path("backups"))
    assert "Changed since" not in reading(bob, team)


def test_one_choice_holds_on_every_site_and_for_that_person_alone(team, colleague):
    ann, bob = colleague("ann"), colleague("bob")
    read(ann, f"{team.manual.url}/library/csv.html")
    open_tab(ann, "Suggested")
    privacy_link(ann).click()
    expect(ann.locator("main")).to_contain_text("Footpath, this browser’s proxy")
    assert "this site" not in ann.content().lower()
    ann.get_by_role("switch", name="Don’t track me").click()
    expect(ann.get_by_role("status")).to_have_text("Your visits are not being recorded.")

    for tab in (ann, bob):
        go(tab, team.wiki.path("lunch"))
    ann.evaluate("footpath.consent(true)")  # a site cannot undo it
    go(ann, team.wiki.path("backups"))
    until(lambda: "Lunch" in reading(bob, team))
    assert not {"Lunch", "Backups"} & set(reading(ann, team).split("\n"))
    assert not [cookie for cookie in ann.context.cookies() if cookie["name"].startswith("footpath")]

    ann.goto("https://localhost:4/_footpath/privacy")
    ann.get_by_role("switch", name="Don’t track me").click()
    expect(ann.get_by_role("switch", name="Remember me")).to_be_checked()
    ann.get_by_role("button", name="My data").click()
    expect(ann.get_by_role("listitem")).to_contain_text(["localhost/library/csv.html", "127.0.0.1/wiki/"])
    ann.get_by_role("button", name="Erase…").click()
    ann.get_by_role("button", name="Erase it").click()
    expect(ann.get_by_role("status")).to_contain_text("Page views erased")
    assert "will be listed here" in reading(ann, team)
