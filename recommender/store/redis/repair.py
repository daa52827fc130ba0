"""Mending the private Redis's append-only file, whose last write a power cut or a full disk can tear.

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

logger = logging.getLogger(__name__)

_COPIES = "damaged"
_COPY_DAYS = 7
_COUNT, _LENGTH = re.compile(rb"\*(\d{1,10})\r\n"), re.compile(rb"\$(\d{1,10})\r\n")
_COMMAND = re.compile(rb"\*\d+\r\n\$\d+\r\n[A-Za-z]+\r\n")


def _index(folder: Path) -> Path:
    """The manifest of the files, or before Redis 7 the one file."""
    manifest = folder / "appendonlydir" / "appendonly.aof.manifest"
    return manifest if manifest.exists() else folder / "appendonly.aof"


def last_file(folder: Path) -> Path | None:
    """The file to which Redis was appending, if there is one."""
    last = _index(folder)
    if last.suffix == ".manifest":
        names = re.findall(r"^file ([\w.]+) .*type i\b", last.read_text(errors="replace"), re.M)
        last = last.with_name(names[-1]) if names else last
    return last if last.exists() else None


def ends_abruptly(folder: Path) -> bool:
    if (last := last_file(folder)) is None or last.stat().st_size < 2:
        return False
    with last.open("rb") as file:
        file.seek(-2, os.SEEK_END)
        return file.read() != b"\r\n"


def cut_torn_tail(folder: Path, program: str) -> bool:
    """Cut a torn tail off, keeping a copy of the file, and return whether there was one. Redis must not be running."""
    if (last := last_file(folder)) is None:
        return False
    # Under this name the server's program is its own checker. Without --fix it changes nothing.
    checked = subprocess.run(
        ["redis-check-aof", _index(folder)],
        executable=program,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    results = re.findall(r"AOF analyzed: (?:filename=(.*), )?size=(\d+), ok_up_to=(\d+)", checked.stdout)
    if not results or (whole := int(results[-1][2])) == (size := int(results[-1][1])):
        return False
    is_last = Path(results[-1][0] or last).name == last.name
    if not is_last or _goes_on_after_damage(last, whole):
        raise FootpathError(
            f"The private Redis's log is damaged before its end, so it was left as it is. Restore a backup, or copy "
            f"{folder} and run `redis-check-aof --fix {_index(folder)}`, which drops all that follows the damage."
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


def _goes_on_after_damage(path: Path, whole: int) -> bool:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return _COMMAND.search(content, _damage(content, whole)) is not None


def _damage(content: mmap.mmap, at: int) -> int:
    """Find where the damage begins. The checker gives only the start of the transaction that it is in."""
    while command := _COUNT.match(content, at):
        at = command.end()
        for _ in range(int(command[1])):
            word = _LENGTH.match(content, at)
            if not word or content[(end := word.end() + int(word[1])) : end + 2] != b"\r\n":
                return at
            at = end + 2
    return at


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
            if time.time() - copy.stat().st_mtime > _COPY_DAYS * 86_400:
                copy.unlink()
