"""The content of a dashboard page. Strings are plain text and numbers are raw: `render` escapes and formats them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

from recommender.analysis.formats import Kind, Value
from recommender.analysis.report import Cell, Chart, Hyperlink, Statistics, Table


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


class Result(Struct, frozen=True):
    finding: str  # one plain sentence
    blocks: Sequence[Block] = ()  # in the order in which they are drawn
    figures: Sequence[Figure] = ()
    notes: Sequence[str] = ()
    heading: str = ""  # in place of the page's title
    controls: Sequence[Form | Hyperlink] = ()  # above the figures
    data: Mapping[str, Any] = {}  # more keys for the JSON, and `result.data` in the template
    template: str = "page.html"  # one of its own extends page.html
    advice: str = ""  # what to do about the finding
    alert: str = ""  # what is wrong with the request, where no form sent it
    refresh_seconds: float = 0  # the browser fetches the page again this often
