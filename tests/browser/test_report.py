from recommender.analysis import order, page
from recommender.analysis.source import TrailSet

NAME = '<a href="/x">b</a></script>'


def test_a_report_draws_its_charts_alone_and_names_stay_text(visitor, tmp_path):
    told = order.report(order.analyze_order(TrailSet.of([[NAME, NAME, "1"], [NAME, "2", "1"]] * 60), 2))
    file = tmp_path / "report.html"
    file.write_text(page.html(told), encoding="utf-8")
    tab, asked = visitor(tmp_path.as_uri(), offline=True), []
    tab.on("request", lambda request: request.url.startswith(("data:", "blob:")) or asked.append(request.url))
    tab.goto(file.as_uri(), timeout=60_000)
    tab.locator(".sankey-node").first.wait_for()
    assert tab.locator(".js-plotly-plot").count() == len(told.charts) == 4
    assert NAME in tab.locator(".ytick text").all_text_contents()
    assert NAME in tab.locator(".node-label").all_text_contents()
    assert (tab.locator("a").count(), asked, tab.problems) == (0, [file.as_uri()], [])
