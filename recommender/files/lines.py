"""Keeps the lines of a file on disk, so that a reader can go over them several times in bounded memory."""

import contextlib
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO

BATCH_CHARACTERS = 1 << 20


class Lines:
    """Lines that can be read again and again, one by one or in batches."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._spans: list[tuple[int, int]] = []

    def add(self, text: str) -> None:
        """Append a batch: whole lines, with no line break after the last."""
        self._spans.append((self._file.seek(0, 2), self._file.write(text.encode())))

    def extend(self, lines: Iterable[str]) -> None:
        for batch in batches(lines):
            self.add("\n".join(batch))

    def texts(self) -> Iterator[str]:
        for start, size in self._spans:
            self._file.seek(start)
            yield self._file.read(size).decode()

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(text.split("\n") for text in self.texts())


@contextlib.contextmanager
def kept(lines: Iterable[str] = ()) -> Iterator[Lines]:
    with tempfile.SpooledTemporaryFile(16 * BATCH_CHARACTERS) as file:
        held = Lines(file)
        held.extend(lines)
        yield held


def batches(lines: Iterable[str]) -> Iterator[list[str]]:
    """Group lines into lists of about BATCH_CHARACTERS."""
    batch, size = [], 0
    for line in lines:
        batch.append(line)
        size += len(line) + 1
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def head(lines: Iterable[str], count: int) -> list[str]:
    """Return the first `count` lines, or fewer if they are long."""
    return next(batches(islice(lines, count)), [])
