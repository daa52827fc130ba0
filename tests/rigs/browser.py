"""The system's Chromium, driven by Playwright and unable to reach anything off this machine."""

import contextlib
import itertools
import json
import os
import subprocess
from pathlib import Path

from websockets.sync.client import connect

from recommender.crawler.rendering import chromium_path
from tests.rigs.product import BROWSER, until

# Resolves to loopback, but browsers do not know that, so over HTTP it is not a secure context.
INSECURE_HOST = "site.test"
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # Each new window would start renderers for the address bar and a spare one, which doubles its cost.
    # This list replaces Playwright's, so it also names what that turns off for the sake of steady tests.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,PaintHolding,"
    "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,AvoidUnnecessaryBeforeUnloadCheckSync,"
    "DestroyProfileOnBrowserClose,OptimizationHints,NetworkTimeServiceQuerying,PreconnectToSearch",
    f"--host-resolver-rules=MAP {INSECURE_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
]


def executable():
    found = chromium_path()
    assert found, "Chromium is not installed: ./run test installs it"
    return found


def launch(playwright, *flags, proxy=None, home=None):
    """A browser. With `proxy`, loopback sites go through it and nothing else does. See `trust` for `home`."""
    if proxy:
        # The later rule wins: bypass the proxy for everything, except loopback.
        flags = [*flags, f"--proxy-server={proxy}", "--proxy-bypass-list=*;<-loopback>"]
    environment = {**os.environ, "HOME": str(home)} if home else None
    return playwright.chromium.launch(executable_path=executable(), args=[*FLAGS, *flags], env=environment)


def trust(home, *authorities):
    """Make `home` a home folder whose Chromium trusts these PEM files, as a user would."""
    database = Path(home, ".pki", "nssdb")
    database.mkdir(parents=True)
    certutil = ["certutil", "-d", f"sql:{database}"]
    subprocess.run([*certutil, "-N", "--empty-password"], check=True)
    for number, path in enumerate(authorities):
        subprocess.run([*certutil, "-A", "-t", "C,,", "-n", f"authority {number}", "-i", path], check=True)
    return home


class ChromiumTab:
    """Playwright's tab, with the `click` of `FirefoxTab`."""

    def __init__(self, page):
        self.goto, self.evaluate, self.set_viewport_size = page.goto, page.evaluate, page.set_viewport_size
        self._page = page

    def click(self, expression):
        self._page.evaluate_handle(expression).click()


class NaturalBrowser:
    """Chromium as people have it: tabs can be hidden, Back uses the back/forward cache, pages are prerendered.

    Playwright tells every page that it is visible and turns the other two off, so this speaks DevTools itself.
    A tab is its target id.
    """

    def __init__(self, socket):
        self._socket = socket
        self._numbers = itertools.count()

    def send(self, method, tab=None, **parameters):
        if tab is None:
            return self._exchange(method=method, params=parameters)
        # Chromium does not open a prerendered page in a tab that DevTools is attached to.
        session = self.send("Target.attachToTarget", targetId=tab, flatten=True)
        result = self._exchange(method=method, params=parameters, **session)
        self.send("Target.detachFromTarget", **session)
        return result

    def _exchange(self, **message):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, **message}))
        while (answer := json.loads(self._socket.recv(20))).get("id") != number:
            pass
        return answer.get("result", {})

    def open(self, url):
        self.send("Target.createTarget", url=url)
        return self.tab_at(url)

    def tab_at(self, url):
        """Wait for a tab to have loaded `url`."""

        def look():
            targets = self.send("Target.getTargets")["targetInfos"]
            tabs = [target["targetId"] for target in targets if target["url"] == url and "subtype" not in target]
            return tabs and self.run(tabs[0], "document.readyState + location") == f"complete{url}" and tabs[0]

        return until(look)

    def run(self, tab, script):
        """The script's value, or None if the page went away meanwhile."""
        answer = self.send("Runtime.evaluate", tab, expression=script, returnByValue=True, awaitPromise=True)
        return answer.get("result", {}).get("value")

    def click(self, tab, selector, button="left"):
        x, y = self.run(
            tab, f"(box => [box.x + 2, box.y + 2])(document.querySelector({selector!r}).getClientRects()[0])"
        )
        for step in ("mousePressed", "mouseReleased"):
            self.send("Input.dispatchMouseEvent", tab, type=step, x=x, y=y, button=button, clickCount=1)

    def show(self, tab):
        self.send("Target.activateTarget", targetId=tab)
        until(lambda: self.run(tab, "document.visibilityState") == "visible")

    def close(self, tab):
        self.send("Target.closeTarget", targetId=tab)


@contextlib.contextmanager
def natural_browser(profile):
    # Chromium's sandbox does not start as root.
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    own = ["--headless", "--remote-debugging-port=0", f"--user-data-dir={profile}", "--password-store=basic"]
    command = [executable(), *FLAGS, *as_root, *own, f"--user-agent={BROWSER.format(99)}", "about:blank"]
    address = Path(profile, "DevToolsActivePort")
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port, path = until(lambda: address.exists() and address.read_text().split())
            with connect(f"ws://127.0.0.1:{port}{path}", proxy=None) as socket:
                yield NaturalBrowser(socket)
        finally:
            process.terminate()
