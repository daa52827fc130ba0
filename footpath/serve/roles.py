"""The entry point of each child process: `python -m footpath.serve.roles ROLE [LISTENER]`."""

import functools
import gc
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable

import msgspec

from footpath.dashboard.web.access import DashboardOrders
from footpath.orders import Orders
from footpath.serve.logs import start_logging


def _proxy(orders: Orders, stop: threading.Event) -> None:
    # A proxy's matrices are small, so BLAS threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from proxy.worker import serve

    listener = socket.socket(fileno=int(sys.argv[2]))
    ready = functools.partial(print, "ready", flush=True)
    serve(orders.sites, orders.settings, orders.redis_url, orders.forward, listener, ready, stop)


def _learner(orders: Orders, stop: threading.Event) -> None:
    # Visitors come first when the cores are busy.
    os.nice(10)
    from recommender.crawler.preflight import crawl_problem
    from recommender.learner.process import learn

    def print_crawl_problems() -> None:
        for site in orders.sites:
            if problem := crawl_problem(site, orders.settings.of_site(site.name)):
                print(problem, file=sys.stderr, flush=True)

    threading.Thread(target=print_crawl_problems, daemon=True).start()
    learn(orders.sites, orders.settings, orders.redis_url, stop)


def _dashboard(orders: DashboardOrders, stop: threading.Event) -> None:
    os.nice(5)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Polars's allocator would keep what one period took while the next is read, which adds a third to the peak.
    os.environ["_RJEM_MALLOC_CONF"] = "dirty_decay_ms:0,muzzy_decay_ms:0"
    from footpath.dashboard.web.server import serve

    serve(orders, socket.socket(fileno=int(sys.argv[2])), stop)


_ROLES: dict[str, tuple[Callable[..., None], type[Orders]]] = {
    "proxy": (_proxy, Orders),
    "learner": (_learner, Orders),
    "dashboard": (_dashboard, DashboardOrders),
}


def main() -> None:
    run, kind = _ROLES[sys.argv[1]]
    orders = msgspec.json.decode(sys.stdin.buffer.readline(), type=kind)
    start_logging(sys.argv[1], orders.settings.log_format)
    stop = threading.Event()

    def stop_with_supervisor() -> None:
        # Not through sys.stdin, whose lock would be held here while Python shuts down.
        os.read(sys.stdin.fileno(), 1)
        stop.set()

    threading.Thread(target=stop_with_supervisor, daemon=True).start()
    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=stop.set).start())
    run(orders, stop)
    gc.freeze()  # or Python spends 0.2 s at exit on collecting the libraries' objects


if __name__ == "__main__":
    main()
