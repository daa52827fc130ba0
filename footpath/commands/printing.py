"""Prints progress, tables, and the result of an analysis as text, JSON or HTML."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import msgspec

from footpath.analyses.reports import AnalysisResult, report_of
from recommender.analysis.naming import AS_GIVEN, Naming
from recommender.analysis.tables import Table
from recommender.errors import FootpathError

_QUIET_SECONDS = 5  # between lines of progress in a log
_PIPE_WIDTH = 160


@contextlib.contextmanager
def progress(*, logged: bool = False) -> Iterator[Callable[[str], None]]:
    """Yield a progress callback. A terminal shows a spinner. If `logged`, a file gets a line every few seconds."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status("Starting") as line:
            yield lambda doing: line.update(Text(printable(doing)))
        return
    last = time.monotonic()

    def log(doing: str) -> None:
        nonlocal last
        if logged and time.monotonic() - last > _QUIET_SECONDS:
            last = time.monotonic()
            print(printable(doing), file=sys.stderr)

    yield log


def show(result: AnalysisResult, as_json: bool, html: Path | None = None, naming: Naming = AS_GIVEN) -> None:
    """Print a result, and only then write the HTML, so that a file that cannot be written loses nothing."""
    report = report_of(result, naming)
    if as_json:
        sys.stdout.buffer.write(msgspec.json.encode(result) + b"\n")
        if getattr(result, "support", None) == "too_little_data":
            print(*map(printable, [report.finding, *report.notes]), file=sys.stderr)
    else:
        _print_part([report.finding, *filter(None, [report.advice]), *report.notes], report.tables)
        if report.statistics:
            _print_part(["", "The statistics", *report.statistics.notes], report.statistics.tables)
    if html is not None:
        from recommender.analysis import page

        try:
            html.write_text(page.html(report), encoding="utf-8")
        except OSError as error:
            raise FootpathError(f"Cannot write {html} ({error.strerror}). Give another --html.") from None
        print(f"Wrote {html}", file=sys.stderr)


def _print_part(lines: Sequence[str], tables: Sequence[Table]) -> None:
    print("\n".join(map(printable, lines)))
    for table in tables:
        print_table(table.as_drawn())


def print_table(table: Table) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table as Grid
    from rich.text import Text

    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for column in table.columns:
        grid.add_column(
            Text(printable(column.label)), justify="right" if column.is_numeric else "left", overflow="fold"
        )
    for row in table.text_rows():
        grid.add_row(*(Text("\n".join(map(printable, cell.split("\n")))) for cell in row))
    print(f"\n{printable(table.title)}")
    Console(width=None if sys.stdout.isatty() else _PIPE_WIDTH).print(grid)
    if table.note:
        print(printable(table.note))


def printable(text: str) -> str:
    """Replace what the terminal's charset lacks, and control characters, so that a page cannot steer the terminal."""
    plain = "".join(character if character.isprintable() else " " for character in text)
    return plain.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding)
