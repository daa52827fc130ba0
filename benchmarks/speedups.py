"""What each change to mitmproxy that is only for speed saves: a worker's processor time a request, without it."""

import contextlib
import gc
import multiprocessing
import random
import re
import socket
import statistics
import subprocess
import tempfile
import threading
from pathlib import Path

import psutil
from mitmproxy import http

from benchmarks import rig
from proxy.mitm.layers import OwnHttp
from proxy.mitm.speedups import Dispatch
from proxy.worker import serve
from recommender.settings import Settings
from recommender.site import Site
from recommender.store.redis.local_server import PrivateRedis
from tests.rigs.product import until

ROUNDS = 24
_TYPE_CHECK, _THRESHOLDS = http.MessageData.__post_init__, gc.get_threshold()
UNDO = {
    "nothing": lambda: None,
    "nothing, again": lambda: None,
    "Dispatch": lambda: delattr(Dispatch, "handle_lifecycle"),
    "no type check of messages": lambda: setattr(http.MessageData, "__post_init__", _TYPE_CHECK),
    "Headers.get": lambda: delattr(http.Headers, "get"),
    "Headers.__contains__": lambda: delattr(http.Headers, "__contains__"),
    "joined writes": lambda: delattr(OwnHttp, "handle_event"),
    "gc.freeze": gc.unfreeze,
    "gc.set_threshold": lambda: gc.set_threshold(*_THRESHOLDS),
}


def work(name, site, data, listener):
    settings = Settings(data=str(data))
    serve([site], settings, PrivateRedis(data).url, False, listener, UNDO[name], threading.Event())


def microseconds(process, url):
    before = sum(psutil.Process(process.pid).cpu_times()[:2])
    output = subprocess.check_output(["wrk", "-t1", "-c16", "-d1s", url], text=True)
    assert "Non-2xx" not in output, output
    spent = sum(psutil.Process(process.pid).cpu_times()[:2]) - before
    return 1e6 * spent / int(re.search(r"(\d+) requests in", output)[1])


def main():
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        home = stack.enter_context(rig.nginx(folder, f"root {rig.PYTHON_DOCS};")) + rig.REFERENCE_PAGE
        learning = stack.enter_context(rig.footpath(folder, "serve", home, crawl_max_pages=10, refresh_seconds=10))
        until(lambda: "<noscript data-footpath><nav" in learning.client().get(rig.REFERENCE_PAGE).text, 60)
        workers = {}
        for name in UNDO:
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            arguments = name, Site.at(home), learning.data, listener
            (process := multiprocessing.get_context("spawn").Process(target=work, args=arguments)).start()
            stack.callback(process.kill)
            url = f"http://127.0.0.1:{listener.getsockname()[1]}{rig.REFERENCE_PAGE}"
            until(lambda url=url: "<noscript data-footpath><nav" in learning.client().get(url).text, 60)
            workers[name] = process, url
        # Taking turns in a random order spreads the machine's noise evenly.
        rounds = [
            {name: microseconds(*workers[name]) for name in random.sample(list(UNDO), len(UNDO))} for _ in range(ROUNDS)
        ]
    print(f"With all of them: {statistics.mean(one['nothing'] for one in rounds):.0f} µs a request")
    for name in list(UNDO)[1:]:
        costs = [100 * (one[name] / one["nothing"] - 1) for one in rounds]
        print(f"Without {name:28}{statistics.mean(costs):+6.1f} % ± {2 * statistics.stdev(costs) / ROUNDS**0.5:.1f}")


if __name__ == "__main__":
    main()
