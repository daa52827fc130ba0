"""Decodes a file into lines. UTF-8, UTF-16 and UTF-32 are read, with any line ending."""

import contextlib
import io
import json
import re
import sys
import tempfile
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sized
from itertools import chain, islice
from pathlib import Path
from typing import IO

from recommender.errors import FootpathError
from recommender.files.unpacking import unpacked

BATCH_CHARACTERS = 1 << 20
MAX_WHOLE_FILE = 1 << 30  # bytes, unpacked, of any file but an import's
MAX_LINE = 4 << 20  # characters, likewise
# `%C3%85land` and `#/route` are pages. Spreadsheets write `sep=;`.
_REMARK = re.compile(r'\s*"?(?:#(?!/)|%(?![0-9A-Fa-f]{2})|sep=.$|```)')
_UNDECODED = re.compile("[\udc80-\udcff]")


class Lines:
    """Lines that can be read several times in bounded memory, one by one or in batches."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._spans: list[tuple[int, int]] = []

    def add(self, text: str) -> None:
        """Append a batch: whole lines, with no line break after the last."""
        self._spans.append((self._file.seek(0, 2), self._file.write(text.encode())))

    def texts(self) -> Iterator[str]:
        for start, size in self._spans:
            self._file.seek(start)
            yield self._file.read(size).decode()

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(text.split("\n") for text in self.texts())


@contextlib.contextmanager
def spooled(lines: Iterable[str] = ()) -> Iterator[Lines]:
    """Hold lines in a temporary file, which stays in memory while it is small."""
    with tempfile.SpooledTemporaryFile(16 * BATCH_CHARACTERS) as file:
        spool = Lines(file)
        for batch in batches(lines):
            spool.add("\n".join(batch))
        yield spool


def batches[T: Sized](lines: Iterable[T], length: Callable[[T], int] = len) -> Iterator[list[T]]:
    """Group lines or rows into lists of about BATCH_CHARACTERS."""
    batch, size = [], 0
    for line in lines:
        batch.append(line)
        size += length(line) + 1
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def head(lines: Iterable[str], count: int) -> list[str]:
    """Return the first `count` lines, or fewer if they are long."""
    return next(batches(islice(lines, count)), [])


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
    with spooled() as lines:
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
