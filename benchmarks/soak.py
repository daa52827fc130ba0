"""Looks for a memory leak in one worker, under a mix of requests, event streams, WebSockets and a large download.

Resident memory also rises while caches fill and the heap fragments. So the caches are filled first, and then the bytes
of live Python objects are counted after each round of requests. It exits with 1 if they grow or any request fails.
"""

import argparse
import contextlib
import http.client
import itertools
import json
import os
import random
import signal
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import psutil
from websockets.sync.client import connect
from websockets.sync.server import serve

from benchmarks import rig
from tests.rigs.origin import Answer, Origin, page
from tests.rigs.product import BROWSER, report, until

MB = 1 << 20
PAGES = 50
VISITORS = 2000
CLIENTS = 6
STREAMS = 4  # of each kind; one of each stays open throughout, and the others come and go
STALL_SECONDS = 3
# Each part's share of the requests, in percent.
MIX = {"unchanged": 20, "compressed": 15, "never repeated": 10, "asset": 25, "report": 15, "suggestion": 15}
NEW_CONNECTIONS = 0.1
# Enough new addresses and views for the caches of 4,096 URLs and of 20,000 views to fill, and to begin evicting.
WARM_UP, WARM_UP_MIX = 16_000, {**MIX, "never repeated": 130, "batch of reports": 90}
BATCH = 10
ROUNDS = 10
MOST_GROWTH = 32  # bytes a request, which is about the smallest Python object
MOST_SPIKE = 32 * MB  # above the level after the warm-up


class Sample(NamedTuple):
    requests: int
    live: int
    peak: int  # of `live`, since the last sample
    resident: int


def write_site(folder, download_bytes):
    folder.mkdir()
    for number in range(PAGES):
        links = [f"/{(number + step) % PAGES}.html" for step in range(1, 100)]
        text = "".join(f"<p>Paragraph {line} of page {number}, in a few more words.</p>" for line in range(500))
        (folder / f"{number}.html").write_text(page(f"Page {number}", *links, body=f"NONCE{text}"))
    (folder / "style.css").write_text("p { margin: 0 }\n" * 1000)
    with (folder / "download").open("wb") as download:
        download.truncate(download_bytes)


def events(_):
    def forever():
        while True:
            yield b"data: %b\n\n" % (b"x" * 2000)
            time.sleep(0.05)

    return Answer(forever(), headers={"Content-Type": "text/event-stream"})


def echo(peer):
    for message in peer:
        peer.send(message)


@contextlib.contextmanager
def site(folder, download_bytes):
    """nginx serves the files, so that the origin takes little of the machine."""
    write_site(folder / "site", download_bytes)
    with contextlib.closing(Origin({"/events": events})) as streams, serve(echo, "127.0.0.1", 0) as sockets:
        threading.Thread(target=sockets.serve_forever, daemon=True).start()
        directives = f"""
            root {folder}/site; gzip on; proxy_http_version 1.1; proxy_buffering off;
            location /fresh/ {{ alias {folder}/site/; sub_filter NONCE $request_id; sub_filter_last_modified on; }}
            location /events {{ proxy_pass {streams.url}; }}
            location /socket {{
                proxy_pass http://127.0.0.1:{sockets.socket.getsockname()[1]};
                proxy_set_header Upgrade websocket; proxy_set_header Connection upgrade;
            }}"""
        with rig.nginx(folder, directives) as url:
            yield url


class Load:
    def __init__(self, address):
        self.done = Counter()
        self.over = threading.Event()
        self._address = address
        self._numbers = itertools.count(1)

    def _connection(self):
        return contextlib.closing(http.client.HTTPConnection(self._address, timeout=60))

    def browse(self, seed, requests, mix):
        chance = random.Random(seed)
        with self._connection() as connection:
            for number in itertools.islice(self._numbers, requests):
                if self.over.is_set():
                    return
                if chance.random() < NEW_CONNECTIONS:
                    connection.close()
                (kind,) = chance.choices(list(mix), mix.values())
                connection.request(*self._request(kind, number, chance))
                answer = connection.getresponse()
                body = answer.read()
                assert answer.status in (200, 204), f"{kind}: {answer.status} {body[:200]}"
                assert kind not in ("unchanged", "never repeated") or b"<script data-footpath" in body
                self.done[kind] += 1

    def _request(self, kind, number, chance):
        url, visitor = f"/{chance.randrange(PAGES)}.html", chance.randrange(VISITORS)
        headers = {"User-Agent": BROWSER.format(100), "X-Forwarded-For": f"198.18.{visitor >> 8}.{visitor & 255}"}
        if kind in ("report", "batch of reports"):
            urls = [url] if kind == "report" else [f"/{page}.html" for page in chance.sample(range(PAGES), BATCH)]
            return "POST", "/_footpath/events", json.dumps(list(map(report, urls))).encode(), headers
        if kind == "compressed":
            headers["Accept-Encoding"] = "gzip"
        targets = {
            "never repeated": f"/fresh{url}?n={number}",
            "asset": "/style.css",
            "suggestion": f"/_footpath/suggest?url={url}",
        }
        return "GET", targets.get(kind, url), None, headers

    def _turns(self, lasting):
        """A step for each message of one stream."""
        return itertools.takewhile(lambda _: not self.over.is_set(), itertools.count() if lasting else range(20))

    def listen(self, lasting):
        while not self.over.is_set():
            with self._connection() as connection:
                connection.request("GET", "/events")
                stream = connection.getresponse()
                for _ in self._turns(lasting):
                    assert stream.readline().startswith(b"data: ")
                    stream.readline()
                    self.done["event"] += 1

    def chat(self, lasting):
        while not self.over.is_set():
            with connect(f"ws://{self._address}/socket", proxy=None, compression=None, open_timeout=60) as socket:
                for _ in self._turns(lasting):
                    socket.send(message := random.randbytes(8000))
                    assert socket.recv(60) == message
                    self.done["WebSocket message"] += 1
                    time.sleep(0.05)

    def download(self, size):
        """It stalls at first: what the visitor does not read must not pile up in the worker."""
        with self._connection() as connection:
            connection.request("GET", "/download")
            answer = connection.getresponse()
            time.sleep(STALL_SECONDS)
            received = sum(map(len, iter(lambda: answer.read(MB), b"")))
        assert received == size
        self.done["downloaded MB"] = received // MB


def measure(worker, log, requests):
    """Have soak_probe/sitecustomize.py count the worker's live bytes."""
    before = log.read_text().count("\n")
    worker.send_signal(signal.SIGUSR1)
    until(lambda: log.read_text().count("\n") > before)
    return Sample(requests, *map(int, log.read_text().split()[-2:]), worker.memory_info().rss)


def soak(load, worker, log, requests, download_bytes):
    """Return a sample from the end of the warm-up, and one from the end of each round."""
    measure(worker, log, 0)
    samples, each = [], requests // ROUNDS // CLIENTS
    with ThreadPoolExecutor(CLIENTS + 2 * STREAMS + 1) as pool:
        streams = [pool.submit(job, number == 0) for job in (load.listen, load.chat) for number in range(STREAMS)]
        try:
            for turn in range(ROUNDS + 1):
                work = (each, MIX) if turn else (WARM_UP // CLIENTS, WARM_UP_MIX)
                jobs = [pool.submit(load.browse, turn * CLIENTS + client, *work) for client in range(CLIENTS)]
                if turn == ROUNDS // 2:
                    jobs.append(pool.submit(load.download, download_bytes))
                for job in (*jobs, *(stream for stream in streams if stream.done())):
                    job.result()
                samples.append(sample := measure(worker, log, turn * each * CLIENTS))
                memory = f"{sample.live / MB:7.2f} MB live {sample.resident / MB:7.1f} MB resident"
                print(f"{sample.requests:9,} requests {memory} {worker.num_fds():5} open files", flush=True)
        finally:
            load.over.set()
    for stream in streams:
        stream.result()
    return samples


def is_flat(samples):
    # The median slope over all pairs of samples, so that a table that doubles once does not pass for a leak.
    growth = statistics.median(
        (late.live - early.live) / (late.requests - early.requests)
        for early, late in itertools.combinations(samples, 2)
    )
    first, *rest = samples
    spike = max(sample.peak for sample in rest) - first.live
    # Only this shows what a C library allocates by itself.
    rise = max(sample.resident for sample in rest) - first.resident
    print(f"Live memory grows by {growth:.0f} bytes a request, and may by {MOST_GROWTH}.")
    print(f"Its peak is {spike / MB:.1f} MB above the start, and resident memory's {rise / MB:.1f} MB.")
    return growth <= MOST_GROWTH and max(spike, rise) <= MOST_SPIKE


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=30_000, help=f"after {WARM_UP:,} that fill the caches")
    parser.add_argument("--download-megabytes", type=int, default=1024)
    parser.add_argument("--leak", type=int, default=0, metavar="BYTES", help="plant a leak: 35 or more a request")
    arguments = parser.parse_args()
    size = arguments.download_megabytes * MB
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (log := folder / "samples").touch()
        paths = filter(None, [str(Path(__file__).with_name("soak_probe")), os.environ.get("PYTHONPATH")])
        os.environ.update(PYTHONPATH=os.pathsep.join(paths), SOAK_SAMPLES=str(log), SOAK_LEAK=str(arguments.leak))
        origin = stack.enter_context(site(folder, size))
        running = stack.enter_context(rig.footpath(folder, "serve", f"{origin}/0.html", refresh_seconds=10))
        load, began = Load(running.url.removeprefix("http://")), time.monotonic()
        samples = soak(load, psutil.Process(running.child("proxy")), log, arguments.requests, size)
        print(f"In {time.monotonic() - began:.0f} s:", ", ".join(f"{n:,} {kind}" for kind, n in load.done.items()))
        if "Traceback" in running.output:
            sys.exit(running.output)
    if not is_flat(samples):
        sys.exit("Memory is not flat.")
    print("Memory is flat, and no request failed.")


if __name__ == "__main__":
    main()
