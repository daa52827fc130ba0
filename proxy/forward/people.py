"""Who uses a browser's proxy. No cookie can tell, since each site has its own and would be sent it.

With no password, the one person is the account that runs Footpath. With one, a person's secret key is their user name.
"""

import base64
import functools
import hashlib
import hmac
import re
import secrets
import time
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Literal
from weakref import WeakKeyDictionary

import msgspec
from mitmproxy.connection import Client

from proxy.answers import RefusedError
from proxy.forward.accounts import is_own_account
from recommender.files.writing import replacing
from recommender.packing.sharing import locked

type State = Literal["anonymous", "remembered", "off"]

_KEY = re.compile(rb"[0-9a-f]{32}")


def new_secret() -> str:
    return secrets.token_hex(16)


class Record(msgspec.Struct):
    state: State = "remembered"
    since: int = 0  # when recording last resumed, in microseconds
    cookies: dict[str, str] = {}  # for each site that they have used, the secret that its cookie held before, or ""


class Person:
    """Their record is a file, so that "Don't track me" holds in every worker at once, and while Redis is away."""

    def __init__(self, data: str, key: str) -> None:
        self.key = key
        self._file = Path(data, "people", hashlib.sha256(key.encode()).hexdigest()[:32])

    @property
    def record(self) -> Record:
        try:
            return msgspec.json.decode(self._file.read_bytes(), type=Record)
        except FileNotFoundError:
            return Record()

    def secret_on(self, site: str) -> str:
        return self.record.cookies.get(site) or self.key

    def choose(self, state: State) -> None:
        with _locked(self._file):
            record = self.record
            since = time.time_ns() // 1000 if record.state == "off" else record.since
            self._save(Record(state, since, record.cookies))

    def meet(self, site: str, secret: str) -> None:
        """At their first request on a site, take over the reading that its cookie stands for."""
        if site not in self.record.cookies:
            with _locked(self._file):
                record = self.record
                record.cookies.setdefault(site, secret)
                self._save(record)

    def _save(self, record: Record) -> None:
        with replacing(self._file) as file:
            file.write(msgspec.json.encode(record))


@functools.cache
def _owner_key(data: str) -> str:
    path = Path(data, "people", "owner")
    with _locked(path):
        if not path.exists():
            with replacing(path) as file:
                file.write(new_secret().encode())
        return path.read_text().strip()


def _locked(file: Path) -> AbstractContextManager[object]:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    (lock := file.with_name("lock")).touch(0o600)
    return locked(lock)


class People:
    """Recognises the person behind a connection."""

    def __init__(self, data: str, password: str) -> None:
        self._data, self._password = data, password
        self._known = WeakKeyDictionary[Client, Person | None]()

    def signs_in(self, client: Client, authorization: str) -> bool:
        """Whether a header has the password. The user `footpath` is admitted too, but is nobody in particular."""
        try:
            user, _, password = base64.b64decode(authorization.partition(" ")[2]).partition(b":")
        except ValueError:
            return False
        is_key = _KEY.fullmatch(user)
        if not (hmac.compare_digest(password, self._password.encode()) and (is_key or user == b"footpath")):
            return False
        self._known[client] = Person(self._data, user.decode()) if is_key else None
        return True

    def behind(self, client: Client) -> Person | None:
        """Raise RefusedError if the client has gone. It may be that of someone who is not to be tracked."""
        if client not in self._known and not self._password:
            if (is_owner := is_own_account(client)) is None:
                raise RefusedError(400, "The connection has closed.")
            self._known[client] = Person(self._data, _owner_key(self._data)) if is_owner else None
        return self._known.get(client)
