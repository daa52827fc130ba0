"""A report as one HTML file, which asks the network for nothing."""

import base64
import hashlib
from importlib import resources

import jinja2
import msgspec

from recommender.analysis.report import Report

_OWN = resources.files("recommender.analysis")


def scripts() -> list[str]:
    """Plotly's bundle, and the script that draws with it."""
    return [(_OWN / name).read_text(encoding="utf-8") for name in ("plotly.min.js", "charts.js")]


def html(report: Report) -> str:
    sources = scripts() if report.charts or (report.statistics and report.statistics.charts) else []
    hashes = [f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'" for source in sources]
    template: jinja2.Template = jinja2.Template(
        (_OWN / "page.html").read_text(encoding="utf-8"), autoescape=True, trim_blocks=True
    )
    return template.render(
        report=report,
        as_json=lambda figure: msgspec.json.encode(figure).decode(),
        scripts=sources,
        script_hashes=" ".join(hashes) or "'none'",
    )
