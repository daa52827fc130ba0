"""Turns an .xlsx workbook into tab-separated text, row by row."""

import contextlib
import csv
import io
import shutil
import tempfile
import warnings
import zipfile
from collections.abc import Iterator
from typing import IO

import openpyxl

from recommender.errors import FootpathError

_MAX_UNPACKED = 1 << 30  # bytes
_MAX_SHARED_TEXT = 128 << 20  # which the library holds in memory


@contextlib.contextmanager
def as_text(stream: IO[bytes], *, every_sheet: bool) -> Iterator[IO[bytes]]:
    """Give the visible sheets, one below the other. Unless `every_sheet` is wanted, only one may be filled."""
    with tempfile.TemporaryFile() as copy, tempfile.TemporaryFile() as saved:
        shutil.copyfileobj(stream, copy)  # it is read from its end, which a pipe does not allow
        text = io.TextIOWrapper(saved, "utf-8", newline="")
        try:
            with warnings.catch_warnings(action="ignore"):  # of styles and charts, which are not read
                filled = _write(copy, text)
        except FootpathError:
            raise
        except Exception:  # the library raises whatever its parsers do
            raise FootpathError("It is a zip archive or a damaged workbook. Unpack it, or save it as CSV.") from None
        if len(filled) > 1 and not every_sheet:
            raise FootpathError(f"It has several sheets ({', '.join(filled[:5])}). Save the one to read by itself.")
        text.detach().seek(0)
        yield saved


def _write(file: IO[bytes], text: IO[str]) -> list[str]:
    """Write the rows, and return the names of the sheets that had some."""
    sizes = {part.filename: part.file_size for part in zipfile.ZipFile(file).infolist()}
    beside_sheets = sum(size for name, size in sizes.items() if name.endswith(".xml") and "worksheets/" not in name)
    if sum(sizes.values()) > _MAX_UNPACKED or beside_sheets > _MAX_SHARED_TEXT:
        raise FootpathError("It is a workbook or zip archive that is too large to read. Save it as CSV, or unpack it.")
    writer, filled = csv.writer(text, delimiter="\t", lineterminator="\n"), {}
    for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()  # some programs write the wrong size
        for row in sheet.iter_rows(values_only=True) if sheet.sheet_state == "visible" else ():
            cells = ["" if value is None else str(value) for value in row]
            while cells and not cells[-1]:
                cells.pop()
            writer.writerow(cells)
            if cells:
                filled[sheet.title] = True
    return list(filled)
