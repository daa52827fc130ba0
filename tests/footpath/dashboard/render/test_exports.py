import csv
import io
from zoneinfo import ZoneInfo

from hypothesis import given
from hypothesis import strategies as st

from footpath.dashboard.render import exports
from recommender.analysis.tables import Button, Column, Hyperlink, Table

OSLO = ZoneInfo("Europe/Oslo")


def cells(table, delimiter=","):
    return list(
        csv.reader(
            io.StringIO(b"".join(exports.csv_parts(table, OSLO)).decode("utf-8-sig"), newline=""), delimiter=delimiter
        )
    )


@given(st.text('=+-@;,"\t\r\n a(', max_size=8), st.sampled_from(",;\t"))
def test_no_cell_is_a_formula_whatever_splits_the_line(text, delimiter):
    table = Table("T", [Column("A"), Column("B")], [(text + "x", Hyperlink(text + "x"))])
    assert not [cell for row in cells(table, delimiter) for cell in row if cell.lstrip().startswith(tuple("=+-@"))]


def test_values_are_raw_and_buttons_are_left_out():
    columns = [Column("Page"), Column("When", "time"), Column("Change", "share"), Column("Page"), Column("")]
    table = Table("T", columns, [(Hyperlink("/å", "pages", "Title"), 0, -0.25, float("nan"), Button("Ban", "ban"))])
    assert cells(table) == [["page", "when", "change", "page_4"], ["/å", "1970-01-01T01:00:00+01:00", "-0.25", ""]]
