"""Starting, watching and stopping the child processes."""

import logging
import socket
import subprocess
import sys
import time

import msgspec

from footpath.child_config import ChildConfig
from recommender.errors import FootpathError

logger = logging.getLogger(__name__)

_SECONDS_TO_STOP = 15
_SECONDS_BETWEEN_STARTS = 1


class ProxyConfig(ChildConfig, frozen=True, kw_only=True):
    chains: dict[str, str]  # see `proxy.worker.serve`


class BrowserConfig(ChildConfig, frozen=True, kw_only=True):
    command: list[str]
    log: str


class Child:
    """One process of footpath.serve.roles. It stops when its input closes, so it cannot outlive the supervisor."""

    def __init__(self, role: str, config: ChildConfig, listener: socket.socket | None = None) -> None:
        self._role = role
        self._config = config
        self._descriptors = [listener.fileno()] if listener else []
        self._start()

    def _start(self) -> None:
        self._started = time.monotonic()
        # In a session of its own, it does not get Ctrl-C, and stops when the supervisor says so.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "footpath.serve.roles", self._role, *map(str, self._descriptors)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=self._descriptors,
            start_new_session=True,
        )
        assert self._process.stdin
        self._process.stdin.write(msgspec.json.encode(self._config) + b"\n")
        self._process.stdin.flush()

    def wait_until_ready(self) -> None:
        assert self._process.stdout
        if not self._process.stdout.readline():
            raise FootpathError(f"The {self._role} did not start. Its own message is above.")

    @property
    def status(self) -> int | None:
        """The exit status, or None while it runs."""
        return self._process.poll()

    def revive(self) -> None:
        if self._process.poll() is not None and time.monotonic() - self._started > _SECONDS_BETWEEN_STARTS:
            logger.warning("The %s ended with status %s. Starting it again.", self._role, self._process.returncode)
            self.stop()
            self._start()

    def ask_to_stop(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()

    def stop(self) -> None:
        self.ask_to_stop()
        try:
            self._process.wait(_SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        assert self._process.stdout
        self._process.stdout.close()


def stop_all(children: list[Child]) -> None:
    for child in children:
        child.ask_to_stop()
    for child in children:
        child.stop()
