"""A fresh HOME for `footpath browse`, whose browsers are headless and can be driven.

The browser sends all its traffic to the proxy, so Footpath's processes are kept to loopback. For them, every name
under .test is this machine.
"""

import contextlib
import functools
import os
import re
import shlex
import subprocess
from pathlib import Path

from websockets.sync.client import connect

from tests.rigs import browser as chromium
from tests.rigs import firefox
from tests.rigs.product import BROWSER, FOOTPATH, environment, until

_ONLY_LOOPBACK = """
import socket
_resolve = socket.getaddrinfo
_LOCAL = ("localhost", "127.0.0.1", "127.0.0.2", "::1")

def getaddrinfo(host, *rest, **options):
    host = host.decode() if isinstance(host, bytes) else host
    if host not in _LOCAL and not host.endswith(".test"):
        raise socket.gaierror(socket.EAI_NONAME, "not on this machine")
    return _resolve("127.0.0.1" if host.endswith(".test") else host, *rest, **options)

def refuse_others(event, arguments):
    if event == "socket.connect" and isinstance(arguments[1], tuple) and arguments[1][0] not in _LOCAL:
        raise ConnectionRefusedError

socket.getaddrinfo = getaddrinfo
__import__("sys").addaudithook(refuse_others)
"""


def only_loopback(folder):
    """The variables that keep Python processes to this machine."""
    (folder / "sitecustomize.py").write_text(_ONLY_LOOPBACK)
    return {"PYTHONPATH": str(folder)}


def fresh_home(folder):
    """The variables of an account that has never run a browser, and has no display."""
    folder.mkdir()
    inherited = environment({}).items()
    kept = {name: value for name, value in inherited if not re.match(r"XDG_|(WAYLAND_)?DISPLAY|(?i:.*_proxy)", name)}
    return kept | {"HOME": str(folder)}


class Desktop:
    def __init__(self, folder):
        self.home, self.programs = folder / "home", folder / "bin"
        self.data = self.home / ".local/share/footpath"
        self.programs.mkdir()
        self.variables = fresh_home(self.home) | only_loopback(folder)
        self.variables["PATH"] = f"{self.programs}:{os.environ['PATH']}"
        flags = [*chromium.FLAGS, "--headless", "--remote-debugging-port=0", f"--user-agent={BROWSER.format(99)}"]
        self.install("chromium", f'exec {shlex.join([chromium.executable(), *flags])} --password-store=basic "$@"')
        own = {name: value for name, value in firefox.PREFERENCES.items() if name != "network.proxy.type"}
        preferences = shlex.quote(firefox.user_js(own | {"general.useragent.override": BROWSER.format(99)}))
        self.install(
            "firefox",
            f'printf %s {preferences} >>"$3/user.js"\n'
            f'exec {firefox.executable()} --headless --remote-debugging-port=0 "$@"',
        )

    def install(self, name, script):
        (self.programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.programs / name).chmod(0o755)

    @contextlib.contextmanager
    def browse(self, *arguments, **settings):
        """Run the command, and give its process. `output()` is what it has printed."""
        settings = {"listen": "127.0.0.1:0", "admin": "127.0.0.1:0"} | settings
        variables = self.variables | {f"FOOTPATH_{name.upper()}": value for name, value in settings.items()}
        log = self.programs.with_name(f"output-{os.urandom(4).hex()}")
        command = [FOOTPATH, "browse", *arguments]
        with log.open("wb") as output:
            process = subprocess.Popen(command, env=variables, cwd=self.home, stdout=output, stderr=output)
        process.output = log.read_text
        try:
            yield process
        finally:
            process.terminate()
            process.wait(40)
        assert "Traceback" not in process.output(), process.output()

    @contextlib.contextmanager
    def first_tab(self, kind):
        """The tab that the command opened, with `goto`, `evaluate` and `close_browser`."""
        profile = self.data / "browser" / kind
        if kind == "firefox":
            with firefox.connect_to(profile) as socket:
                yield firefox.FirefoxTab(socket, is_first=True)
            Path(profile, "WebDriverBiDiServer.json").unlink(missing_ok=True)
        else:
            address = Path(profile, "DevToolsActivePort")
            port, path = until(lambda: address.exists() and address.read_text().split())
            with connect(f"ws://127.0.0.1:{port}{path}", proxy=None) as socket:
                yield _FirstTab(chromium.NaturalBrowser(socket))
            address.unlink(missing_ok=True)


class _FirstTab:
    def __init__(self, browser):
        def pages():
            return [target for target in browser.send("Target.getTargets")["targetInfos"] if target["type"] == "page"]

        [tab] = (target["targetId"] for target in until(pages))
        self.evaluate = functools.partial(browser.run, tab)
        self.goto = lambda url: browser.send("Page.navigate", tab, url=url)
        self.close_browser = lambda: browser.send("Browser.close")


def home_page_of(process):
    until(lambda: "Ctrl-C" in process.output() or process.poll() is not None, 60)
    assert process.poll() is None, process.output()
    return re.search(r"Home +(\S+)", process.output())[1]
