"""What each of the worker's speedups saves, in processor time a request.

One worker runs in this process, and each speedup is turned off for a moment in turn. So the machine's noise, which is
larger than most of the gains, falls on all alike.
"""

import contextlib
import random
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import patch

from mitmproxy import http
from mitmproxy.addonmanager import AddonManager
from mitmproxy.proxy.layers.http import HttpLayer

from benchmarks import rig
from proxy.counters import counts
from proxy.mitm.layers import OwnHttp
from proxy.mitm.speedups import Dispatch
from proxy.worker import serve
from recommender.settings import Settings
from recommender.site import Site
from recommender.store.redis.local_server import PrivateRedis
from tests.rigs.product import until

PAIRS = 150
PATHS = rig.REFERENCE_PAGE, f"/_footpath/suggest?url={rig.REFERENCE_PAGE}&seen="
WITHOUT = {
    "nothing (the noise)": contextlib.nullcontext(),
    "Dispatch": patch.object(Dispatch, "handle_lifecycle", AddonManager.handle_lifecycle),
    "skipping the type check": patch.object(http.MessageData, "__post_init__", http.MessageData.__post_init__),
    "Headers.get": patch.object(http.Headers, "get", Mapping.get),
    "Headers.__contains__": patch.object(http.Headers, "__contains__", Mapping.__contains__),
    "joined writes": patch.object(OwnHttp, "handle", HttpLayer.handle_event, create=True),
}


def seconds_a_request(change):
    with change:
        began, before = time.process_time(), counts["requests"]
        until(lambda: counts["requests"] >= before + 48, pause=0.02)
        return (time.process_time() - began) / (counts["requests"] - before)


def measure():
    for name, change in WITHOUT.items():
        costs = []
        for _ in range(PAIRS):
            spent = {one: seconds_a_request(one) for one in random.sample([change, contextlib.nullcontext()], 2)}
            costs.append(100 * (spent.pop(change) / spent.popitem()[1] - 1))
        # The ranks that hold the true median 95 times in 100.
        low, median, high = (sorted(costs)[PAIRS // 2 + side * round(PAIRS**0.5)] for side in (-1, 0, 1))
        print(f"Without {name:28}{median:+6.1f} %  ({low:+.1f} to {high:+.1f})", flush=True)


def load(client, url, stop):
    try:
        until(lambda: "<noscript data-footpath><nav" in client.get(url + rig.REFERENCE_PAGE).text, 60)
        for path in PATHS:
            print(path)
            with subprocess.Popen(["wrk", "-t1", "-c16", "-d1h", url + path], stdout=subprocess.DEVNULL) as wrk:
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
