"""From `footpath.track` with a value to the revenue on the Goals page."""

from playwright.sync_api import expect

from tests.browser.steps import go, views
from tests.browser.test_dashboard import downloaded, figure, signed_in
from tests.rigs.origin import page

EARLY = """<script>
window.footpath ??= { queue: [], track(...call) { this.queue.push(call) } };
footpath.track("Paid", {value: 49.9});
</script>"""
LATER = """() => {
  const loop = {};
  loop.value = loop;
  const bad = [NaN, Infinity, -5, 1e12, "4,50", "", null, true, loop, Symbol(), Object.create(null)];
  for (const value of bad) footpath.track("Bad", {value});
  footpath.track("Plain", null);
  for (const value of ["10.10", 20n, 20]) footpath.track("Paid", {value});
}"""


def test_values_become_revenue(origin, start, visitor):
    running = start("serve", origin({"/": page("Shop", body=EARLY)}).url, roles="proxy,dashboard")
    tab = visitor(running)
    go(tab, "/")
    tab.evaluate(LATER)
    (view,) = views(running, "/", lambda found: len(found[0]["values"] or ()) >= 4)
    assert view["events"] == ["Paid", "Bad", "Plain"]
    assert view["values"] == [{"name": "Paid", "value": value} for value in (49.9, 10.1, 20, 20)]
    assert tab.problems == []

    running.admin().post("/api/goals", data={"action": "add", "name": "Sold", "kind": "event", "pattern": "Paid"})
    dashboard = signed_in(visitor, running, "goals")
    expect(figure(dashboard, "Revenue")).to_have_text("100.00")
    assert [float(row["revenue"]) for row in downloaded(dashboard, "Conversion by device")] == [100]
