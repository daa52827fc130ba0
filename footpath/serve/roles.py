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

from footpath.browse.process import keep_open
from footpath.child_config import ChildConfig
from footpath.dashboard.web.access import DashboardConfig
from footpath.serve.logs import start_logging
from footpath.serve.supervisor import BrowserConfig, ProxyConfig


def _proxy(config: ProxyConfig, stop: threading.Event) -> None:
    # A proxy's matrices are small, so BLAS threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from proxy.mitm.imports import skip_default_addons

    skip_default_addons()
    from proxy.worker import serve

    listener = socket.socket(fileno=int(sys.argv[2]))
    ready = functools.partial(print, "ready", flush=True)
    serve(config.sites, config.settings, config.redis_url, config.forward, config.chains, listener, ready, stop)


def _learner(config: ChildConfig, stop: threading.Event) -> None:
    # Visitors come first when the cores are busy.
    os.nice(10)
    from recommender.crawler.preflight import crawl_problem
    from recommender.learner.process import learn

    def print_crawl_problems() -> None:
        for site in config.sites:
            if problem := crawl_problem(site, config.settings.of_site(site.name)):
                print(problem, file=sys.stderr, flush=True)

    threading.Thread(target=print_crawl_problems, daemon=True).start()
    learn(config.sites, config.settings, config.redis_url, stop)


def _dashboard(config: DashboardConfig, stop: threading.Event) -> None:
    os.nice(5)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Polars's allocator would keep freed memory for long, which adds a third to the peak. With 0, queries slow down.
    os.environ["_RJEM_MALLOC_CONF"] = "dirty_decay_ms:30,muzzy_decay_ms:0"
    from footpath.dashboard.web.server import serve

    serve(config, socket.socket(fileno=int(sys.argv[2])), stop)


def _browser(config: BrowserConfig, stop: threading.Event) -> None:
    sys.exit(keep_open(config.command, config.log, stop))


_ROLES: dict[str, tuple[Callable[..., None], type[ChildConfig]]] = {
    "proxy": (_proxy, ProxyConfig),
    "learner": (_learner, ChildConfig),
    "dashboard": (_dashboard, DashboardConfig),
    "browser": (_browser, BrowserConfig),
}


def main() -> None:
    run, kind = _ROLES[sys.argv[1]]
    config = msgspec.json.decode(sys.stdin.buffer.readline(), type=kind)
    start_logging(sys.argv[1], config.settings.log_format)
    stop = threading.Event()

    def stop_with_supervisor() -> None:
        # Not through sys.stdin, whose lock would be held here while Python shuts down.
        os.read(sys.stdin.fileno(), 1)
        stop.set()

    threading.Thread(target=stop_with_supervisor, daemon=True).start()
    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=stop.set).start())
    run(config, stop)
    gc.freeze()  # or Python spends 0.2 s at exit on collecting the libraries' objects


if __name__ == "__main__":
    main()
