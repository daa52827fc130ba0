"""What a page has to say. Every string is plain text and every number is raw: the frame escapes and formats them."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from recommender.analysis import report
from recommender.analysis.report import Chart

__all__ = ["Button", "Chart", "Column", "Empty", "Field", "Figure", "Form", "Hyperlink", "Result", "Table"]

# A share is from 0 to 1, and a time is in microseconds since 1970. `prose` is text that wraps.
type Kind = Literal["text", "prose", "count", "number", "share", "seconds", "time", "bytes"]
type Value = str | int | float | None


class Hyperlink(Struct, frozen=True):
    """`text` is the value in CSV and JSON. A `title` is shown in its place, with the text small beneath."""

    text: str
    to: str = ""  # from Query.link; empty for no link
    title: str = ""


class Button(Struct, frozen=True):
    """Posts `values` to one of the page's actions."""

    label: str
    action: str
    values: Mapping[str, str] = {}


type Cell = Value | Hyperlink | Button


class Column(NamedTuple):
    label: str
    kind: Kind = "text"


class Table(Struct, frozen=True):
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    note: str = ""  # how to read it
    empty: str = "Nothing in these dates."
    shown: int | None = None  # the rows that the HTML shows; CSV and JSON have them all
    bars: int | None = None  # the column whose values are drawn as bars behind the first
    half: bool = False  # may stand beside another
    more: Sequence[Hyperlink] = ()

    @classmethod
    def of(cls, table: report.Table) -> "Table":
        kinds = zip(table.columns, table.numeric(), strict=True)
        columns = [Column(label, "number" if numeric else "prose") for label, numeric in kinds]
        return cls(table.title, columns, table.rows, table.note)


class Figure(Struct, frozen=True):
    label: str
    value: Value
    kind: Kind = "count"
    note: str = ""
    before: float | None = None  # its value in the dates just before
    to: str = ""
    chosen: bool = False  # its link is the current choice


class Field(Struct, frozen=True):
    name: str
    label: str = ""
    value: str = ""
    kind: Literal["text", "search", "number", "datetime-local", "hidden", "select"] = "text"
    choices: Mapping[str, str] = {}  # values and their labels; for a text field, what it offers
    hint: str = ""


class Form(Struct, frozen=True):
    """Without an `action` it asks for this page again, with its fields as parameters."""

    fields: Sequence[Field]
    submit: str
    action: str = ""
    title: str = ""
    note: str = ""
    leaves: bool = False  # its action leads out of the dashboard, in a new tab


class Empty(Struct, frozen=True):
    """What to do when there is nothing to show."""

    advice: str
    command: str = ""


type Block = Table | Chart | Form | Empty


class Result(Struct, frozen=True):
    finding: str  # one plain sentence
    blocks: Sequence[Block] = ()  # in the order in which they are drawn
    figures: Sequence[Figure] = ()
    notes: Sequence[str] = ()
    heading: str = ""  # in place of the page's title
    controls: Sequence[Form | Hyperlink] = ()  # above the figures
    data: Mapping[str, Any] = {}  # more keys for the JSON, and `result.data` in the template
    template: str = "page.html"  # one of its own extends page.html
    refresh_seconds: float = 0  # the browser fetches the page again this often
