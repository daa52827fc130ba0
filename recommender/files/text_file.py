"""The text of a user's file of trails or topics."""

import contextlib
import csv
import json
import re
import sys
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from recommender.errors import FootpathError
from recommender.files.unpacking import unpacked

MAX_BYTES = 1 << 30  # unpacked
# `%C3%85land` and `#/route` are pages. Spreadsheets write `sep=;`.
_REMARK = re.compile(r'"?(?:#(?!/)|%(?![0-9A-Fa-f]{2})|sep=.$|```)')


@contextlib.contextmanager
def opened(path: str | Path) -> Iterator[bytes]:
    """The file's content, unpacked; `-` is standard input. An error raised inside names the file."""
    try:
        with sys.stdin.buffer if path == "-" else Path(path).open("rb") as raw, unpacked(raw) as stream:
            content = stream.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise FootpathError("It holds more than 1 GiB. Analyse a part of it.")
        yield content
    except OSError as error:
        raise FootpathError(f"Cannot read {path} ({error.strerror}). Check its name.") from None
    except FootpathError as error:
        raise FootpathError(f"{path}: {error}") from None


def lines_of(content: bytes) -> list[str]:
    """A byte that is not text reads as `\\xe9`, as in an import."""
    text = content.decode(json.detect_encoding(content[:4]), "backslashreplace")
    text = unicodedata.normalize("NFC", text).replace("\ufeff", "").replace("\xa0", " ").rstrip("\x1a\0")
    if "\0" in text:
        raise FootpathError("It is not text. Save it as plain text or CSV.")
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def is_remark(line: str) -> bool:
    return _REMARK.match(line.lstrip()) is not None


def cells(line: str, separator: str, *, keep_empty: bool = False) -> list[str]:
    """The cells of a line, trimmed and unquoted."""
    if '"' in line:
        csv.field_size_limit(MAX_BYTES)
        parts = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    else:
        parts = line.split(separator)
    trimmed = map(str.strip, parts)
    return list(trimmed if keep_empty else filter(None, trimmed))
