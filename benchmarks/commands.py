"""Running a whole command, for its time and memory."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple


class Run(NamedTuple):
    wall: float
    cpu: float
    gigabytes: float
    output: bytes

    def __str__(self):
        return f"{self.wall:.2f} s ({self.cpu:.2f} s of CPU), peak {self.gigabytes:.2f} GB"

    def json(self):
        return json.loads(self.output)


def run(*command):
    began = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    peak = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    return Run(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, peak, output)


def analyze(*arguments):
    return run(Path(sys.executable).with_name("footpath"), "analyze", *arguments, "--json")


def analyze_lists(name, trails, *arguments):
    with tempfile.NamedTemporaryFile("w") as file:
        file.writelines(" ".join(map(str, trail)) + "\n" for trail in trails)
        file.flush()
        return analyze(name, file.name, *arguments)
