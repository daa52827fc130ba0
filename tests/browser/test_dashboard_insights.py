"""Journeys, the map, fixes, suggestions, analyses and health, on the demo. Figures are worked out from the export."""

import re
from collections import Counter, defaultdict
from datetime import datetime
from itertools import groupby
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from tests.rigs.product import ALL_ROLES, suggested, until

AXE = (Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js").read_text()


@pytest.fixture(scope="module")
def running(start_demo):
    return start_demo(refresh_seconds=60, roles=ALL_ROLES)


@pytest.fixture(scope="module")
def views(running):
    return running.views()


@pytest.fixture(scope="module")
def operator(running, browser):
    with browser.new_context() as context:
        tab = context.new_page()
        tab.goto(running.dashboard_link)
        tab.wait_for_url("**/s/**", timeout=60_000)
        base = re.match(r".*/s/[^/]+/", tab.url)[0]

        def show(page):
            tab.goto(f"{base}{page}{'&' if '?' in page else '?'}range=all")
            return tab

        yield show


def rows(tab, table):
    script = "rows => rows.map(row => [...row.cells].map(cell => cell.innerText.split('\\n').at(-1)))"
    return tab.locator(f"#{table} tbody tr").evaluate_all(script)


def assert_accessible(tab):
    tab.evaluate(AXE)
    found = tab.evaluate("axe.run('main')")["violations"]
    assert [(one["id"], one["nodes"][0]["html"]) for one in found if one["impact"] in ("serious", "critical")] == []


def trails(views):
    found, last = defaultdict(list), {}
    for view in views:
        if view["status"] < 400:
            visitor, time = view["visitor"], datetime.fromisoformat(view["time"])
            if visitor not in last or (time - last[visitor]).total_seconds() > 1800:
                found[visitor].append([])
            found[visitor][-1].append(view["url"])
            last[visitor] = time
    return [[url for url, _ in groupby(visit)] for visits in found.values() for visit in visits]


@pytest.mark.parametrize(("direction", "end"), [("forward", "Left the site"), ("backward", "Arrived at the site")])
def test_journeys(operator, views, direction, end):
    step = 1 if direction == "forward" else -1
    ended = [[end, *trail, end] for trail in trails(views)]
    through = [trail[at + step] for trail in ended for at, url in enumerate(trail) if url == "/study/"]
    expected = Counter(through)
    tab = operator(f"journeys?url=/study/&direction={direction}")
    expect(tab.locator(".finding")).to_contain_text(f"Of {len(through):,} arrivals")
    shown = {row[step > 0]: int(row[3]) for row in rows(tab, "steps")}
    assert sum(shown.values()) == len(through)
    shown.pop("Other pages", None)
    assert shown == {page: expected[page] for page in shown}
    assert sum(int(row[2]) for row in rows(tab, "pattern_groups")) == len({view["visitor"] for view in views})
    expect(tab.locator(".sankey-node").first).to_be_visible()
    assert_accessible(tab)


def test_the_map(operator, views):
    good, tab = [view for view in views if view["status"] < 400], operator("map")
    home = tab.locator(".tree summary").first
    expect(home.locator(".views")).to_have_text(f"{len(good):,} views")
    expect(home.locator(".visitors")).to_have_text(f"{len({view['visitor'] for view in good}):,} visitors")
    wanted = tab.get_by_text("/study/undergraduate/", exact=True)
    expect(wanted).to_be_hidden()
    # The page and those above it may be in clusters.
    above = tab.locator("details", has=wanted).all()
    for branch in (one for one in above if one.get_attribute("open") is None):
        branch.locator("> summary").click()
    expect(wanted).to_be_visible()
    assert_accessible(tab)


def test_what_to_fix(operator, views):
    tab = operator("fixes")
    for kind, url in {
        "shortcuts": "/study/undergraduate/admissions/how-to-apply/",
        "backed_out_of": "/students/timetables/",
        "broken_links": "/study/accommodation-guide/",
        "hard_to_find": "/facilities/core-store/tide-ledgers/",
        "should_be_links": "/events/open-day/",
    }.items():
        expect(tab.locator(f"#{kind} h3").first).to_contain_text(url)
        if kind in ("broken_links", "hard_to_find"):
            visitors = {view["visitor"] for view in views if view["url"] == url}
            expect(tab.locator(f"#{kind} strong").first).to_have_text(str(len(visitors)))
    expect(tab.locator("#broken_links")).to_contain_text("/study/fees/")
    assert_accessible(tab)


def test_suggestions_are_counted_previewed_and_banned(operator, running, views):
    tab = operator("suggestions")
    shown, taken = sum("next" in view["shown"] for view in views), sum(view["suggested"] == "next" for view in views)
    assert rows(tab, "by_section")[0][:3] == ["Suggested", f"{shown:,}", f"{taken:,}"]

    def previewed():
        return [url for section, url, _ in rows(tab, "preview") if section == "Suggested"]

    first = previewed()[0]
    assert first in suggested(running.client(), "/")
    tab.get_by_label("Page or pattern").fill(first)
    tab.get_by_label("What to do").select_option("ban")
    tab.get_by_role("button", name="Add").click()
    expect(tab.locator("#pins_and_bans")).to_contain_text(first)
    assert first not in previewed()
    until(lambda: first not in suggested(running.client(), "/"))
    assert_accessible(tab)
    tab.once("dialog", lambda dialog: dialog.accept())
    tab.get_by_role("button", name="Remove").click()
    expect(tab.locator("#pins_and_bans")).to_have_count(0)

    tab.get_by_label("Page or pattern").fill(f"{first}$")
    tab.get_by_label("What to do").select_option("only")
    tab.get_by_label("Where").fill("/")
    tab.get_by_role("button", name="Add").click()
    expect(tab.locator("#rules")).to_contain_text("Active on 1 page")
    until(lambda: suggested(running.client(), "/") == [first])
    assert_accessible(tab)
    tab.once("dialog", lambda dialog: dialog.accept())
    tab.get_by_role("button", name="Remove").click()
    expect(tab.locator("#rules")).to_have_count(0)

    regular = next(view["visitor"] for view in views if view["remembered"])
    expect(operator(f"suggestions?visitor={regular}").locator("#preview")).to_contain_text("For you")


def test_an_analysis_runs_and_its_charts_appear(operator):
    tab = operator("analyses")
    tab.get_by_role("button", name="Run").click()
    expect(tab.get_by_role("button", name="Run again")).to_be_visible(timeout=100_000)
    expect(tab.locator(".finding")).to_contain_text("“")
    assert "AIC" not in tab.inner_text("main")
    tab.get_by_text("The statistics").click()
    expect(tab.locator(".chart .main-svg").first).to_be_visible()
    assert_accessible(tab)
    tab.get_by_role("link", name="7 days").click()
    expect(tab.locator(".finding")).to_contain_text("has not been run for these dates")


def test_health_and_metrics(operator, running):
    tab = operator("health")
    assert [row[0] for row in rows(tab, "workers")] == ["Learner", "Proxy"]
    tab.get_by_role("link", name="answers 404").click()
    expect(tab.locator("#refused_pages")).to_contain_text("/study/accommodation-guide/")
    assert_accessible(tab)
    with running.admin() as client:
        assert client.get("/metrics", headers={"Authorization": ""}).status_code == 401
        assert "footpath_redis_up 1.0" in client.get("/metrics").text


def test_a_job_ends_with_the_dashboard(operator, running):
    dashboard = psutil.Process(running.child("dashboard"))
    tab = operator("analyses?analysis=hypotheses")
    tab.get_by_role("button", name="Run").click()
    [job] = until(dashboard.children)
    tab.goto("about:blank")
    dashboard.kill()
    until(lambda: not job.is_running() or job.status() == psutil.STATUS_ZOMBIE, 60)
