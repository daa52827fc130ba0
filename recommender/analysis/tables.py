"""The tables of reports and dashboard pages, and their cells."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import compress
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from recommender.analysis.formats import Kind, Value, written


class Hyperlink(Struct, frozen=True):
    """A link in the dashboard, where a `title` is shown above the `text`. Everywhere else it is just its text."""

    text: str
    to: str = ""  # from Query.link; empty for no link
    title: str = ""
    details: str = ""  # a second address, of its figures, where `to` filters by it


class Button(Struct, frozen=True):
    """A button in the dashboard, which posts `values` to one of the page's actions."""

    label: str
    action: str
    values: Mapping[str, str] = {}


class Formatted(Struct, frozen=True):
    """A value that people see as `text`. CSV and JSON have the value."""

    value: Value
    text: str


type Cell = Value | Hyperlink | Button | Formatted


class Column(NamedTuple):
    label: str
    kind: Kind = "text"
    is_drawn: bool = True  # if not, it is only in CSV and JSON

    @property
    def is_numeric(self) -> bool:
        return self.kind not in ("text", "prose", "time")


class Table(Struct, frozen=True):
    """A table of a report or of a dashboard page. A number is formatted by its column's kind when it is drawn."""

    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    note: str = ""  # how to read it
    # The rest is layout, for the dashboard.
    empty: str = "Nothing in these dates."
    shown: int | None = None  # the rows that the page shows; CSV and JSON have them all
    bars: int | None = None  # the column whose values are drawn as bars behind the first
    half: bool = False  # may stand beside another
    more: Sequence[Hyperlink] = []
    total: int = 0  # of its rows, where `rows` are only the first
    tab: str = ""  # its name among other tables in one place
    buttons: Sequence[Button] = []

    def as_drawn(self) -> "Table":
        """Return the table without the columns that are only data."""
        drawn = [column.is_drawn for column in self.columns]
        if all(drawn):
            return self
        rows = [list(compress(row, drawn)) for row in self.rows]
        return replace(self, columns=list(compress(self.columns, drawn)), rows=rows)

    def text_rows(self) -> list[list[str]]:
        """Return the rows as formatted text, without links and buttons."""
        kinds = [column.kind for column in self.columns]
        return [list(map(_text, row, kinds)) for row in self.rows]


def _text(cell: Cell, kind: Kind) -> str:
    if isinstance(cell, Hyperlink | Formatted):
        return cell.text
    return "" if isinstance(cell, Button) else written(cell, kind)


def columns(kind: Kind, *labels: str) -> list[Column]:
    """Return several columns of one kind."""
    return [Column(label, kind) for label in labels]


def data_columns(kind: Kind, *labels: str) -> list[Column]:
    """Return columns that are only in CSV and JSON."""
    return [Column(label, kind, is_drawn=False) for label in labels]


class LazyRows(Sequence[Sequence[Cell]]):
    """A table's rows, made as they are read, so that a very long CSV is never in memory."""

    def __init__(self, length: int, make: Callable[[], Iterator[Sequence[Cell]]]) -> None:
        self._length, self._make = length, make

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Sequence[Cell]]:
        return self._make()

    def __getitem__(self, place: Any) -> Any:
        return list(self)[place]
