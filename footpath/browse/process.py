"""Running the browser, in a child of the supervisor, so that it is closed even if the supervisor is killed."""

import contextlib
import os
import signal
import subprocess
import threading
import time
from pathlib import Path

_SECONDS_TO_CLOSE = 5


def keep_open(command: list[str], log: str, stop: threading.Event) -> int:
    """Run the browser until it ends or `stop` is set. Return 1 if it failed."""
    with Path(log).open("wb") as output:
        browser = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, process_group=0)
    while browser.poll() is None and not stop.wait(0.1):
        pass
    has_failed = bool(browser.returncode)
    # First its main process alone, which then saves the profile. But that may be only a launcher's script.
    browser.terminate()
    with contextlib.suppress(subprocess.TimeoutExpired):
        browser.wait(_SECONDS_TO_CLOSE)
    with contextlib.suppress(ProcessLookupError, PermissionError):  # macOS gives the second for a group of zombies
        os.killpg(browser.pid, signal.SIGTERM)
        for _ in range(10 * _SECONDS_TO_CLOSE):
            time.sleep(0.1)
            browser.poll()
            os.killpg(browser.pid, 0)
        os.killpg(browser.pid, signal.SIGKILL)
    return int(has_failed)
