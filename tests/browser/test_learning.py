"""Impressions, the Lists page, and a list that stays as it was seen."""

import pytest
from playwright.sync_api import expect

from recommender.impressions import PAGE, page_key
from tests.browser.steps import PHONE, crawled, go, reported, rows_of, suggested_paths, suggestions, views
from tests.browser.test_dashboard import signed_in
from tests.rigs import tastes
from tests.rigs.product import ALL_ROLES, report, suggested, until

SUBJECTS, ROUTES = tastes.site(3)


@pytest.fixture(scope="module")
def running(module_origin, module_start):
    site = module_origin(ROUTES)
    started = module_start("serve", site.url, roles=ALL_ROLES)
    with started.client() as client:
        until(lambda: set(ROUTES) <= set(site.paths()))
        for urls in SUBJECTS:
            until(lambda urls=urls: len(set(suggested(client, urls[0])) & set(urls)) == 4, 90)
    return crawled(started)


def test_only_what_came_into_sight_is_counted_and_the_operator_can_act_on_it(visitor, running):
    here, tab = SUBJECTS[0][0], visitor(running, **PHONE)
    go(tab, here)
    shown = suggested_paths(tab)
    suggestions(tab).nth(1).evaluate("link => link.scrollIntoView({block: 'end'})")
    tab.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done))))")
    with reported(tab):
        suggestions(tab).nth(1).evaluate("link => link.click()")
    [first] = views(running, here, lambda found: found[0]["impressions"])
    assert [one[PAGE] for one in first["impressions"]] == [page_key(url) for url in shown[:2]]

    dashboard = signed_in(visitor, running, "lists")
    dashboard.goto(dashboard.url.replace("/lists", f"/pages?url={here}"))
    figures = {row[0].split("\n")[-1]: row[2:5] for row in rows_of(dashboard, "suggested_here")}
    assert {url: figures[url] for url in shown} == dict(
        zip(shown, [["1", "0", "0"], ["1", "1", "0"], ["0"] * 3, ["0"] * 3], strict=True)
    )
    for url, button in ((shown[3], "Pin"), (shown[0], "Ban")):
        row = dashboard.locator("#suggested_here tbody tr", has_text=url.rpartition("/")[2])
        with dashboard.expect_navigation():
            row.get_by_role("button", name=button, exact=True).click()
    with running.client() as client:
        until(lambda: (now := suggested(client, here))[0] == shown[3] and shown[0] not in now)
    assert not tab.problems + dashboard.problems


def teach(running, here, shown, liked, visitors):
    with running.client() as client:
        ids = [item["id"] for item in client.get(f"/_footpath/suggest?url={here}").json()["sections"][0]["items"]]
        for number in visitors:
            reports = [
                report(here, impressions=ids),
                report(liked, suggested="next", active_ms=30_000, **{"from": here}),
            ]
            headers = {"X-Forwarded-For": f"10.0.{number // 250}.{number % 250}"}
            client.post("/_footpath/events", json=reports[: 1 + (number % 3 == 0)], headers=headers).raise_for_status()
        until(lambda: suggested(client, here)[0] == liked != shown[0])


def test_a_list_that_learns_stays_as_it_was_for_who_reloads_or_comes_back(visitor, running):
    here, tab = SUBJECTS[1][0], visitor(running)
    go(tab, here)
    shown = suggested_paths(tab)
    teach(running, here, shown, shown[3], range(200))
    with reported(tab):
        tab.reload()
    assert suggested_paths(tab) == shown
    with reported(tab):
        suggestions(tab).nth(1).click()
    with reported(tab):
        tab.go_back()
    expect(suggestions(tab).nth(1)).not_to_have_attribute("href", running.url + shown[1])
    assert [now == then for now, then in zip(suggested_paths(tab), shown, strict=True)] == [True, False, True, True]
    go(newcomer := visitor(running), here)
    assert suggested_paths(newcomer)[0] == shown[3]
