import re
from pathlib import Path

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
    assert tab.locator(".js-plotly-plot").count() == len(told.statistics.charts) == 4
    assert NAME in tab.locator(".ytick text").all_text_contents()
    assert NAME in tab.locator(".node-label").all_text_contents()
    assert (tab.locator("a").count(), asked, tab.problems) == (0, [file.as_uri()], [])


def test_the_bundle_has_every_chart_type_in_the_source(visitor, tmp_path):
    source = "".join(
        file.read_text()
        for folder in ("footpath", "recommender")
        for file in (Path(__file__).parents[2] / folder).rglob("*.py")
        if "Chart(" in file.read_text()
    )
    types = sorted(set(re.findall(r'"type": "(\w+)"', source)) - {"category", "date", "linear", "log"})  # of axes
    tab = visitor(tmp_path.as_uri(), offline=True)
    tab.add_script_tag(content=page.scripts()[0])
    # Plotly draws a type that it lacks as an empty scatter, and says nothing.
    invalid = tab.evaluate("types => types.filter(type => !Plotly.PlotSchema.get().traces[type])", types)
    assert ("sankey" in types, invalid) == (True, [])
