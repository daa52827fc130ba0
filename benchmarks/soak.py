"""One worker's memory over a long mix of requests, beside event streams, WebSockets and a large download.

It exits with 1 if any request fails or the memory is not flat.
"""

import argparse
import contextlib
import http.client
import itertools
import json
import random
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
from websockets.sync.client import connect
from websockets.sync.server import serve

from benchmarks import rig
from tests.rigs.origin import Answer, Origin, page
from tests.rigs.product import BROWSER, report

MB = 1 << 20
PAGES = 50
VISITORS = 2000
CLIENTS = 6
STREAMS = 4  # of each kind; one of each stays open throughout, and the others come and go
STALL_SECONDS = 3
# Each part's share of the requests, in percent.
MIX = {"unchanged": 20, "compressed": 15, "never repeated": 10, "asset": 25, "report": 15, "suggestion": 15}
NEW_CONNECTIONS = 0.1
MOST_GROWTH = 5 * MB  # from the second quarter of the run to the last
MOST_SPIKE = 32 * MB  # above the second quarter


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
    def __init__(self, address, requests):
        self.requests = requests
        self.sent = 0
        self.done = Counter()
        self.over = threading.Event()
        self._address = address
        self._numbers = itertools.count(1)

    def _connection(self):
        return contextlib.closing(http.client.HTTPConnection(self._address, timeout=60))

    def browse(self, seed):
        chance = random.Random(seed)
        with self._connection() as connection:
            while not self.over.is_set() and (number := next(self._numbers)) <= self.requests:
                if chance.random() < NEW_CONNECTIONS:
                    connection.close()
                (kind,) = chance.choices(list(MIX), MIX.values())
                connection.request(*self._request(kind, number, chance))
                answer = connection.getresponse()
                body = answer.read()
                assert answer.status in (200, 204), f"{kind}: {answer.status} {body[:200]}"
                assert kind not in ("unchanged", "never repeated") or b"<script data-footpath" in body
                self.done[kind] += 1
                self.sent = number

    def _request(self, kind, number, chance):
        url, visitor = f"/{chance.randrange(PAGES)}.html", chance.randrange(VISITORS)
        headers = {"User-Agent": BROWSER.format(100), "X-Forwarded-For": f"198.18.{visitor >> 8}.{visitor & 255}"}
        if kind == "report":
            return "POST", "/_footpath/events", json.dumps([report(url)]).encode(), headers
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
        """It begins half way, and stalls at first: what the visitor does not read must not pile up in the worker."""
        while self.sent < self.requests / 2:
            if self.over.wait(0.1):
                return
        with self._connection() as connection:
            connection.request("GET", "/download")
            answer = connection.getresponse()
            time.sleep(STALL_SECONDS)
            received = sum(map(len, iter(lambda: answer.read(MB), b"")))
        assert received == size
        self.done["downloaded MB"] = received // MB


def watch(load, worker, finite, endless):
    """Sample the worker's memory until the finite jobs end or any job fails."""
    samples, printed = [], -1
    while not all(job.done() for job in finite):
        for job in (*finite, *endless):
            if job.done():
                job.result()
        samples.append((load.sent / load.requests, worker.memory_info().rss))
        if (step := 20 * load.sent // load.requests) > printed:
            printed = step
            print(f"{load.sent:9,} requests {samples[-1][1] / MB:7.1f} MB {worker.num_fds():5} open files", flush=True)
        time.sleep(0.1)
    return samples


def is_flat(samples):
    """The first quarter is left out, because the page memo fills in it."""
    early = statistics.median(memory for share, memory in samples if 0.25 <= share < 0.5)
    late = statistics.median(memory for share, memory in samples if share >= 0.75)
    peak = max(memory for _, memory in samples)
    print(f"Second quarter {early / MB:.1f} MB, last quarter {late / MB:.1f} MB, peak {peak / MB:.1f} MB")
    return late - early <= MOST_GROWTH and peak - early <= MOST_SPIKE


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=200_000, help="the memo is full after about 10,000")
    parser.add_argument("--download-megabytes", type=int, default=1024)
    arguments = parser.parse_args()
    size = arguments.download_megabytes * MB
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        origin = stack.enter_context(site(folder, size))
        running = stack.enter_context(rig.footpath(folder, "serve", f"{origin}/0.html", refresh_seconds=10))
        worker = psutil.Process(running.child("proxy"))
        load, began = Load(running.url.removeprefix("http://"), arguments.requests), time.monotonic()
        with ThreadPoolExecutor(CLIENTS + 2 * STREAMS + 1) as pool:
            finite = [*(pool.submit(load.browse, seed) for seed in range(CLIENTS)), pool.submit(load.download, size)]
            endless = [pool.submit(job, number == 0) for job in (load.listen, load.chat) for number in range(STREAMS)]
            try:
                samples = watch(load, worker, finite, endless)
            finally:
                load.over.set()
        for job in (*finite, *endless):
            job.result()
        print(f"In {time.monotonic() - began:.0f} s:", ", ".join(f"{n:,} {kind}" for kind, n in load.done.items()))
        if "Traceback" in running.output:
            sys.exit(running.output)
    if not is_flat(samples):
        sys.exit("Memory is not flat.")
    print("Memory is flat, and no request failed.")


if __name__ == "__main__":
    main()
