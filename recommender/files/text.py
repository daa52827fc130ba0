"""Decodes a file into lines. UTF-8, UTF-16 and UTF-32 are read, with any line ending."""

import contextlib
import io
import json
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

from recommender.errors import FootpathError
from recommender.files.lines import BATCH_CHARACTERS, Lines, kept
from recommender.files.unpacking import unpacked

MAX_WHOLE_FILE = 1 << 30  # bytes, unpacked, of any file but an import's
MAX_LINE = 4 << 20  # characters, likewise
# `%C3%85land` and `#/route` are pages. Spreadsheets write `sep=;`.
_REMARK = re.compile(r'\s*"?(?:#(?!/)|%(?![0-9A-Fa-f]{2})|sep=.$|```)')
_UNDECODED = re.compile("[\udc80-\udcff]")


@contextlib.contextmanager
def opened(path: str | Path) -> Iterator[io.BufferedReader]:
    """Open a file, or standard input for `-`, and unpack it. A FootpathError raised inside gains the file's name."""
    try:
        with (
            contextlib.nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as raw,
            unpacked(raw, MAX_WHOLE_FILE) as stream,
        ):
            yield stream
    except OSError as error:
        raise FootpathError(f"Cannot read {path} ({error.strerror}). Check its name.") from None
    except FootpathError as error:
        raise FootpathError(f"{path}: {error}") from None


def text_chunks(stream: io.BufferedReader, errors: str, size: int, max_line: int) -> Iterator[str]:
    """Yield the text in pieces of whole lines, of about `size`. A line is cut some way past `max_line` characters."""
    text = io.TextIOWrapper(stream, json.detect_encoding(stream.peek()[:4]), errors)
    while chunk := text.read(size):
        rest = more = text.readline(max_line + 1)
        while len(more) > max_line and not more.endswith("\n"):
            more = text.readline(max_line + 1)
        # DOS and crashes pad the end of a file, and files that were joined keep their byte-order marks.
        chunk = (chunk + rest).rstrip("\x1a\0").removesuffix("\n").lstrip("\ufeff").replace("\n\ufeff", "\n")
        yield chunk


@contextlib.contextmanager
def read_lines(stream: io.BufferedReader, *, verbatim: bool = False, remarks: bool = False) -> Iterator[Lines]:
    """Read a whole file. Unless `verbatim`, characters that look alike are made alike, so that names match.

    Unless `remarks` are wanted, they become blank lines.
    """
    with kept() as lines:
        number = 1
        for chunk in text_chunks(stream, "surrogateescape", BATCH_CHARACTERS, MAX_LINE):
            _check(chunk, number)
            number += chunk.count("\n") + 1
            if not chunk.isascii():
                chunk = _UNDECODED.sub("?", chunk)  # in remarks
                if not verbatim:
                    chunk = unicodedata.normalize("NFC", chunk).replace("\ufeff", "").replace("\xa0", " ")
            has_remarks = not remarks and any(mark in chunk for mark in ("#", "%", "sep=", "```"))
            lines.add("\n".join(without_remarks(chunk.split("\n"))) if has_remarks else chunk)
        yield lines


def _check(chunk: str, first: int) -> None:
    if "\0" in chunk:
        raise FootpathError("It is not text. Save it as plain text or CSV.")
    if len(chunk) - chunk.rfind("\n") - 1 > MAX_LINE:
        number = first + chunk.count("\n")
        raise FootpathError(f"Line {number} has more than {MAX_LINE:,} characters. Split it.")
    if not chunk.isascii() and _UNDECODED.search(chunk):
        for number, line in enumerate(without_remarks(chunk.split("\n")), first):
            if _UNDECODED.search(line):
                raise FootpathError(f"Line {number} is not UTF-8. Save the file as UTF-8.")


def is_remark(line: str) -> bool:
    return _REMARK.match(line) is not None


def without_remarks(lines: Iterable[str]) -> list[str]:
    """Replace each remark by a blank line, so that the others keep their numbers."""
    return ["" if is_remark(line) else line for line in lines]
