"""The overview, the log and the pages on the demo's data, against figures worked out from the export."""

import csv
from collections import Counter
from datetime import datetime, timedelta
from itertools import pairwise, takewhile

import pytest
from playwright.sync_api import expect

from footpath.demo.content import APPLICATION_FORM
from recommender.analysis.formats import duration, share
from recommender.impressions import PAGE, page_key
from tests.browser.steps import ROOT, axe_finds, rows_of
from tests.rigs.product import walk

AXE = (ROOT / "node_modules/axe-core/axe.min.js").read_text()


@pytest.fixture(scope="module")
def running(start_demo):
    return start_demo(roles="proxy,dashboard")


@pytest.fixture(scope="module")
def visits(running):
    views = [view | {"time": datetime.fromisoformat(view["time"])} for view in running.views() if view["status"] < 400]
    found = []
    for view in sorted(views, key=lambda view: (view["visitor"], view["time"])):
        last = found and found[-1][-1]
        if not last or last["visitor"] != view["visitor"] or view["time"] - last["time"] > timedelta(minutes=30):
            found.append([])
        found[-1].append(view)
    return found


def signed_in(visitor, running, address="overview", **options):
    tab = visitor(running.admin_url, **options)
    tab.goto(running.dashboard_link.replace("/#", f"/{address}#"))
    tab.wait_for_selector("#result")
    return tab


def figure(tab, label):
    return tab.locator(".figures li", has=tab.get_by_text(label, exact=True)).locator("strong")


def downloaded(tab, title):
    with tab.expect_download() as download:
        tab.get_by_label(f"{title} as CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def tally(rows, name, number):
    return {row[name]: int(row[number]) for row in rows}


def test_the_overview(running, visitor, visits):
    tab = signed_in(visitor, running)
    expect(tab.get_by_text("Simulated history")).to_be_visible()
    tab.get_by_role("link", name="7 days").click()
    first = max(visit[-1]["time"] for visit in visits).date() - timedelta(6)
    week = [[view for view in visit if view["time"].date() >= first] for visit in visits]
    views = [view for visit in week for view in visit]
    expect(figure(tab, "Visitors")).to_have_text(f"{len({view['visitor'] for view in views}):,}")
    expect(figure(tab, "Visits")).to_have_text(f"{sum(map(bool, week)):,}")
    expect(figure(tab, "Views")).to_have_text(f"{len(views):,}")
    start, end = first - timedelta(7), max(view["time"] for view in views) - timedelta(7)
    before = sum(start <= view["time"].date() and view["time"] <= end for visit in visits for view in visit)
    change = tab.locator(".figures small").nth(2).inner_text().partition("%")[0].replace("−", "-")
    assert float(change) == pytest.approx(100 * (len(views) / before - 1), abs=0.51)
    expect(tab.locator(".chart polygon").first).to_be_visible()
    days = downloaded(tab, "Over time")
    assert [int(day["views"]) for day in days] == [
        sum(view["time"].date() == first + timedelta(day) for view in views) for day in range(7)
    ]
    seconds = [min(view["active_ms"] / 1000, 600) for view in views if view["time"].date() == first]
    assert float(days[0]["active_time"]) == pytest.approx(sum(seconds) / len(seconds))
    entries = [visit[0] for visit in visits if visit[0]["time"].date() >= first]
    seen = {(view["url"], view["visitor"]) for view in views}
    assert tally(downloaded(tab, "Top pages"), "page", "visitors") == Counter(url for url, _ in seen)
    assert tally(downloaded(tab, "Entry pages"), "page", "visits") == Counter(view["url"] for view in entries)
    assert tally(downloaded(tab, "Exit pages"), "page", "visits") == Counter(v[-1]["url"] for v in week if v)
    referrers = Counter(v[0]["referrer"] or "Direct or unknown" for v, part in zip(visits, week, strict=True) if part)
    tab.locator("label", has_text="Referrers").click()
    assert tally(downloaded(tab, "Referrers"), "site", "visits") == referrers
    assert tab.problems == []


def test_filters_come_from_rows_and_hold_from_page_to_page(running, visitor, visits):
    tab = signed_in(visitor, running, "overview?range=all")
    tab.context.route("**/plotly.js*", lambda route: route.abort())
    tab.locator("#devices").get_by_role("link", name="phone").click()
    tab.locator("#countries").get_by_role("link", name="United Kingdom").click()
    tab.locator(".chips li", has_text="United Kingdom").get_by_role("link", name="is", exact=True).click()
    tab.get_by_text("Filter", exact=True).click()
    tab.get_by_label("Choose visits by").select_option("Visited")
    tab.get_by_label("Value").fill("/study/*")
    tab.get_by_role("button", name="Add filter").click()
    abroad = [one for one in visits if one[0]["device"] == "phone" and one[0]["country"] != "GB"]
    chosen = [visit for visit in abroad if any(view["url"].startswith("/study/") for view in visit)]
    expect(figure(tab, "Visits")).to_have_text(f"{len(chosen):,}")
    depths = [view["depth"] for visit in chosen for view in visit]
    expect(figure(tab, "Scroll depth")).to_have_text(f"{sum(depths) / len(depths):.0f}%")
    expect(figure(tab, "Bounce rate")).to_have_text(share(sum(len(visit) == 1 for visit in chosen) / len(chosen)))
    length = sum((v[-1]["time"] - v[0]["time"]).total_seconds() + v[-1]["active_ms"] / 1000 for v in chosen)
    expect(figure(tab, "Visit length")).to_have_text(duration(length / len(chosen)))
    expect(tab.locator(".chart polygon")).to_be_visible()
    tab.locator("label", has_text="Campaigns").click()
    tagged = Counter(visit[0]["campaign"] for visit in chosen if visit[0]["campaign"])
    assert tally(downloaded(tab, "Campaigns"), "campaign", "visits") == tagged != {}
    tab.get_by_role("link", name="The log", exact=True).click()
    expect(tab.locator(".finding")).to_contain_text(f"{len(chosen):,} visits")
    tab.get_by_label("Remove the filter Visited").click()
    expect(tab.locator(".finding")).to_contain_text(f"{len(abroad):,} visits")
    assert tab.problems == []


def test_goals_and_a_funnel(running, visitor, visits):
    tab = signed_in(visitor, running, "goals?range=all")
    applied = [one for one in visits if any(APPLICATION_FORM in view["targets"] for view in one)]
    expect(tab.locator(".finding")).to_contain_text(f"{len(applied)} of {len(visits):,} visits reached “Applied”")
    tab.get_by_label("Name", exact=True).fill("Money")
    tab.get_by_label("Page, link or event").fill("/study/scholarships/")
    tab.get_by_role("button", name="Add goal").click()
    reached = [visit for visit in visits if any(view["url"] == "/study/scholarships/" for view in visit)]
    expect(figure(tab, "Conversion")).to_have_text(share(len(reached) / len(visits)))
    by_device = downloaded(tab, "Conversion by device")
    assert tally(by_device, "device", "converted") == Counter(visit[0]["device"] for visit in reached)
    assert tally(by_device, "device", "visits") == Counter(visit[0]["device"] for visit in visits)

    tab.get_by_label("Steps").fill("/ > /study/fees/ > Money")
    tab.get_by_role("button", name="Count").click()
    taken = [0, 0, 0]
    for visit in visits:
        urls = (view["url"] for view in visit)
        for step, _ in enumerate(
            takewhile(lambda url, urls=urls: url in urls, ["/", "/study/fees/", "/study/scholarships/"])
        ):
            taken[step] += 1
    counts = [[f"{now:,}", f"{before - now:,}" if before else "–"] for before, now in pairwise([0, *taken])]
    expect(tab.locator("#funnel td.count")).to_have_text([cell for row in counts for cell in row])

    tab.goto(tab.url.partition("goals")[0] + "pages?range=all&url=/study/undergraduate/admissions/")
    links = running.admin().get("/api/pages?range=all&url=/study/undergraduate/admissions/").json()["links"]
    with tab.context.expect_page() as opened:
        tab.get_by_role("button", name="Show clicks on the page").click()
    opened.value.get_by_role("button", name="Chance of goal").click()
    chance, low, high = (share(links[0][name]) for name in ("chance", "low", "high"))
    expect(opened.value.locator(f"[data-link='{links[0]['id']}']")).to_have_text(f"{chance} ({low} to {high})")


def test_the_log_and_one_visit(running, visitor, visits):
    visit = max(visits, key=len)
    tab = signed_in(visitor, running, "log?range=all")
    expect(tab.locator(".finding")).to_contain_text(f"{len(visits):,} visits")
    tab.get_by_label("Page", exact=True).fill("/study/fees")
    tab.keyboard.press("Enter")
    matching = sum(any("/study/fees" in view["url"] for view in each) for each in visits)
    expect(tab.locator(".finding")).to_contain_text(f"{matching:,} visits found")
    assert len(downloaded(tab, "Visits")) == matching
    tab.get_by_label("Page", exact=True).fill("")
    tab.get_by_label("Visitor", exact=True).fill(visit[0]["visitor"][:10])
    tab.get_by_label("Up to").fill(f"{visit[-1]['time'] + timedelta(minutes=1):%Y-%m-%dT%H:%M}")
    with tab.expect_navigation():
        tab.get_by_role("button", name="Search").click()
    tab.locator(".trail").first.click()
    expect(tab.locator(".timeline > li:not(.failed)")).to_have_count(len(visit))
    rows = [row for row in downloaded(tab, "Timeline") if int(row["status"]) < 400]
    assert [(row["page"], float(row["active_time"]), int(row["scrolls"]), row["link_id"] or None) for row in rows] == [
        (view["url"], view["active_ms"] / 1000, view["scrolls"], view["link"]) for view in visit
    ]
    expect(tab.locator(".timeline")).to_contain_text("The link “")


def test_a_page(running, visitor, visits):
    tab = signed_in(visitor, running, "pages?range=all")
    tab.locator("tbody a").first.click()
    views = [view for visit in visits for view in visit if view["url"] == "/"]
    expect(figure(tab, "Views")).to_have_text(f"{len(views):,}")
    went = Counter(
        view["url"]
        for visit in visits
        for before, view in pairwise([{"url": None}, *visit])
        if view["url"] not in ("/", before["url"]) and (view["source"] or before["url"]) == "/"
    )
    went["Ended the visit"] = sum(visit[-1]["url"] == "/" for visit in visits)
    assert tally(downloaded(tab, "Went to"), "place", "times") == went
    links = running.admin().get("/api/pages?url=/&range=all").json()["links"]
    clicked = [link for link in links if link["clicks"]]
    assert tally(clicked, "id", "clicks") == Counter(link for view in views for link in view["clicks"])
    assert len({link["target"] for link in clicked}) < len(clicked)
    assert tab.locator("#clicks_on_each_link td.count").all_inner_texts() == [f"{link['clicks']:,}" for link in clicked]


@pytest.mark.parametrize(
    "options", [{}, {"color_scheme": "dark", "viewport": {"width": 360, "height": 740}}], ids=["wide", "narrow dark"]
)
def test_axe_finds_nothing(running, visitor, visits, options):
    tab = signed_in(visitor, running, "nothing", **options)
    base = tab.url.removesuffix("nothing")
    for address in (
        "overview?device=!phone",
        "goals",
        "log?page=glider",
        f"log?visit={visits[0][0]['view']}",
        "pages?search=study",
        "pages?url=/",
        None,
    ):
        if address:
            tab.goto(base + address)
        else:
            tab.get_by_role("button", name="Sign out").click()
            expect(tab.get_by_label("Admin token")).to_be_focused()
        tab.evaluate(AXE)
        assert tab.evaluate("axe.run()")["violations"] == [], address
        assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth"), address
        assert tab.evaluate("[...document.querySelectorAll('.scrolls')].every(e => e.scrollWidth <= e.clientWidth)")


def test_signing_in_and_out(running, visitor):
    tab = visitor(running.admin_url)
    tab.goto("/#key=stale")
    expect(tab.get_by_role("alert")).to_contain_text("expired")
    tab.get_by_label("Admin token").fill("wrong")
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("alert")).to_contain_text("That is not the admin token")
    tab.get_by_label("Admin token").fill((running.data / "admin-token").read_text().strip())
    tab.keyboard.press("Enter")
    expect(tab.locator("h1")).to_have_text("Overview")
    tab.goto("/log")
    expect(tab.locator("h1")).to_have_text("The log")
    inside = tab.url
    tab.get_by_role("button", name="Sign out").click()
    expect(tab.get_by_label("Admin token")).to_be_visible()
    tab.goto(inside)
    expect(tab.locator("h1")).to_have_text("Sign in")


def test_the_filter_form_offers_the_values_that_occur(running, visitor, visits):
    tab = signed_in(visitor, running, "overview?range=all")
    assert not tab.evaluate("performance.getEntries().some((entry) => entry.name.includes('choices'))")
    tab.get_by_text("Filter", exact=True).click()
    tab.get_by_label("Choose visits by").select_option("Device")
    devices = Counter(visit[0]["device"] for visit in visits)
    expect(tab.locator("#filter-choices option")).to_have_text([name for name, _ in devices.most_common()])
    tab.get_by_label("Choose visits by").select_option("Country")
    expect(tab.locator("#filter-choices option").first).to_have_attribute("value", "United Kingdom")
    tab.get_by_label("Value").fill("norway")
    tab.get_by_role("button", name="Add filter").click()
    expect(tab.locator(".chips strong")).to_have_text("Norway")
    expect(figure(tab, "Visits")).to_have_text(f"{sum(visit[0]['country'] == 'NO' for visit in visits):,}")
    assert tab.problems == []


def test_a_goal_stays_chosen_until_it_is_removed_which_asks_first(running, visitor):
    tab, name = signed_in(visitor, running, "goals"), 'The "news" <b'
    tab.get_by_label("Name", exact=True).fill(name)
    tab.get_by_label("Page, link or event").fill("/news/")
    tab.get_by_role("button", name="Add goal").click()
    for page in "Overview", "Health", "Goals":
        tab.get_by_label("Dashboard").get_by_role("link", name=page).click()
    expect(tab.locator(".finding")).to_contain_text(name)
    remove, asked = tab.locator("#goals tr", has_text=name).get_by_role("button", name="Remove"), []
    tab.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    remove.click()
    tab.reload()
    assert asked == [f"Remove the goal “{name}”?"]
    tab.once("dialog", lambda dialog: dialog.accept())
    remove.click()
    expect(tab.locator(".finding")).to_contain_text("Applied")
    expect(tab.locator("#result")).not_to_contain_text(name)
    assert tab.problems == []


def test_the_log_follows_new_visits(running, visitor, visits):
    """It adds to the history, so it comes last."""
    tab = signed_in(visitor, running, "log?page=newcomer")
    expect(tab.locator(".finding")).to_have_text("No visit was found.")
    walk(running.client(), "/newcomer")
    expect(tab.locator(".trail")).to_have_text("/newcomer")
    assert {"page": "/newcomer", "visitors": 1} in running.admin().get("/api/overview").json()["tables"][
        "on_the_site_now"
    ]


def test_the_lists_page_has_the_figures_of_the_export(visitor, running):
    exported = running.views()
    urls = {page_key(view["url"]): view["url"] for view in exported}
    shown = Counter(urls[one[PAGE]] for view in exported for one in view["impressions"] or ())
    taken = [view for view in exported if view["suggested"]]
    read = Counter(view["url"] for view in taken if view["active_ms"] >= 10_000)
    tab = signed_in(visitor, running, "lists?range=all")
    expected = [shown.total(), len(taken), read.total()]
    assert tab.locator(".figures strong").all_inner_texts()[:3] == [f"{count:,}" for count in expected]
    for page, times, _, reads, _ in rows_of(tab, "suggested_pages"):
        assert (times, reads) == tuple(f"{counts[page.split('\n')[-1]]:,}" for counts in (shown, read))
    assert len(rows_of(tab, "every_page_s_list")) == 40
    assert axe_finds(tab, "main") == []
