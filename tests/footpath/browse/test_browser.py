"""The life of `footpath browse`, with a script in the browser's place."""

import contextlib
import socket
import sys

import psutil
import pytest

from tests.rigs.desktop import Desktop, home_page_of
from tests.rigs.product import are_gone, until

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="The rig knows Linux's folders")]


@pytest.fixture
def desktop(tmp_path):
    return Desktop(tmp_path)


def error_of(desktop, *arguments):
    with desktop.browse(*arguments, roles="proxy") as process:
        assert process.wait(60) == 1
    return process.output().splitlines()[-1]


def test_what_is_missing_is_named(desktop):
    assert "Give a site to read" in error_of(desktop)
    assert "browse stays on this machine" in error_of(desktop, "wiki.test", "--listen", "0.0.0.0:0")
    desktop.install("chromium", "exit 1")
    assert "There is no display" in error_of(desktop, "wiki.test")
    (desktop.programs / "chromium").unlink()
    desktop.variables["PATH"] = str(desktop.programs)
    assert "Found no Chromium." in error_of(desktop, "wiki.test", "--browser", "chromium")


def test_it_finds_a_free_port_runs_once_and_never_leaves_its_browser_open(desktop):
    desktop.install("chromium", 'echo "$@" >"$HOME/flags"\nsleep 100')
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):  # it is taken already
            stack.enter_context(socket.create_server(("127.0.0.1", 8080)))
        process = stack.enter_context(desktop.browse("wiki.test/ops/", listen="", roles="proxy"))
        home = home_page_of(process)
        assert ":8080/" not in home
        assert f"already open. Add sites on its home page {home[:-1]}," in error_of(desktop, "other.test")
        assert (desktop.home / "flags").read_text().endswith(" https://wiki.test/ops/\n")
        ours = [one for one in psutil.Process(process.pid).children(recursive=True) if "redis" not in one.name()]
        process.kill()
        until(lambda: are_gone(ours))
    desktop.install("chromium", "exit 0")
    with desktop.browse(roles="proxy") as process:
        assert process.wait(60) == 0
        assert "Sites      https://wiki.test/ops/\n" in process.output()
