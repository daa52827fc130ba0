"""The system's Firefox, unable to reach anything off this machine.

Playwright drives only its own build of Firefox, so this speaks WebDriver BiDi, which stock Firefox has built in.
"""

import contextlib
import itertools
import json
import shutil
import subprocess
from pathlib import Path

from websockets.sync.client import connect

from tests.rigs.browser import INSECURE_HOST
from tests.rigs.product import until

PREFERENCES = {
    "network.dns.localDomains": INSECURE_HOST,
    "network.dns.disabled": True,  # for every other name
    "network.proxy.type": 0,
    "dom.security.https_first": False,
    # Each process costs a second to start.
    "fission.autostart": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "dom.ipc.keepProcessesAlive.web": 1,
}


class FirefoxTab:
    """One tab. Its methods but `click` are as Playwright's, so that a test can take a tab of any browser."""

    def __init__(self, socket, is_first=False):
        self._socket = socket
        self._numbers = itertools.count()
        self._send("session.new", capabilities={})
        if is_first:
            self._context = self._send("browsingContext.getTree")["contexts"][0]["context"]
        else:
            self._context = self._send("browsingContext.create", type="tab")["context"]

    def _send(self, method, **parameters):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": parameters}))
        while (answer := json.loads(self._socket.recv(60))).get("id") != number:
            pass
        assert answer["type"] == "success", answer
        return answer["result"]

    def goto(self, url):
        self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def _run(self, expression):
        answer = self._send(
            "script.evaluate", expression=expression, target={"context": self._context}, awaitPromise=True
        )
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return answer["result"]

    def evaluate(self, expression):
        text = self._run(f"Promise.resolve({expression}).then((value) => JSON.stringify(value ?? null))")
        return json.loads(text["value"])

    def click(self, expression):
        """Click with the mouse on the element that a script gives."""
        self.evaluate(f"({expression}).scrollIntoView({{ block: 'center' }})")
        element = {"type": "element", "element": {"sharedId": self._run(expression)["sharedId"]}}
        steps = [
            {"type": "pointerMove", "x": 0, "y": 0, "origin": element},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerUp", "button": 0},
        ]
        mouse = {"type": "pointer", "id": "mouse", "actions": steps}
        self._send("input.performActions", context=self._context, actions=[mouse])

    def close_browser(self):
        self._send("browser.close")

    def set_viewport_size(self, size):
        self._send("browsingContext.setViewport", context=self._context, viewport=size)


def executable():
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "Firefox is not on PATH: ./run test installs it"
    return program


def user_js(preferences):
    return "".join(f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())


def connect_to(profile):
    address = Path(profile, "WebDriverBiDiServer.json")
    until(lambda: address.exists() and address.read_text().rstrip().endswith("}"), 60)
    return connect("ws://{ws_host}:{ws_port}/session".format_map(json.loads(address.read_text())), proxy=None)


@contextlib.contextmanager
def firefox_tab(profile):
    Path(profile, "user.js").write_text(user_js(PREFERENCES))
    command = [
        executable(),
        "--headless",
        "--no-remote",
        "--profile",
        profile,
        "--remote-debugging-port=0",
        "about:blank",
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            with connect_to(profile) as socket:
                yield FirefoxTab(socket)
        finally:
            process.terminate()
