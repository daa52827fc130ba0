"""Which account on this machine a connection comes from. Only Linux tells accounts apart."""

import ipaddress
import os
import sys
from pathlib import Path

from mitmproxy.connection import Client

from proxy.addresses import Address, parse_address

_TABLES = Path("/proc/net/tcp"), Path("/proc/net/tcp6")
_ESTABLISHED = "01"


def is_own_account(client: Client) -> bool | None:
    """Whether it is the one that runs Footpath. None if the client has hung up, after which nobody can tell."""
    address = parse_address(client.peername[0])
    if address is None or not address.is_loopback:
        return False
    if not _TABLES[0].exists():
        return True
    forms: list[Address] = [address, ipaddress.IPv6Address(f"::ffff:{address}")] if address.version == 4 else [address]
    theirs = {f"{_as_in_table(form.packed)}:{client.peername[1]:04X}" for form in forms}
    ours = f":{client.sockname[1]:04X}"
    rows = [line.split() for table in _TABLES if table.exists() for line in table.read_text().splitlines()[1:]]
    for _, local, remote, state, _, _, _, account, *_ in rows:
        if local in theirs and remote.endswith(ours) and state == _ESTABLISHED:
            return int(account) == os.geteuid()
    is_open = any(row[1].endswith(ours) and row[2] in theirs and row[3] == _ESTABLISHED for row in rows)
    return False if is_open else None


def _as_in_table(packed: bytes) -> str:
    return "".join(f"{int.from_bytes(packed[at : at + 4], sys.byteorder):08X}" for at in range(0, len(packed), 4))
