"""Python's manual, as Debian ships it, on a server of the test's."""

import mimetypes
from pathlib import Path

import pytest

from tests.rigs.origin import Answer, Origin

FOLDER = Path("/usr/share/doc/python3-doc/html")


class Manual(Origin):
    def __init__(self, authority=None):
        if not FOLDER.exists():
            pytest.skip("./run test installs Python's manual only with apt")
        super().__init__(authority=authority)
        for file in FOLDER.rglob("*"):
            headers = {"Content-Type": mimetypes.guess_type(file)[0] or "text/plain"}
            path = f"/{file.relative_to(FOLDER)}"
            for address in (path, path.removesuffix("index.html")) if file.is_file() else ():
                self.routes[address] = lambda _, file=file, headers=headers: Answer(file.read_bytes(), headers=headers)
