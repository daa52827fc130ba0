"""What browser tests do and wait for."""

import json
from pathlib import Path

from tests.rigs.product import suggested, until

ROOT = Path(__file__).parents[2]
PANEL = "footpath-panel nav"
PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}


def is_report(request):
    return request.url.partition("?")[0].endswith("/_footpath/events")


def reported(tab):
    """A context that ends when the first report of a new view has been answered."""
    known = tab.__dict__.setdefault("known_views", set())

    def is_new(response):
        if not is_report(response.request):
            return False
        report = json.loads(response.request.post_data)[0]
        assert response.status == 204
        new = report["view"] not in known and not report["active_ms"]
        known.add(report["view"])
        return new

    return tab.expect_response(is_new)


def go(tab, url):
    with reported(tab):
        tab.goto(url)


def own_link(tab, text):
    """A link of the page itself. A suggestion may have the same name."""
    return tab.locator("main a:not([data-fp-section])").and_(tab.get_by_role("link", name=text, exact=True))


def follow(tab, text):
    with reported(tab):
        own_link(tab, text).click()


def suggestions(tab, section="next"):
    return tab.locator(f'footpath-panel [data-section="{section}"] a')


def suggested_paths(tab, section="next"):
    tab.wait_for_selector(PANEL)
    return suggestions(tab, section).evaluate_all("links => links.map(link => link.pathname)")


def privacy_link(tab):
    return tab.locator('a[href*="/_footpath/privacy"]')


def redrawn(tab):
    """Have the panel ask again, and wait until it has decided what to show."""
    tab.wait_for_function("window.footpath")
    tab.evaluate("footpath.consent(true)")


def axe_finds(tab, within="footpath-panel"):
    tab.evaluate((ROOT / "node_modules/axe-core/axe.min.js").read_text())
    return tab.evaluate("within => axe.run(within)", within)["violations"]


def crawled(running, *pages):
    """Wait until the panel has something to suggest on each of these pages."""
    with running.client() as client:
        until(lambda: all(suggested(client, url, status=200) for url in pages), 90)
    return running


def views(running, prefix, ready):
    """The exported views under `prefix`, oldest first, once there are `ready` of them or `ready(views)` holds."""
    found = []

    def look():
        found[:] = sorted((view for view in running.views() if view["url"].startswith(prefix)), key=lambda v: v["time"])
        return found and (ready(found) if callable(ready) else len(found) >= ready)

    try:
        until(look, 15)
    except AssertionError as error:
        raise AssertionError(f"the export holds {found}") from error
    return found


def rows_of(tab, table):
    return tab.locator(f"#{table} tbody tr").evaluate_all("rows => rows.map(r => [...r.cells].map(c => c.innerText))")
