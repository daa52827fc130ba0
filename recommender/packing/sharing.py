"""Letting the processes of one machine map the same image, so that only the first unpacks it. It takes Linux.

A small file lists where each holds the image open. The image itself is never on a disk, and needs no cleaning up.
"""

import contextlib
import fcntl
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from recommender.packing.image import ImageFile

_PATIENCE_SECONDS = 15  # for a process that holds the lock, and may be frozen
_MOST_HOLDERS = 100


@contextlib.contextmanager
def locked(path: Path) -> Iterator[IO[str]]:
    """Open a file that exists, and wait a while to be the only one who has it."""
    with path.open("r+", errors="replace") as file:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            with contextlib.suppress(BlockingIOError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            time.sleep(0.02)
        yield file


def shared(holders: Path, name: str, unpack: Callable[[], ImageFile | None]) -> ImageFile | None:
    """Return the image of this name that a process in `holders` has, or else `unpack` it."""
    found = None
    with contextlib.suppress(OSError), locked(holders) as file:
        places = [place for place in file.read().split()[:_MOST_HOLDERS] if _is_named(place, name)]
        if (found := next(filter(None, (_opened(place, name) for place in places)), None) or unpack()) is None:
            return None
        file.seek(0)
        file.write(" ".join([*places, f"/proc/{os.getpid()}/fd/{found.descriptor}"]))
        file.truncate()
    return found or unpack()


def _is_named(place: str, name: str) -> bool:
    try:
        return os.readlink(place) == f"/memfd:{name} (deleted)"  # noqa: PTH115 (the target is no path)
    except (OSError, ValueError):
        return False


def _opened(place: str, name: str) -> ImageFile | None:
    try:
        found = ImageFile(os.open(place, os.O_RDONLY | os.O_NONBLOCK))
    except OSError:
        return None
    # Its holder may have closed it meanwhile, and opened something else.
    return found if _is_named(f"/proc/self/fd/{found.descriptor}", name) else None
