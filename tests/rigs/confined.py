"""Runs a command under a systemd unit's limits on system calls, namespaces and privileges, with no systemd running.

    python -m tests.rigs.confined UNIT COMMAND...

The filters are made with libseccomp, as systemd makes them. The unit's view of the file system is not imitated.
"""

import ctypes
import errno
import os
import socket
import subprocess
import sys
from pathlib import Path

_ALLOW, _ERRNO = 0x7FFF0000, 0x00050000
_EQUAL, _MASKED_EQUAL = 4, 7
_NOBODY = 65534
_NAMESPACES = {"mnt": "NS", **{name: name.upper() for name in ("cgroup", "ipc", "net", "pid", "user", "uts")}}


class _Comparison(ctypes.Structure):
    _fields_ = (("argument", ctypes.c_uint), ("kind", ctypes.c_int), ("a", ctypes.c_uint64), ("b", ctypes.c_uint64))


def _load(default, rules):
    """Each rule is an action, a call, and perhaps a test of its first argument."""
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    made = ctypes.c_void_p(library.seccomp_init(default))
    for action, call, *test in rules:
        number = library.seccomp_syscall_resolve_name(call.encode())
        library.seccomp_rule_add_array(made, action, number, bool(test), ctypes.byref(_Comparison(0, *test)))
    assert library.seccomp_load(made) == 0  # which also sets NoNewPrivileges


def _calls(names):
    for name in names:
        if name.startswith("@"):
            listed = subprocess.check_output(["systemd-analyze", "syscall-filter", name], text=True).splitlines()[1:]
            yield from _calls(line.strip() for line in listed if line.strip() and "#" not in line)
        else:
            yield name


def main(unit, *command):
    lines = [line.partition("=") for line in Path(unit).read_text().splitlines()]

    def values(setting):
        return [word for name, _, value in lines if name == setting for word in value.split()]

    allowed = set(_calls(["@default", *values("SystemCallFilter")]))
    refused = [(_ERRNO | errno.ENOSYS, "clone3")]  # whose flags a filter cannot read
    for name in _NAMESPACES.keys() - values("RestrictNamespaces"):
        flag = getattr(os, f"CLONE_NEW{_NAMESPACES[name]}")
        refused += [(_ERRNO | errno.EPERM, call, _MASKED_EQUAL, flag, flag) for call in ("clone", "unshare")]
    for family in set(range(64)) - {getattr(socket, name) for name in values("RestrictAddressFamilies")}:
        refused.append((_ERRNO | errno.EAFNOSUPPORT, "socket", _EQUAL, family))
    if os.geteuid() == 0:
        ids = [f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups"]
        command = ("setpriv", *ids, "--bounding-set=-all", *command)
    _load(_ALLOW, refused)
    _load(_ERRNO | errno.EPERM, [(_ALLOW, call) for call in allowed])
    os.execvp(command[0], command)


if __name__ == "__main__":
    main(*sys.argv[1:])
