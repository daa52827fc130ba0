"""Servers on loopback, and load that stops by itself."""

import contextlib
import re
import socket
import statistics
import subprocess
import sys
import time
from pathlib import Path

import httpx

from tests.rigs.product import Running

PYTHON_DOCS = Path("/usr/share/doc/python3.11/html")
REFERENCE_PAGE = "/library/json.html"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def server(command, port):
    """Run a command until the block ends, and yield its address once it listens."""
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        try:
            with httpx.Client(transport=httpx.HTTPTransport(retries=8)) as client:
                client.get(f"http://127.0.0.1:{port}/")
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def nginx(folder, directives):
    """nginx with one worker, and these directives in its one server."""
    port = free_port()
    paths = "".join(
        f"{kind}_temp_path {folder}/{port}-{kind};" for kind in "client_body proxy fastcgi uwsgi scgi".split()
    )
    configuration = folder / f"nginx-{port}.conf"
    configuration.write_text(
        f"daemon off; master_process off; pid {folder}/{port}.pid; events {{}} http {{ {paths} access_log off;"
        "types { text/html html; text/css css; text/javascript js; image/svg+xml svg; } keepalive_requests 1000000;"
        f"server {{ listen 127.0.0.1:{port}; {directives} }} }}"
    )
    return server(["nginx", "-e", folder / "nginx.log", "-c", configuration], port)


def mitmdump(folder, origin, *flags, program=None):
    port = free_port()
    program = program or Path(sys.executable).with_name("mitmdump")
    return server(
        [program, "-q", "--set", f"confdir={folder}", "--mode", f"reverse:{origin}@127.0.0.1:{port}", *flags], port
    )


@contextlib.contextmanager
def footpath(folder, *arguments, **settings):
    folder.mkdir(exist_ok=True)
    running = Running(folder, *arguments, **settings)
    try:
        yield running.wait()
    finally:
        running.stop()


def rate(url, seconds, *flags):
    """Requests a second, from wrk with 16 connections. Any failed request spoils the run."""
    command = ["wrk", "-t1", "-c16", f"-d{seconds}s", "--timeout", "30s", *map(str, flags), url]
    output = subprocess.check_output(command, text=True)
    if "Non-2xx" in output or "Socket errors" in output:
        sys.exit(f"Some requests failed:\n{output}")
    return float(re.search(r"Requests/sec:\s+([\d.]+)", output)[1])


def compare(contenders, seconds=4, rounds=3):
    """Print each one's median rate, and its ratio to the first. Taking turns spreads the machine's noise evenly."""
    rates = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, (url, *flags) in contenders.items():
            rates[name].append(rate(url, seconds, *flags))
            time.sleep(0.5)
    peer = statistics.median(next(iter(rates.values())))
    for name, found in rates.items():
        median = statistics.median(found)
        print(f"{name:44}{median:8.0f} requests/s {median / peer:6.2f} x  ({min(found):.0f} to {max(found):.0f})")
