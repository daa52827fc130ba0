"""Importing ten times a Common log, beside GoAccess on the same file."""

import gzip
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.rigs.product import FOOTPATH

COPIES = 10
ROUNDS = 3


def multiplied(log, path):
    """Each copy has a year and addresses of its own, so that no line repeats another copy's."""
    lines = gzip.decompress(log.read_bytes())
    with path.open("wb") as out:
        for copy in range(COPIES):
            moved = re.sub(rb"(?m)^\d+\.", b"%d." % (11 + copy), lines)
            out.write(moved.replace(b"/1995:", b"/%d:" % (1995 + copy)).rstrip(b"\n") + b"\n")


def measured(*command):
    """Seconds on the clock, seconds of processor time, and peak megabytes."""
    began = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed: {' '.join(map(str, command))}")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, megabytes


def main():
    if len(sys.argv) != 2:
        sys.exit("Give the folder that holds logs/nasa-aug95.log.gz.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        log = folder / "access.log"
        multiplied(Path(sys.argv[1]) / "logs/nasa-aug95.log.gz", log)
        runs = {"GoAccess": [], "footpath import": [], "footpath import, again": []}
        for number in range(ROUNDS):
            ours = (FOOTPATH, "import", log, "--site", "example.org", "--data", folder / f"data-{number}")
            peer = ("goaccess", log, "--log-format=COMMON", "--no-progress", "-o", folder / "report.json")
            for found, command in zip(runs.values(), (peer, ours, ours), strict=True):
                found.append(measured(*command))
        peer_seconds = statistics.median(run[0] for run in runs["GoAccess"])
        for name, found in runs.items():
            clock, processor, memory = zip(*found, strict=True)
            seconds = statistics.median(clock)
            print(
                f"{name:24}{seconds:6.1f} s ({min(clock):.1f} to {max(clock):.1f}) {peer_seconds / seconds:5.2f} x"
                f"{statistics.median(processor):6.1f} s of processor {max(memory):5.0f} MB"
            )


if __name__ == "__main__":
    main()
