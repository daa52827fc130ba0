"""Bodies flow through without being kept."""

import contextlib
import re
import threading
from pathlib import Path

import pytest
from websockets.sync.client import connect
from websockets.sync.server import serve

from tests.rigs.origin import Answer

MEGABYTE = bytes(range(256)) * 4096


def peak_megabytes(running):
    status = Path(f"/proc/{running.child('proxy')}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) >> 10


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="reads Linux's /proc")
def test_downloads_uploads_and_huge_pages_are_not_kept(start, origin):
    site = origin(
        {
            "/file": lambda _: Answer(iter([MEGABYTE] * 300), headers={"Content-Type": "application/zip"}),
            "/page": lambda _: Answer(iter([b"<p>" + b"word " * 200_000] * 300)),
            "/upload": lambda asked: str(len(asked.body)),
        }
    )
    running = start("serve", site.url)
    client = running.client()
    for path in ("/file", "/page"):
        with client.stream("GET", path) as response:
            assert sum(map(len, response.iter_raw())) >= 300_000_000
    sent = client.put("/upload", content=iter([MEGABYTE] * 300), headers={"Content-Length": str(300 << 20)})
    assert sent.text == str(300 << 20)
    assert peak_megabytes(running) < 250


def test_eight_event_streams_at_once(start, origin):
    over = threading.Event()

    def events():
        yield b"data: first\n\n"
        over.wait(30)

    site = origin({"/events": lambda _: Answer(events(), headers={"Content-Type": "text/event-stream"})})
    client = start("serve", site.url, roles="proxy").client()
    with contextlib.ExitStack() as stack:
        streams = [stack.enter_context(client.stream("GET", "/events")).iter_lines() for _ in range(8)]
        assert [next(lines) for lines in streams] == ["data: first"] * 8
        over.set()


def test_websockets(start):
    def echo(connection):
        for message in connection:
            connection.send(message)

    with serve(echo, "127.0.0.1", 0, max_size=None) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        running = start("serve", f"http://127.0.0.1:{server.socket.getsockname()[1]}", roles="proxy")
        with connect(running.url.replace("http", "ws"), proxy=None, max_size=None) as connection:
            for message in ("héllo", MEGABYTE * 3):
                connection.send(message)
                assert connection.recv(20) == message
