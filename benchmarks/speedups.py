"""What each of the worker's speedups saves, in processor time a request.

One worker runs in this process, and each speedup is turned off for a moment in turn. So the machine's noise, which is
larger than most of the gains, falls on all alike. Tuning the garbage collector gained nothing, so it is not one.
"""

import contextlib
import random
import socket
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import patch

from mitmproxy import http
from mitmproxy.addonmanager import AddonManager
from mitmproxy.proxy.context import Context
from mitmproxy.proxy.layers.http import HttpLayer

from benchmarks import rig
from benchmarks.pages import HEADERS
from proxy.counters import counts
from proxy.mitm import speedups
from proxy.mitm.layers import OwnHttp
from proxy.mitm.speedups import Dispatch
from proxy.worker import serve
from recommender.settings import Settings
from recommender.site import Site
from recommender.store.redis.local_server import PrivateRedis
from tests.rigs.product import until

PAIRS = 80
# Each is taken before the worker applies its speedups.
WITHOUT = {
    "nothing (the noise)": [],
    "running hooks at once": [patch.object(OwnHttp, "run_now", None)],
    "that and Dispatch": [
        patch.object(OwnHttp, "run_now", None),
        patch.object(Dispatch, "handle_lifecycle", AddonManager.handle_lifecycle),
    ],
    "skipping the type check": [patch.object(http.MessageData, "__post_init__", http.MessageData.__post_init__)],
    "direct access to headers": [
        patch.object(http.Headers, name, getattr(http.Headers, name)) for name in ("get", "__contains__", "__setitem__")
    ],
    "a direct fork": [patch.object(Context, "fork", Context.fork)],
    "long reads": [patch.object(speedups, "LONGEST_READ", 65535)],
    "joined writes and hooks at once": [patch.object(OwnHttp, "handle", HttpLayer.handle_event, create=True)],
}


def seconds_a_request(changes):
    with contextlib.ExitStack() as stack:
        for change in changes:
            stack.enter_context(change)
        began, before = time.process_time(), counts["requests"]
        until(lambda: counts["requests"] >= before + 48, pause=0.02)
        return (time.process_time() - began) / (counts["requests"] - before)


def measure():
    for name, change in WITHOUT.items():
        costs = []
        for _ in range(PAIRS):
            spent = {off: seconds_a_request(change if off else []) for off in random.sample([True, False], 2)}
            costs.append(100 * (spent[True] / spent[False] - 1))
        # The ranks that hold the true median 95 times in 100.
        low, median, high = (sorted(costs)[PAIRS // 2 + side * round(PAIRS**0.5)] for side in (-1, 0, 1))
        print(f"Without {name:33}{median:+6.1f} %  ({low:+.1f} to {high:+.1f})", flush=True)


def load(client, url, stop):
    try:
        until(lambda: "<noscript data-footpath><nav" in client.get(url + rig.REFERENCE_PAGE).text, 60)
        headers = [part for name, value in HEADERS.items() for part in ("-H", f"{name}: {value}")]
        command = ["wrk", "-t1", "-c16", "-d10m", *headers, url + rig.REFERENCE_PAGE]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as wrk:
            try:
                measure()
            finally:
                wrk.terminate()
    finally:
        stop.set()


def main():
    # mitmproxy looks a layer's method up once for a connection, so the switch has to be behind it.
    OwnHttp.handle, OwnHttp.handle_event = OwnHttp.handle_event, lambda self, event: self.handle(event)
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        home = stack.enter_context(rig.nginx(folder, f"root {rig.PYTHON_DOCS};")) + rig.REFERENCE_PAGE
        learner = stack.enter_context(rig.footpath(folder, "serve", home, crawl_max_pages=10, refresh_seconds=10))
        listener, stop = stack.enter_context(socket.create_server(("127.0.0.1", 0))), threading.Event()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        loading = stack.enter_context(ThreadPoolExecutor()).submit(load, learner.client(), url, stop)
        redis_url, settings = PrivateRedis(learner.data).url, Settings(data=str(learner.data))
        serve([Site.at(home)], settings, redis_url, False, listener, lambda: None, stop)
        loading.result()


if __name__ == "__main__":
    main()
