"""Showing an analysis: its progress, and its result as text, JSON or HTML."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from recommender.analysis.report import Report, Table
from recommender.errors import FootpathError

_QUIET_SECONDS = 5  # between lines of progress in a log
_PIPE_WIDTH = 160


@contextlib.contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """A function that takes what is being done. A terminal shows a spinner, and a log gets a line now and then."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status("Reading the trails") as line:
            yield lambda doing: line.update(Text(_printable(doing)))
        return
    last = time.monotonic()

    def tell(doing: str) -> None:
        nonlocal last
        if time.monotonic() - last > _QUIET_SECONDS:
            last = time.monotonic()
            print(_printable(doing), file=sys.stderr)

    yield tell


def show(result: msgspec.Struct, report: Report, as_json: bool, html: Path | None) -> None:
    """The result comes first, so that a long run is not lost to a file that cannot be written."""
    if as_json:
        sys.stdout.buffer.write(msgspec.json.encode(result) + b"\n")
    else:
        print("\n".join(map(_printable, [report.finding, *report.notes])))
        for table in report.tables:
            _print_table(table)
    if html is not None:
        from recommender.analysis import page

        try:
            html.write_text(page.html(report), encoding="utf-8")
        except OSError as error:
            raise FootpathError(f"Cannot write {html} ({error.strerror}). Give another --html.") from None
        print(f"Wrote {html}", file=sys.stderr)


def _print_table(table: Table) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table as Grid
    from rich.text import Text

    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for name, is_numeric in zip(table.columns, table.numeric(), strict=True):
        grid.add_column(Text(_printable(name)), justify="right" if is_numeric else "left", overflow="fold")
    for row in table.rows:
        grid.add_row(*(Text("\n".join(map(_printable, cell.split("\n")))) for cell in row))
    print(f"\n{_printable(table.title)}")
    Console(width=None if sys.stdout.isatty() else _PIPE_WIDTH).print(grid)
    if table.note:
        print(_printable(table.note))


def _printable(text: str) -> str:
    """A page's name must not be able to steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
