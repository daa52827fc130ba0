"""The private Redis in a data folder: started by the first command that needs it, stopped by the last.

Each user holds a shared lock on one file, which the kernel releases even after `kill -9`. Whoever can turn theirs
into an exclusive lock is the last. A second lock keeps starting and stopping from overlapping.
"""

import contextlib
import errno
import fcntl
import hashlib
import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

import redis

from recommender.errors import FootpathError
from recommender.store.redis import repair
from recommender.store.redis.connection import Store

_MAX_SOCKET_PATH = 100  # the limit is 104 bytes on macOS and 108 on Linux


class PrivateRedis:
    def __init__(self, data: Path) -> None:
        self.folder = data.resolve() / "redis"
        self.socket = _socket_path(self.folder)
        self.url = f"unix://{quote(str(self.socket))}"
        self._process: subprocess.Popen[bytes] | None = None

    @contextlib.contextmanager
    def attached(self) -> Iterator[str]:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        with (self.folder / "users.lock").open("a") as users:
            try:
                with self._start_stop_lock():
                    fcntl.flock(users, fcntl.LOCK_SH)
                    self._start()
                yield self.url
            finally:
                with self._start_stop_lock():
                    with contextlib.suppress(BlockingIOError):  # there is another user
                        fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        self._stop()
                    fcntl.flock(users, fcntl.LOCK_UN)

    def revive(self) -> None:
        """Start the server again if it has died."""
        if not self._listening():
            with self._start_stop_lock():
                self._start()

    @contextlib.contextmanager
    def _start_stop_lock(self) -> Iterator[None]:
        with (self.folder / "turn.lock").open("a") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield

    def _listening(self) -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            probe.setblocking(False)
            # A frozen server with a full backlog still owns the files.
            return probe.connect_ex(str(self.socket)) in (0, errno.EAGAIN, errno.EINPROGRESS)

    def _start(self) -> None:
        try:
            repair.discard_old_copies(self.folder)
            # Redis would take zeros in its last value for data.
            if not self._listening() and repair.ends_abruptly(self.folder):
                repair.cut_torn_tail(self.folder, server_program())
            if self._start_and_wait() or (
                repair.cut_torn_tail(self.folder, server_program()) and self._start_and_wait()
            ):
                return
        except OSError as error:
            raise FootpathError(
                f"The private Redis cannot start in {self.folder} ({error.strerror}). Check that disk."
            ) from None
        raise FootpathError(f"The private Redis did not start. See {self.folder / 'redis.log'}")

    def _start_and_wait(self) -> bool:
        own = None if self._listening() else self._spawn()
        self._process = own or self._process
        with contextlib.closing(Store(self.url, timeout=10)) as store:
            while not _ready(store):
                if own.poll() is not None if own else not self._listening():
                    return False
                time.sleep(0.01)
        return True

    def _spawn(self) -> subprocess.Popen[bytes]:
        options = {
            "port": 0,
            "unixsocket": self.socket,
            "unixsocketperm": 600,
            "dir": self.folder,
            "appendonly": "yes",
            "appendfsync": "always",
            "save": "",
            "maxmemory-policy": "noeviction",
            "loglevel": "warning",
        }
        flags = [word for name, value in options.items() for word in (f"--{name}", str(value))]
        with (self.folder / "redis.log").open("wb") as log:
            # In its own session Ctrl-C does not reach it, so it outlives the writers.
            return subprocess.Popen(
                [server_program(), *flags],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                umask=0o077,
            )

    def _stop(self) -> None:
        if self._listening():
            store = Store(self.url, timeout=10)
            # A rewrite of the files is how erased data leaves the disk; stopping would cancel it.
            with contextlib.suppress(redis.RedisError):
                while store.redis.info("persistence")["aof_rewrite_in_progress"]:
                    time.sleep(0.02)
                store.redis.shutdown()
            store.close()
        if self._process is not None:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(10)


def server_program() -> str:
    if program := shutil.which("redis-server") or shutil.which("valkey-server"):
        return program
    if sys.platform == "darwin":
        command = "brew install redis"
    elif shutil.which("dnf"):
        command = "sudo dnf install valkey"
    elif shutil.which("pacman"):
        command = "sudo pacman -S valkey"
    else:
        command = "sudo apt-get install redis-server"
    raise FootpathError(f"Redis is not installed. Run `{command}`, or give --redis URL.")


def _ready(store: Store) -> bool:
    try:
        return bool(store.redis.ping())
    except redis.ConnectionError:  # also raised while it loads its files
        return False
    except redis.TimeoutError:
        raise FootpathError(f"The private Redis at {store.redis.where} is frozen. Resume or end it.") from None


def _socket_path(folder: Path) -> Path:
    path = folder / "redis.sock"
    if len(bytes(path)) <= _MAX_SOCKET_PATH:
        return path
    # Not $TMPDIR: it can be long too, and every command must arrive at the same place.
    short = Path(f"/tmp/footpath-{os.getuid()}")
    short.mkdir(mode=0o700, exist_ok=True)
    status = short.lstat()
    if status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise FootpathError(f"{short} is open to other users. Remove it, or use a shorter --data path.")
    return short / f"{hashlib.sha256(bytes(folder)).hexdigest()[:24]}.sock"
