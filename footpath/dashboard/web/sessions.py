"""The sessions of signed-in browsers.

Cookies ignore ports, so a plain cookie would also go to a site on the same host. A session's cookie is therefore
tied to a random path, `/s/KEY/`, that only the signed-in browser knows. Neither half is of use without the other.

A session lives as long as its empty file does. Files work while Redis is away, and can be removed from a full disk.
"""

import contextlib
import hmac
import secrets
import time
from pathlib import Path

from footpath.dashboard.web.access import Access, Role

FOLDER = "sessions"
COOKIE = "footpath-session"
SESSION_SECONDS = 14 * 24 * 3600


class Sessions:
    def __init__(self, access: Access, data: Path) -> None:
        self._tokens = access.tokens
        self._folder = data / FOLDER
        self._unsaved: set[str] = set()  # where no file could be made; these end with the process

    def begin(self, role: Role) -> tuple[str, str]:
        """Return a new session's key, for its path, and its cookie."""
        key, cookie = secrets.token_urlsafe(12), f"{int(time.time()) + SESSION_SECONDS}.{secrets.token_hex(16)}"
        name = self._names(key, cookie)[role]
        try:
            self._folder.mkdir(0o700, exist_ok=True)
            (self._folder / name).touch(0o600)
        except OSError:
            self._unsaved.add(name)
        with contextlib.suppress(OSError):
            for file in self._folder.iterdir():
                if file.stat().st_mtime < time.time() - SESSION_SECONDS:
                    file.unlink()
        return key, cookie

    def role_of(self, key: str, cookie: str) -> Role | None:
        for role, name in self._names(key, cookie).items():
            if name in self._unsaved or (self._folder / name).exists():
                return role if time.time() < int(cookie.partition(".")[0]) else None
        return None

    def end(self, key: str, cookie: str) -> None:
        for name in self._names(key, cookie).values():
            if name in self._unsaved:
                self._unsaved.remove(name)
            elif (self._folder / name).exists():
                (self._folder / name).unlink(missing_ok=True)

    def _names(self, key: str, cookie: str) -> dict[Role, str]:
        """Return the file's name for each role. It is signed with the token, so a new token ends its sessions."""
        text = f"session {key}/{cookie}".encode()
        return {role: hmac.digest(token.encode(), text, "sha256").hex() for role, token in self._tokens.items()}
