"""Reads CSV and its kin as people save them: any delimiter, title rows, blank rows, remarks and quoting."""

import csv
import inspect
import re
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from itertools import dropwhile, islice
from typing import NamedTuple

from recommender.errors import FootpathError
from recommender.files.text import MAX_LINE, MAX_WHOLE_FILE, Lines, batches, is_remark

MAX_CELL = 1 << 20  # characters
MAX_COLUMNS = 1 << 17
DELIMITERS = "\t;,| "  # one may be part of the values in a file that uses an earlier one
_OPENING_QUOTE = re.compile(f'(?:^|[{DELIMITERS}])"')
# `/page` is a page, in a table that has no header. `,page` is from a line that was split at the wrong delimiter.
_NO_HEADING = re.compile(r"^#?/|^[;,|]|[/;,|]$")

type Row = tuple[int, list[str]]  # a line's number, from 1, and its cells
type Headings = Mapping[str, str]  # for each field, the headings that name it: best first, with spaces between


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]  # of all the columns
    fields: dict[str, str]  # for each field that the table has, the name of its column


def plain(name: str) -> str:
    """Return a heading in lower case and without punctuation."""
    return re.sub(r"[\W_]", "", name.lower())


def fields_named(names: Iterable[str], headings: Headings) -> dict[str, str]:
    """Find the name that stands for each field. Case, punctuation and a remark, as in `Time (UTC)`, do not count."""
    given = {plain(name): name for name in reversed(list(names)) if not _NO_HEADING.search(name)}
    given = {plain(re.sub(r" [(\[].*[)\]]$", "", name)): name for name in given.values()} | given
    found = {field: [given[name] for name in known.split() if name in given] for field, known in headings.items()}
    return {field: names[0] for field, names in found.items() if names}


def headers(lines: Iterable[str], headings: Headings, delimiters: str, within: int = 20) -> Iterator[Header]:
    """Yield each reading of the first `within` filled lines that names some field, since titles may stand above.

    Those split at spaces come last, because a title can hold the same words.
    """
    top = list(islice(((at, line) for at, line in enumerate(lines, 1) if line.strip()), within))
    readings = [(at, line, delimiter) for at, line in top for delimiter in delimiters]
    for at, line, delimiter in sorted(readings, key=lambda reading: reading[2] == " "):
        if fields_named(cells(line[:10_000], delimiter), headings):
            names = cells(line, delimiter)
            if len(names) > MAX_COLUMNS:
                raise FootpathError(
                    f"Line {at} has more than {MAX_COLUMNS:,} columns. Remove those that are not needed."
                )
            yield Header(at, delimiter, names, fields_named(names, headings))


def header_with(lines: Lines, headings: Headings, *required: str) -> Header | None:
    """Find the header that names the required fields, in a table that may have none."""
    delimiters = DELIMITERS if delimiter_of(lines) == " " else DELIMITERS.rstrip(" ")
    return next((found for found in headers(lines, headings, delimiters) if found.fields.keys() >= {*required}), None)


def delimiter_of(lines: Iterable[str], delimiters: str = DELIMITERS) -> str:
    """Choose the first delimiter that is on at least half as many lines as the commonest one."""
    uses = dict.fromkeys(delimiters, 0)
    for batch in batches(lines):
        step = len(batch) // 2000 + 1
        sample = [line for line in batch[::step] if line.strip(DELIMITERS + '"')]
        for delimiter in delimiters:
            uses[delimiter] += step * sum(delimiter in line for line in sample)
    return next(delimiter for delimiter, used in uses.items() if 2 * used >= max(uses.values()))


def cells(line: str, delimiter: str) -> list[str]:
    """Split one line into cells, trimmed and unquoted. A run of spaces is one delimiter."""
    if '"' in line:
        csv.field_size_limit(MAX_WHOLE_FILE)
        return list(map(str.strip, next(csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True))))
    parts = map(str.strip, line.split(delimiter))
    return list(filter(None, parts) if delimiter == " " else parts)


def check_quotes(lines: Iterable[str]) -> None:
    """Refuse a quotation mark that its line does not close."""
    if torn := next((line for line in lines if line.count('"') % 2 and _OPENING_QUOTE.search(line)), None):
        raise FootpathError(f"A quotation mark is not closed on the line {torn[:60]!r}. Close it or remove it.")


def bare_rows(lines: Lines) -> Iterator[Row]:
    """Read a table that has no header. Titles above it, blank rows and empty cells at a row's end are left out."""
    check_quotes(lines)
    delimiter = delimiter_of(lines)
    found = ((at, row) for at, line in enumerate(lines, 1) if line and any(row := cells(line, delimiter)))
    for at, row in dropwhile(lambda row: sum(map(bool, row[1])) < 2, found):
        while not row[-1]:
            row.pop()
        yield at, row


def rows(lines: Iterable[str], header: Header, names: Sequence[str], *, lenient: bool = False) -> Iterator[Row]:
    """Yield the trimmed cells of the named columns, for each row below the header. `lines` start at the file's top.

    Blank rows, remarks and repeats of the header are skipped, and short rows are filled with empty cells. A row with
    more cells than the header is refused. With `lenient` it is yielded empty, for the caller to count.
    """
    places, width, wanted = _places(header, names), len(header.names), list(names)
    # A first cell like `#12` may be an id, so a remark is also too short to be a row.
    shortest = min(width, 3) if lenient else width
    csv.field_size_limit(MAX_CELL)
    size = 0  # of the row so far

    def ended() -> Generator[str]:
        nonlocal size
        for line in islice(lines, header.line, None):
            if (size := size + len(line) + 1) > MAX_LINE + 1:
                raise csv.Error
            yield line + "\n"

    source = ended()
    reader = csv.reader(source, delimiter=header.delimiter, skipinitialspace=True)
    end = header.line
    try:
        for row in reader:
            line, end, size = end + 1, header.line + reader.line_num, 0
            if end > line and _swallows_rows(row, header, inspect.getgeneratorstate(source) == inspect.GEN_CLOSED):
                raise _open_quote(line)
            if len(row) != width:
                if not row or (len(row) < shortest and is_remark(row[0])):
                    continue
                if "".join(row[width:]).strip():
                    if not lenient:
                        raise FootpathError(
                            f"Line {line} has more cells than the header. Quote the cells that hold the delimiter."
                        )
                    yield line, [""] * len(places)
                    continue
                row += [""] * (width - len(row))
            picked = [row[place].strip() for place in places]
            if picked != wanted and (any(picked) or "".join(row).strip()):
                yield line, picked
    except csv.Error:
        raise _open_quote(end + 1) from None


def _places(header: Header, names: Sequence[str]) -> list[int]:
    spellings = [re.sub(r"[\s_-]", "", name.casefold()) for name in header.names]
    uses = Counter(spellings)
    places = [header.names.index(name) for name in names]
    for place in places:
        if uses[spellings[place]] > 1:
            raise FootpathError(f"It has two columns named {header.names[place]}. Rename or remove one.")
    return places


def _swallows_rows(row: list[str], header: Header, ran_to_the_end: bool) -> bool:
    """Tell a quotation mark that was never closed from a note with line breaks, in a row that spans lines."""
    two_rows = 2 * max(len(header.names) - 1, 2)  # delimiters
    return any(
        "\n" in cell.strip()
        and (ran_to_the_end or name in header.fields.values() or cell.count(header.delimiter) >= two_rows)
        for name, cell in zip(header.names, row, strict=False)
    )


def _open_quote(line: int) -> FootpathError:
    return FootpathError(f"A quotation mark on line {line} is never closed on that line. Close it or remove it.")
