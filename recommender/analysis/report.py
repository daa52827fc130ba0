"""The content of a report or a dashboard page, as plain data that the terminal, an HTML file and the dashboard draw.

Numbers are raw and every string is plain text, in a chart too: the code that draws them formats and escapes.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

from recommender.analysis.formats import Kind, Value
from recommender.analysis.tables import Hyperlink, Table

# Okabe and Ito's colours, which colour-blind readers tell apart. charts.js gives them to traces in this order.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#999999")
SCALE = "Viridis"  # for heat maps


class Chart(Struct, frozen=True):
    """A Plotly chart. `figure` is `{"data": […], "layout": {…}}`, of lists and finite numbers, with no theme.

    A line break in a label is `\\n`. Only `hovertemplate` and `texttemplate` are markup, so no name goes in those.
    """

    title: str
    alt: str  # one sentence, for those who cannot see it
    figure: dict[str, Any]


class Statistics(Struct, frozen=True):
    """The methods and measures behind a finding. Pages fold them away."""

    notes: Sequence[str] = ()
    tables: Sequence[Table] = ()
    charts: Sequence[Chart] = ()


class Figure(Struct, frozen=True):
    """One headline number, shown above the page's blocks."""

    label: str
    value: Value
    kind: Kind = "count"
    note: str = ""
    before: float | None = None  # its value in the dates just before
    to: str = ""
    chosen: bool = False  # its link is the current choice
    falling_is_good: bool = False


class Field(Struct, frozen=True):
    name: str
    label: str = ""
    value: str = ""
    kind: Literal["text", "search", "number", "datetime-local", "hidden", "select"] = "text"
    choices: Mapping[str, str] = {}  # values and their labels; for a text field, what it offers
    hint: str = ""


class Form(Struct, frozen=True):
    """A form that posts to `action`. Without one it reloads the page, with its fields as parameters."""

    fields: Sequence[Field]
    submit: str
    action: str = ""
    title: str = ""
    note: str = ""
    leaves: bool = False  # its action leads out of the dashboard, in a new tab
    lead: Sequence[str] = ()  # the outcome of its last use, above the note
    alert: str = ""  # what is wrong with what was typed into it


class Empty(Struct, frozen=True):
    """Advice that is shown in place of missing data."""

    advice: str
    command: str = ""


class Tabs(Struct, frozen=True):
    """Tables that share one place, and are shown one at a time."""

    tables: Sequence[Table]
    half: bool = True


class TimeChart(Struct, frozen=True):
    """One figure over time. A template draws it, so that it shows with no script."""

    label: str
    kind: Kind
    unit: str  # of time
    starts: Sequence[datetime]
    values: Sequence[float | None]
    is_unfinished: bool  # the last unit is not over, and must not look like a fall


type Block = Table | Tabs | Chart | TimeChart | Form | Empty | Statistics


class Report(Struct, frozen=True):
    """The answer of an analysis or of a dashboard page, in words, tables and charts."""

    finding: str  # one plain sentence
    blocks: Sequence[Block] = ()  # in the order in which they are drawn
    figures: Sequence[Figure] = ()
    notes: Sequence[str] = ()  # below the finding: what was counted, and any reason for doubt
    title: str = ""  # in the dashboard, in place of the page's
    advice: str = ""  # what to do about the finding
    # The rest is for the dashboard.
    controls: Sequence[Form | Hyperlink] = ()  # above the figures
    data: Mapping[str, Any] = {}  # more keys for the JSON, and `result.data` in the template
    template: str = "page.html"  # one of its own extends page.html
    alert: str = ""  # what is wrong with the request, where no form sent it
    refresh_seconds: float = 0  # the browser fetches the page again this often

    @property
    def tables(self) -> list[Table]:
        return [block for block in self.blocks if isinstance(block, Table)]

    @property
    def charts(self) -> list[Chart]:
        return [block for block in self.blocks if isinstance(block, Chart)]

    @property
    def statistics(self) -> Statistics | None:
        return next((block for block in self.blocks if isinstance(block, Statistics)), None)
