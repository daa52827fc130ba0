"""Writes a file atomically."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Give a new file, readable by its owner only, that takes the place of `path` once it has been written."""
    with tempfile.NamedTemporaryFile(dir=path.parent, delete_on_close=False) as file:
        yield file
        file.close()
        Path(file.name).replace(path)
