import pickle

from footpath.commands import printing
from recommender.analysis import page
from recommender.analysis.report import Report
from recommender.analysis.tables import Button, Column, Hyperlink, Table

TABLE = Table(
    "Pages",
    [Column("Page"), Column("Views", "count"), Column("Share", "share"), Column("Time", "seconds"), Column("")],
    [[Hyperlink("/<a>", "pages", "Title"), 12345, 0.25, None, Button("Ban", "ban")]],
)


def test_the_terminal_and_the_html_file_draw_a_dashboards_table(capsys):
    printing.print_table(TABLE)
    assert capsys.readouterr().out.splitlines()[-1].split() == ["/<a>", "12,345", "25%", "–"]
    assert '<td>/&lt;a&gt;</td><td class="figure">12,345</td>' in page.html(Report("Found.", [TABLE], []))


def test_a_report_passes_between_processes_unchanged():
    report = Report("Found.", [TABLE], [])
    assert pickle.loads(pickle.dumps(report)) == report
