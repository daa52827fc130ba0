"""What an analysis has to say, as plain data that the terminal, an HTML file and the dashboard all draw.

Every string is plain text, in a figure too: whoever draws it does the escaping.
"""

from typing import Any

from msgspec import Struct

# Okabe and Ito's colours, which colour-blind readers tell apart. charts.js gives them to traces in this order.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#999999")
SCALE = "Viridis"  # for heat maps


class Table(Struct, frozen=True):
    title: str
    columns: list[str]
    rows: list[list[str]]  # formatted already
    note: str = ""  # how to read it

    def numeric(self) -> list[bool]:
        """For each column, whether it holds figures, which are set flush right."""
        return [
            all(not row[place].strip("0123456789.,%+-−<>e*° ") for row in self.rows)
            for place in range(len(self.columns))
        ]


class Chart(Struct, frozen=True):
    """`figure` is Plotly's `{"data": […], "layout": {…}}`, of lists and finite numbers, with no theme of its own.

    A line break in a label is `\\n`. Only `hovertemplate` and `texttemplate` are markup, so no name goes in those.
    """

    title: str
    alt: str  # one sentence, for those who cannot see it
    figure: dict[str, Any]


class Report(Struct, frozen=True):
    finding: str  # one plain sentence
    tables: list[Table]
    charts: list[Chart]
    notes: list[str] = []  # shown below the finding: what was analysed, and any reason for doubt
    title: str = "Trails"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shortened(name: str, most: int = 32) -> str:
    """For a label. Paths differ at their ends."""
    return name if len(name) <= most else f"{name[: most // 3]}…{name[most // 3 + 1 - most :]}"
