"""The shell commands that make a person's usual browser trust the authorities, and that undo it."""

import shlex
from collections.abc import Mapping
from typing import NamedTuple

# Chromium reads the first folder if it exists, so making it would hide the second. The shell chooses, since the
# command may be run later, or on another machine.
_CHOOSE = 'db=~/.pki/nssdb; [ -d "$db" ] || db=${XDG_DATA_HOME:-~/.local/share}/pki/nssdb;'
_KEYCHAIN = "~/Library/Keychains/login.keychain-db"


class Commands(NamedTuple):
    trust: str
    remove: str


def linux_commands(files: Mapping[str, str]) -> Commands:
    """`files` has each certificate's path by the name of its authority."""
    add = (f'certutil -d "sql:$db" -A -t C,, -n {shlex.quote(name)} -i {shlex.quote(files[name])}' for name in files)
    delete = (f'certutil -d "sql:$db" -D -n {shlex.quote(name)}' for name in files)
    return Commands(f'{_CHOOSE} mkdir -p "$db" && {" && ".join(add)}', f"{_CHOOSE} {'; '.join(delete)}")


def macos_commands(files: Mapping[str, str]) -> Commands:
    add = (f"security add-trusted-cert -p ssl -k {_KEYCHAIN} {shlex.quote(path)}" for path in files.values())
    delete = (f"security delete-certificate -t -c {shlex.quote(name)}" for name in files)
    return Commands(" && ".join(add), "; ".join(delete))
