"""The life of `footpath serve`."""

import os
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.rigs.origin import page
from tests.rigs.product import are_gone, footpath, suggested, until, walk

SITE = {"/": page("Home", "/a"), "/a": page("A", "/")}


def is_refused(running):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(running.url.rpartition(":")[2]))) != 0


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_stopping_ends_every_child_and_a_restart_finds_the_data(start, origin, how):
    site = origin(SITE)
    running = start("serve", site.url, "--workers", "2")
    walk(running.client(), "/", "/a")
    children = psutil.Process(running.process.pid).children(recursive=True)
    assert len(children) == 4
    os.killpg(running.process.pid, how)
    assert running.process.wait(30) == 0
    assert are_gone(children)
    assert [view["url"] for view in start("serve", site.url, roles="proxy").views()] == ["/", "/a"]


def test_a_request_in_flight_is_finished(start, origin):
    release = threading.Event()
    site = origin({"/slow": lambda _: release.wait(20) and "done"})
    running = start("serve", site.url)
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(running.client().get, "/slow")
        until(lambda: "/slow" in site.paths())
        learner = psutil.Process(running.child("learner"))
        running.process.terminate()
        until(lambda: are_gone([learner]))
        until(lambda: is_refused(running))
        release.set()
        assert answer.result().text == "done"


def test_dead_children_come_back(start, origin):
    running = start("serve", origin(SITE).url)
    walk(running.client(), "/")
    for child in psutil.Process(running.process.pid).children():
        child.kill()
    assert until(lambda: suggested(running.client(5), "/")) == ["/a"]
    assert len(running.views()) == 1


def test_an_outside_redis(start, origin, store):
    running = start("serve", origin(SITE).url, "--redis", store.url, roles="proxy")
    walk(running.client(), "/")
    exported = footpath("export", "--redis", store.url, "--site", "127.0.0.1", "--data", running.data)
    assert exported.stdout.count("\n") == 1
    assert not (running.data / "redis").exists()


def test_start_up_says_when_there_is_nothing_to_suggest(start, origin):
    running = start("serve", origin(SITE | {"/robots.txt": "User-agent: *\nDisallow: /"}).url)
    until(lambda: "robots.txt" in running.output)


def test_a_new_site_beside_a_filled_one_is_pointed_out(start, origin):
    site = origin(SITE)
    first = start("serve", site.url, roles="proxy")
    walk(first.client(), "/")
    second = start("serve", f"http://localhost:{site.port}", roles="proxy")
    assert "localhost starts empty, beside 127.0.0.1" in second.output
    assert "Choose one with --site" in footpath("export", "--data", second.data).stderr


@pytest.mark.slow
def test_mistakes_get_one_line(tmp_path, origin):
    site = origin()
    for arguments, says in [
        ([site.url, "--listen", f"127.0.0.1:{site.port}"], "already in use"),
        (["example.org"], "not a web address"),
        (["ftp://localhost"], "not a web address"),
        ([site.url, site.url], "[[sites]]"),
        ([], "Give the site's address"),
        ([site.url, "--workers", "0"], "--workers"),
        ([site.url, "--redis", "localhost"], "redis://"),
        ([site.url, "--redis", f"unix://{tmp_path}/none.sock?ssl=true"], "redis://"),
        ([site.url, "--redis", f"unix://:secret@{tmp_path}/none.sock"], "Cannot use Redis"),
    ]:
        done = footpath("serve", *arguments, data=str(tmp_path), listen="127.0.0.1:0", admin="127.0.0.1:0")
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), done.stderr
        assert says in done.stderr
        assert "secret" not in done.stderr


def test_the_demo_has_something_in_every_section(start):
    running = start("demo")
    client = running.client()
    assert "simulated" in running.output
    assert "simulated" in client.get("/").text
    assert until(lambda: suggested(client, "/"))
    assert suggested(client, "/", "for-you")


def test_help_loads_nothing_heavy():
    heavy = "{'numpy', 'polars', 'mitmproxy', 'bs4', 'redis'}"
    code = f"import sys, footpath.commands.app; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
