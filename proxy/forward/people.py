"""Who uses a browser's proxy. No cookie can tell, since each site has its own and would be sent it.

With no password, the one person is the account that runs Footpath. With one, a person's secret key is their user name.
"""

import hashlib
import ipaddress
import os
import re
import secrets
import sys
import time
from pathlib import Path
from typing import Literal

import msgspec
from mitmproxy.connection import Client

from proxy.addresses import parse_address
from recommender.files.writing import replacing
from recommender.packing.sharing import locked

type State = Literal["anonymous", "remembered", "off"]

KEY = re.compile(r"[0-9a-f]{32}")
_SOCKET_TABLES = Path("/proc/net/tcp"), Path("/proc/net/tcp6")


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
        with locked(_folder(self._file)):
            record = self.record
            since = time.time_ns() // 1000 if record.state == "off" else record.since
            self._save(Record(state, since, record.cookies))

    def meet(self, site: str, secret: str) -> None:
        """At their first request on a site, take over the reading that its cookie stands for."""
        if site not in self.record.cookies:
            with locked(_folder(self._file)):
                record = self.record
                record.cookies.setdefault(site, secret)
                self._save(record)

    def _save(self, record: Record) -> None:
        with replacing(self._file) as file:
            file.write(msgspec.json.encode(record))


def owner_key(data: str) -> str:
    path = Path(data, "people", "owner")
    with locked(_folder(path)):
        if not path.exists():
            with replacing(path) as file:
                file.write(new_secret().encode())
        return path.read_text().strip()


def _folder(file: Path) -> Path:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return file.parent


def is_own_account(client: Client) -> bool:
    """Whether a connection comes from the account that runs Footpath. Only Linux tells accounts apart."""
    address = parse_address(client.peername[0])
    if address is None or not address.is_loopback:
        return False
    if not _SOCKET_TABLES[0].exists():
        return True
    forms = [address, ipaddress.IPv6Address(f"::ffff:{address}")] if address.version == 4 else [address]
    theirs = {f"{_as_in_table(form.packed)}:{client.peername[1]:04X}" for form in forms}
    rows = (line.split() for table in _SOCKET_TABLES if table.exists() for line in table.read_text().splitlines()[1:])
    # A socket that has been closed has no inode, and passes for root's.
    found = (
        row for row in rows if row[1] in theirs and row[2].endswith(f":{client.sockname[1]:04X}") and row[9] != "0"
    )
    return {int(row[7]) for row in found} == {os.geteuid()}


def _as_in_table(packed: bytes) -> str:
    return "".join(f"{int.from_bytes(packed[at : at + 4], sys.byteorder):08X}" for at in range(0, len(packed), 4))
