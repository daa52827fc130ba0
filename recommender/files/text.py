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
from recommender.files.unpacking import unpacked

MAX_WHOLE_FILE = 1 << 30  # bytes, unpacked, of a file that is held in memory
_CHUNK_CHARACTERS = 8 << 20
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


def text_chunks(stream: io.BufferedReader, errors: str, max_line: int) -> Iterator[str]:
    """Yield the text in pieces of whole lines. Of a line that runs on past `max_line`, the middle is left out."""
    text = io.TextIOWrapper(stream, json.detect_encoding(stream.peek()[:4]), errors)
    while chunk := text.read(_CHUNK_CHARACTERS):
        rest = text.readline(max_line)
        while len(rest) == max_line and not rest.endswith("\n"):
            rest = text.readline(max_line)
        # DOS and crashes pad the end of a file, and files that were joined keep their byte-order marks.
        chunk = (chunk + rest).rstrip("\x1a\0").removesuffix("\n").lstrip("\ufeff").replace("\n\ufeff", "\n")
        yield chunk


def read_lines(stream: io.BufferedReader, *, verbatim: bool = False) -> list[str]:
    """Read a whole file. Unless `verbatim`, characters that look alike are made alike, so that names match."""
    lines: list[str] = []
    for chunk in text_chunks(stream, "surrogateescape", MAX_WHOLE_FILE):
        if "\0" in chunk:
            raise FootpathError("It is not text. Save it as plain text or CSV.")
        if not verbatim:
            chunk = unicodedata.normalize("NFC", chunk).replace("\ufeff", "").replace("\xa0", " ")
        new = chunk.split("\n")
        if not chunk.isascii() and _UNDECODED.search(chunk):
            for number, line in enumerate(without_remarks(new), len(lines) + 1):
                if _UNDECODED.search(line):
                    raise FootpathError(f"Line {number} is not UTF-8. Save the file as UTF-8.")
        lines += new
    return lines


def is_remark(line: str) -> bool:
    return _REMARK.match(line) is not None


def without_remarks(lines: Iterable[str]) -> list[str]:
    """Replace each remark by a blank line, so that the others keep their numbers."""
    return ["" if is_remark(line) else line for line in lines]
