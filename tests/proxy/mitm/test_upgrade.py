"""What proxy/mitm/ relies on in mitmproxy and h11. A failure here means that an upgrade has changed it.

Read the named code, adapt proxy/mitm/, and only then record its new checksum in reviewed.txt.
"""

import inspect
import pkgutil
import subprocess
import sys
import zlib
from pathlib import Path

import pytest
from mitmproxy.addons.proxyserver import Proxyserver
from mitmproxy.connection import Client, ConnectionState
from mitmproxy.proxy import commands, events
from mitmproxy.proxy.context import Context
from mitmproxy.proxy.layers.http import HttpLayer, HTTPMode
from mitmproxy.test import taddons

from proxy import mitm
from proxy.mitm.exchange import origin_failure
from tests.rigs.raw_origin import ANSWERS, PAGE

_LINES = Path(__file__).with_name("reviewed.txt").read_text().splitlines()
REVIEWED = dict(line.split()[::-1] for line in _LINES if line and not line.startswith("#"))
GET = b"GET / HTTP/1.1\r\nHost: x\r\n\r\n"
CLOSE = None


@pytest.mark.parametrize("name", REVIEWED)
def test_the_code_is_as_it_was_reviewed(name):
    assert f"{zlib.crc32(inspect.getsource(pkgutil.resolve_name(name)).encode()):08x}" == REVIEWED[name]


def overrides():
    """Each of our methods that replaces a library's, with that one."""
    for module in pkgutil.iter_modules(mitm.__path__, f"{mitm.__name__}."):
        for _, ours in inspect.getmembers(pkgutil.resolve_name(module.name), inspect.isclass):
            for name, method in vars(ours).items() if ours.__module__ == module.name else ():
                theirs = (vars(base).get(name) for base in ours.__mro__ if not base.__module__.startswith("proxy."))
                if inspect.isfunction(method) and inspect.isfunction(replaced := next(filter(None, theirs), None)):
                    yield method, replaced


def test_every_override_replaces_reviewed_code_and_takes_its_arguments():
    found = dict(overrides())
    assert len(found) >= 15
    for ours, theirs in found.items():
        name = f"{theirs.__module__}:{theirs.__qualname__}"
        assert REVIEWED.keys() & {name, name.rpartition(".")[0], theirs.__module__}, name
        if ours.__name__ != "__init__":
            assert len(inspect.signature(ours).parameters) == len(inspect.signature(theirs).parameters), name


@pytest.mark.slow
def test_importing_footpath_changes_nothing_in_mitmproxy():
    code = """if True:
        import sys, mitmproxy.tools.dump

        def contents():
            modules = [module for name, module in sys.modules.items() if name.startswith(("mitmproxy.", "h11"))]
            classes = [one for module in modules for one in vars(module).values() if isinstance(one, type)]
            return {(owner, name): one for owner in modules + classes for name, one in vars(owner).items()}

        before = contents()
        import footpath.serve.mitmdump_script, proxy.worker
        owners, after = {owner for owner, _ in before}, contents()
        changed = [key for key in after if key[0] in owners and after[key] is not before.get(key)]
        print([key for key in changed if callable(after[key]) and not key[1].startswith("__annotat")])
    """
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


class Stock:
    """mitmproxy's own HTTP layer, with no sockets. Each argument is sent, by the client and the origin in turn."""

    def __init__(self, *turns):
        with taddons.context(Proxyserver()) as stock:
            client = Client(peername=("127.0.0.1", 1), sockname=("127.0.0.1", 2), state=ConnectionState.OPEN)
            context = Context(client, stock.options)
            context.server.address = ("origin.test", 80)
            self._layer, self._ends = HttpLayer(context, HTTPMode.transparent), [client]
            self.answer, self.flow, self.closed = b"", None, False
            self._feed(events.Start())
            for number, data in enumerate(turns):
                if data != b"":
                    end = self._ends[number % 2]
                    self._feed(events.ConnectionClosed(end) if data is CLOSE else events.DataReceived(end, data))

    def _feed(self, event):
        for command in list(self._layer.handle_event(event)):
            if isinstance(command, commands.StartHook):
                self.flow = command.flow
                self._feed(events.HookCompleted(command))
            elif isinstance(command, commands.OpenConnection):
                command.connection.state = ConnectionState.OPEN
                self._ends.append(command.connection)
                self._feed(events.OpenConnectionCompleted(command, None))
            elif getattr(command, "connection", None) is self._ends[0]:
                self.answer += getattr(command, "data", b"")
                self.closed |= isinstance(command, commands.CloseConnection)


def test_the_words_for_an_origin_that_closes_before_it_answers():
    assert Stock(GET, CLOSE).flow.error.msg == "server closed connection"


def test_a_client_that_leaves_is_told_from_an_origin_that_fails():
    left = Stock(GET, b"", CLOSE).flow
    assert (left.error.msg, origin_failure(left)) == ("Client disconnected.", None)
    assert origin_failure(Stock(GET, b"secret\r\n\r\n").flow) == "Cannot parse HTTP response: Bad HTTP response line"
    assert origin_failure(Stock(GET, b"secret", b"", CLOSE).flow) == "unexpected server response"


def test_its_error_page_has_the_reason_and_then_advice_for_its_own_users():
    answer = Stock(b"POST / HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n").answer
    assert answer.startswith(b"HTTP/1.1 400 Bad Request\r\nServer: mitmproxy")
    assert b"<p>Received message with both" in answer
    assert b"attacks. Disable the validate_inbound_headers option" in answer


# When one of these fails, mitmproxy has mended the fault, and our way round it can go.


def test_it_still_takes_early_hints_for_the_answer():
    answer = Stock(GET, ANSWERS[b"/hints"]).answer
    assert answer.startswith(b"HTTP/1.1 103")
    assert PAGE not in answer


def test_it_still_crashes_at_trailers():
    with pytest.raises(NotImplementedError, match="trailers"):
        Stock(GET, ANSWERS[b"/trailers"])


@pytest.mark.parametrize("path", [b"/both", b"/untidy", b"/204"])
def test_it_still_refuses_heads_that_browsers_read(path):
    assert not Stock(GET, ANSWERS[path]).answer.startswith(b"HTTP/1.1 2")


def test_it_still_ends_a_304_with_a_chunk():
    assert Stock(GET, ANSWERS[b"/304"]).answer.endswith(b"\r\n\r\n0\r\n\r\n")


@pytest.mark.parametrize("start", [b"GET / HTTP/1.1\r\nX: ", GET], ids=["a head", "ahead of its turn"])
def test_it_still_collects_without_limit(start):
    stock = Stock(start, b"", b"x" * 2_000_000)
    assert (stock.answer, stock.closed) == (b"", False)
