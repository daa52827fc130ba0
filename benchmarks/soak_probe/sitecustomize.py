"""Measures a proxy worker from inside. soak.py puts this folder on PYTHONPATH, so Python runs it at start."""

import gc
import os
import signal
import sys
import tracemalloc
from pathlib import Path


def measure(*_):
    """Append the bytes that live objects hold, and their peak since the last call. The first call starts the count."""
    tracemalloc.start()
    gc.collect()
    with Path(os.environ["SOAK_SAMPLES"]).open("a") as samples:
        print(*tracemalloc.get_traced_memory(), file=samples)
    tracemalloc.reset_peak()


def plant_leak(size):
    from proxy.addons.background import Background

    original, leaked = Background.requestheaders, []

    def requestheaders(self, flow):
        leaked.append(bytes(size - sys.getsizeof(b"")))
        original(self, flow)

    Background.requestheaders = requestheaders


if "footpath.serve.roles" in sys.orig_argv and "proxy" in sys.orig_argv:
    signal.signal(signal.SIGUSR1, measure)
    if leak := int(os.environ["SOAK_LEAK"]):
        plant_leak(leak)
