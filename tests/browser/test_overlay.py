"""The overlay, and the dashboard beside a site on the same host whose text is hostile."""

from html import escape
from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.browser.test_dashboard import downloaded, signed_in
from tests.rigs.origin import Answer, page
from tests.rigs.product import ALL_ROLES, report, until

HOSTILE = '=1+1<img src=x onerror="document.title=0">'
STRICT = {
    "Content-Security-Policy": "default-src 'none'; script-src 'nonce-abc'; connect-src 'self'; img-src 'self'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "X-Frame-Options": "DENY",
    "Cache-Control": "public, max-age=600",
    "ETag": '"one"',
}
HOME = page(escape(HOSTILE), ("/a", "first"), ("/a", escape(HOSTILE)), ("/b", "unused"))


LINKS = [f'<a data-fp="{number}" href="/{number}">{number}</a>' for number in range(120)]
DENSE = page(
    "Dense", body=f"<nav style='display: grid; font-size: 11px'>{''.join(LINKS[:20])}</nav>{' '.join(LINKS[20:])}"
)
SHOWN_LABELS = """() => [...document.querySelector("footpath-overlay").shadowRoot.querySelectorAll("b")]
    .filter((label) => label.checkVisibility({visibilityProperty: true}))
    .map((label) => ({link: label.parentElement.dataset.link, ...label.getBoundingClientRect().toJSON()}))"""


@pytest.fixture(scope="module")
def site(module_origin):
    moved = {"/old": Answer(status=302, headers={"Location": "/a?x=1"})}
    away = {"/away": Answer(status=302, headers={"Location": "https://other.example/"})}
    return module_origin(
        {"/": Answer(HOME, headers=STRICT), "/a": page("A"), "/b": page("B"), "/dense": DENSE, **moved, **away}
    )


@pytest.fixture(scope="module")
def running(module_start, site):
    running = module_start("serve", site.url, roles=ALL_ROLES, panel="off")
    first, second, _ = (part[:10] for part in running.client().get("/").text.split('data-fp="')[1:])
    for number, link in enumerate([first, second, second, second]):
        reports = [report("/", clicks=[link]), report("/a", link=link, **{"from": "/"}), report("/<b>x</b>")]
        running.client(number).post("/_footpath/events", json=reports).raise_for_status()
    until(lambda: len(running.admin().get("/api/pages?url=/").json().get("links", ())) == 3)
    until(lambda: running.admin().get("/api/overview").json()["figures"]["views"] == 12)
    return running


def granted(running):
    return running.admin().post("/api/pages", data={"action": "overlay", "url": "/"}).json()["next"]


def test_shares_are_drawn_on_the_live_page_and_no_secret_reaches_the_site(running, site, visitor):
    tab = signed_in(visitor, running, "pages?url=/")
    with tab.context.expect_page() as opened:
        tab.get_by_role("button", name="Show clicks on the page").click()
    live = opened.value
    for link, share in zip(("a >> nth=0", "a >> nth=1"), ("25%", "75%"), strict=True):
        frame = live.locator(f"footpath-overlay [data-link='{live.locator(link).get_attribute('data-fp')}']")
        expect(frame).to_have_text(share)
        assert frame.bounding_box() == pytest.approx(live.locator(link).bounding_box(), abs=1)
    expect(live.get_by_role("status")).to_contain_text("4 clicks in 4 views")
    assert live.evaluate("[document.cookie, document.referrer, opener, location.hash]") == ["", "", None, ""]
    live.reload()
    expect(live.get_by_role("status")).to_contain_text("open this page from the dashboard")
    live.close()
    assert tab.problems == []
    assert len(running.views()) == 12
    assert not [asked for asked in site.asked if "footpath-overlay" in asked.path or asked.headers["Cookie"]]
    assert tab.url.split("/")[4] not in "".join(f"{asked.path}{asked.headers}" for asked in site.asked)


@pytest.mark.parametrize("width", [1280, 390])
def test_no_label_covers_another(running, visitor, width):
    tab = visitor(running, viewport={"width": width, "height": 900})
    clicks = {str(number): [number + 1, "1.5%"] for number in range(len(LINKS))}
    chances = {link: [size, "12% (8.1% to 17%)"] for link, (size, _) in clicks.items()}
    overlay = {"summary": "", "dates": "", "links": clicks, "goal": "Applied", "chances": chances}
    tab.route("**/_footpath/overlay", lambda route: route.fulfill(json=overlay))
    tab.goto(f"/dense?footpath-overlay#footpath={'0' * 32}")

    def labelled():
        labels = tab.evaluate(SHOWN_LABELS)
        assert all(label["left"] >= 0 and label["right"] <= width for label in labels)
        for a, b in combinations(labels, 2):
            assert (
                a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]
            )
        return {label["link"] for label in labels}

    tab.wait_for_selector("footpath-overlay b")
    assert labelled() >= {"119", *map(str, range(18))}
    tab.get_by_role("button", name="Chance of goal").click()
    crowded = min(clicks.keys() - labelled())
    expect(tab.get_by_role("status")).to_contain_text("Point at a link")
    tab.locator(f"a[data-fp='{crowded}']").focus()
    assert crowded in labelled()


def test_a_grant_works_once(running):
    grant = granted(running).partition("#footpath=")[2]
    answers = [running.client().post("/_footpath/overlay", content=body) for body in (grant, grant, "0" * 32, "*")]
    assert [answer.status_code for answer in answers] == [200, 404, 404, 400]
    assert answers[0].headers["Cache-Control"] == "private, no-store"


def test_everyone_elses_page_stays_the_same(running):
    client = running.client()
    before, flagged, after = (client.get(address) for address in ("/", "/?footpath-overlay", "/"))
    assert (after.text, after.headers["Cache-Control"]) == (before.text, STRICT["Cache-Control"])
    assert flagged.text == before.text.replace('tracker.js" defer', 'overlay.js"') != before.text
    assert flagged.headers["Cache-Control"] == "private, no-store"
    assert "ETag" not in flagged.headers


def test_the_flag_follows_a_redirect_within_the_site_only(running):
    assert running.client().get("/old?footpath-overlay").headers["Location"] == "/a?x=1&footpath-overlay"
    assert running.client().get("/away?footpath-overlay").headers["Location"] == "https://other.example/"


def test_hostile_text_stays_text(running, visitor):
    tab = signed_in(visitor, running)
    base = tab.url.removesuffix("overview")
    for address in ("overview", "log", "pages", "pages?url=/"):
        tab.goto(base + address)
        expect(tab.locator("#result")).to_contain_text(HOSTILE)
        expect(tab.locator("#result :is(img, b)")).to_have_count(0)
    assert downloaded(tab, "Clicks on each link")[0]["link"] == "'" + HOSTILE
    assert tab.problems == []
