"""What an operator reads of each analysis."""

import re
from dataclasses import replace

import pytest
from msgspec.structs import replace as retitled

from footpath.analyses.reports import report_of
from footpath.analyses.sources import StoredSite
from footpath.analyses.study import Study
from footpath.dashboard.render.exports import records
from recommender.settings import Settings
from tests.rigs.history import page, table, walks

LINKS = {"/": "/hub", "/tea": "/hub", "/hub": "/pots /cups", "/pots": "", "/cups": ""}
CATALOG = {url: page(url, links) for url, links in LINKS.items()}
VIEWS = walks(range(90), "/ /hub /pots", device="phone") + walks(range(90, 150), "/tea /hub /cups", device="desktop")


@pytest.mark.parametrize(
    ("task", "finding"),
    [
        ("order", "Visitors who come to “Hub” from the home page go on to “Pots” more often than others there: 100%"),
        ("subgroups", "Desktop visitors go from “Hub” to “Cups” far more often: 100% against 0%."),
        ("hypotheses", "Above all, visitors follow a page’s links, wherever on the page they stand, as when they go"),
        (
            "clusters",
            "The visits fall into 2 distinct groups, and the largest, with 60% of them, typically goes Home →",
        ),
    ],
)
def test_it_leads_with_titles_and_advice_and_its_tables_hold_values(task, finding):
    catalog = {url: retitled(one, title=url[1:].title() or "Welcome") for url, one in CATALOG.items()}
    site = StoredSite(table(VIEWS), catalog, Settings())
    report = report_of(getattr(Study(site), task)(), replace(site.naming, has_flags=False))
    assert report.finding.startswith(finding)
    assert report.advice
    lead = [report.finding, report.advice, *report.notes, *(one.note for one in report.tables)]
    lead += [cell for one in report.tables for row in one.as_drawn().text_rows() for cell in row]
    assert not re.search("AIC|silhouette|forest|trail| = ", " ".join(lead))
    assert " --" not in " ".join([*lead, *report.statistics.notes])
    for one in (*report.tables, *report.statistics.tables):
        for row in records(one, None):
            for column, value in zip(one.columns, row.values(), strict=True):
                assert isinstance(value, str | None) != column.is_numeric or value is None, (one.title, column)
