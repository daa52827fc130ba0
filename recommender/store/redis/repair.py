"""Repairs the private Redis's append-only file, whose last write a power cut or a full disk can tear.

Redis acknowledges a write only once it is on disk, so a torn tail holds nothing that was acknowledged. Damage with
whole commands after it is left alone: cutting there would lose views, and bring erased ones back.
"""

import contextlib
import logging
import mmap
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

from recommender.errors import FootpathError
from recommender.files.writing import replacing
from recommender.view import DAY_SECONDS

logger = logging.getLogger(__name__)

_COPIES = "damaged"
_COPY_DAYS = 7
_COUNT, _LENGTH = re.compile(rb"\*(\d{1,10})\r\n"), re.compile(rb"\$(\d{1,10})\r\n")
_COMMAND = re.compile(rb"\*\d+\r\n\$\d+\r\n[A-Za-z]+\r\n")


def last_file(folder: Path) -> Path | None:
    """The file to which Redis was appending, if there is one."""
    last, manifest = folder / "appendonly.aof", folder / "appendonlydir" / "appendonly.aof.manifest"
    if manifest.exists():  # since Redis 7
        names = re.findall(r"^file ([\w.]+) .*type i\b", manifest.read_text(errors="replace"), re.M)
        return manifest.with_name(names[-1]) if names and manifest.with_name(names[-1]).exists() else None
    return last if last.exists() else None


def ends_abruptly(folder: Path) -> bool:
    if (last := last_file(folder)) is None or last.stat().st_size < 2:
        return False
    with last.open("rb") as file:
        file.seek(-2, os.SEEK_END)
        return file.read() != b"\r\n"


def cut_torn_tail(folder: Path, program: str) -> bool:
    """Cut a torn tail off, keeping a copy of the file, and return whether there was one. Redis must not be running."""
    if (last := last_file(folder)) is None or not (size := last.stat().st_size):
        return False
    with last.open("rb") as original, mmap.mmap(original.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if (start := _past_preamble(last, program) if content[:5] == b"REDIS" else 0) is None:
            return False
        whole, damage = _read_commands(content, start)
        goes_on = _COMMAND.search(content, damage) is not None
    if whole == size:
        return False
    if goes_on:
        raise FootpathError(
            f"The private Redis's log is damaged before its end, so it was left as it is. Restore a backup, or copy "
            f"{folder} and run `redis-check-aof --fix {last}`, which drops all that follows the damage."
        )
    copy = _keep_copy(last, folder / _COPIES / f"{last.name}.{whole}-{size}")
    with last.open("r+b") as file:
        file.truncate(whole)
        os.fsync(file.fileno())
    logger.warning(
        "The private Redis's log had a torn tail of %s bytes, now cut off. The damaged file is kept for %s days as %s",
        size - whole,
        _COPY_DAYS,
        copy,
    )
    return True


def _read_commands(content: mmap.mmap, at: int) -> tuple[int, int]:
    """Return where the last whole write ends, and where the damage begins. A transaction is one write.

    redis-check-aof does not tell the second, and that of Valkey 9 takes a sound store for a damaged one.
    """
    whole, in_transaction = at, False
    while command := _COUNT.match(content, at):
        at = command.end()
        for number in range(int(command[1])):
            word = _LENGTH.match(content, at)
            if not word or content[(end := word.end() + int(word[1])) : end + 2] != b"\r\n":
                return whole, at
            if number == 0 and (name := content[word.end() : end].upper()) in (b"MULTI", b"EXEC"):
                in_transaction = name == b"MULTI"
            at = end + 2
        whole = whole if in_transaction else at
    return whole, at


def _past_preamble(path: Path, program: str) -> int | None:
    """Redis 6 begins its one file with a binary dump. Return the start of a command after it, if the dump is whole."""
    # Under this name the server's program is its own checker. Without --fix it changes nothing.
    checked = subprocess.run(["redis-check-aof", path], executable=program, capture_output=True, check=False)
    found = re.search(rb"ok_up_to=([1-9]\d*)", checked.stdout)
    return int(found[1]) if found else None


def _keep_copy(path: Path, copy: Path) -> Path:
    """The copy is on disk before the original changes, so a repair that is interrupted can simply be run again."""
    copy.parent.mkdir(mode=0o700, exist_ok=True)
    with path.open("rb") as original, replacing(copy) as file:
        shutil.copyfileobj(original, file)
        file.flush()
        os.fsync(file.fileno())
    descriptor = os.open(copy.parent, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
    return copy


def discard_copies(data: str) -> None:
    """Delete the damaged files that a data folder keeps, since they hold views that have been erased."""
    shutil.rmtree(Path(data, "redis", _COPIES), ignore_errors=True)


def discard_old_copies(folder: Path) -> None:
    for copy in (folder / _COPIES).glob("*"):
        with contextlib.suppress(OSError):
            if time.time() - copy.stat().st_mtime > _COPY_DAYS * DAY_SECONDS:
                copy.unlink()
