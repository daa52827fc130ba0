"""Choosing the browser and its profile, one at a time for a data folder."""

import contextlib
import fcntl
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple, Self

import msgspec

from footpath.browse import chromium, firefox
from footpath.browse.confinement import profile_folder
from recommender.errors import FootpathError
from recommender.files.writing import replacing

if TYPE_CHECKING:
    from cryptography import x509

_FOLDER = "browser"
_KINDS = {"chromium": (chromium.find, chromium.prepare), "firefox": (firefox.find, firefox.prepare)}


class LastTime(msgspec.Struct):
    sites: list[str] = []
    browser: str = ""

    @classmethod
    def read(cls, data: Path) -> Self:
        try:
            return msgspec.json.decode((data / _FOLDER / "last.json").read_bytes(), type=cls)
        except (FileNotFoundError, msgspec.DecodeError):
            return cls()

    def write(self, data: Path) -> None:
        with replacing(data / _FOLDER / "last.json") as file:
            file.write(msgspec.json.encode(self))


class Browser(NamedTuple):
    kind: str
    program: str
    data: Path
    sites: list[str]  # as they were typed
    lock: IO[str]

    @property
    def profile(self) -> Path:
        return profile_folder(self.program, self.data / _FOLDER / self.kind)

    @property
    def log(self) -> Path:
        return self.data / _FOLDER / "output.log"

    def prepare(self, proxy: str, root: "x509.Certificate", page: str) -> list[str]:
        """Set up the profile, and return the command that opens `page` in it."""
        self.profile.mkdir(mode=0o700, parents=True, exist_ok=True)
        flags = _KINDS[self.kind][1](self.profile, proxy, root)
        LastTime(self.sites or LastTime.read(self.data).sites, self.kind).write(self.data)
        print(proxy, file=self.lock, flush=True)
        return [self.program, *flags, page]

    def failure(self) -> FootpathError:
        if sys.platform != "darwin" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            return FootpathError("There is no display for a browser. Run this on a desktop, or use `serve --forward`.")
        return FootpathError(f"{self.kind.title()} ended with an error. See {self.log}, or try another --browser.")


@contextlib.contextmanager
def reserved_browser(data: Path, asked: str | None, preferred: str, sites: list[str]) -> Iterator[Browser]:
    kinds = [asked] if asked else sorted(_KINDS, key=lambda kind: kind != preferred)
    found = next(((kind, program) for kind in kinds if (program := _KINDS[kind][0]())), None)
    if found is None:
        wanted = " or ".join(map(str.title, kinds))
        raise FootpathError(f"Found no {wanted}. Install it with the system's package manager, then try again.")
    folder = data.resolve() / _FOLDER
    folder.mkdir(mode=0o700, exist_ok=True)
    with (folder / "running").open("a+") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            home = f"Add sites on its home page {(folder / 'running').read_text().strip()}".rstrip()
            raise FootpathError(f"Its browser is already open. {home}, or close it first.") from None
        lock.truncate(0)
        yield Browser(*found, folder.parent, sites, lock)
