"""Clients that send too much, or too slowly."""

import socket

import pytest

from tests.rigs.origin import page
from tests.rigs.product import walk


@pytest.fixture(scope="module")
def running(module_start, module_origin):
    return module_start("serve", module_origin({"/": page("Home")}).url, roles="proxy", visitors_per_address=3)


def connect(running):
    return socket.create_connection(("127.0.0.1", int(running.url.rpartition(":")[2])), timeout=40)


def test_a_large_head_is_refused_before_it_ends(running):
    assert running.client().get("/", headers={"Cookie": "x" * 30_000}).status_code == 200
    assert running.client().get("/", headers={"Cookie": "x" * 70_000}).status_code == 431
    with connect(running) as connection:
        connection.sendall(b"GET / HTTP/1.1\r\nX: " + b"x" * 2_000_000)
        assert connection.recv(12) == b"HTTP/1.1 431"


def test_a_report_that_never_ends_is_cut_off(running):
    with connect(running) as connection:
        connection.sendall(b"POST /_footpath/events HTTP/1.1\r\nHost: x\r\nContent-Length: 99\r\n\r\n[")
        assert running.client().get("/").status_code == 200
        assert connection.recv(1) == b""


def test_forged_visitors_from_one_address_become_one(running):
    for number in range(10):
        walk(running.client(number, cookies={"footpath": f"{number:032x}"} if number % 2 else {}), "/")
    views = running.views()
    assert (len(views), len({view["visitor"] for view in views})) == (10, 4)
