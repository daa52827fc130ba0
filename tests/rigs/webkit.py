"""The system's WebKitGTK, which is Safari's engine, driven by WebDriver on a screen of its own."""

import contextlib
import os
import shutil
import signal
import subprocess

import httpx

from tests.rigs.front import free_port, listens
from tests.rigs.product import until

_NARROWEST = 450  # its window's toolbar needs this much


class WebKitTab:
    """One tab, with the methods of `FirefoxTab`."""

    def __init__(self, client):
        self._client, self._session = client, "/session"
        # It asks for nothing but the pages that it is sent to, and their parts.
        self._session += "/" + self._send("", capabilities={})["sessionId"]
        self._toolbar = until(lambda: self.evaluate("innerHeight && outerHeight - innerHeight"))

    def _send(self, command, **parameters):
        answer = self._client.post(self._session + command, json=parameters)
        assert answer.is_success, answer.text
        return answer.json()["value"]

    def goto(self, url):
        self._send("/url", url=url)

    def evaluate(self, expression):
        return self._send("/execute/sync", script=f"return ({expression})", args=[])

    def click(self, expression):
        self.evaluate(f"({expression}).scrollIntoView({{ block: 'center' }})")
        steps = [
            {"type": "pointerMove", "x": 0, "y": 0, "origin": self.evaluate(expression)},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerUp", "button": 0},
        ]
        self._send("/actions", actions=[{"type": "pointer", "id": "mouse", "actions": steps}])

    def set_viewport_size(self, size):
        width, height = max(size["width"], _NARROWEST), size["height"]
        self._send("/window/rect", width=width, height=height + self._toolbar)
        until(lambda: self.evaluate("[innerWidth, innerHeight]") == [width, height])


@contextlib.contextmanager
def webkit_tab(home):
    assert shutil.which("WebKitWebDriver"), "WebKitGTK's driver is not on PATH: ./run test installs it"
    port, quiet = free_port(), {"stderr": subprocess.DEVNULL, "start_new_session": True}
    with contextlib.ExitStack() as stack:
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp"]
        screen = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **quiet))
        stack.callback(screen.terminate)
        variables = {"PATH": os.environ["PATH"], "HOME": str(home), "DISPLAY": f":{screen.stdout.readline().strip()}"}
        variables |= {"WEBKIT_DISABLE_COMPOSITING_MODE": "1", "NO_AT_BRIDGE": "1", "LANG": "C.UTF-8"}
        command = ["WebKitWebDriver", f"--port={port}"]
        driver = stack.enter_context(subprocess.Popen(command, env=variables, stdout=subprocess.DEVNULL, **quiet))
        stack.callback(os.killpg, driver.pid, signal.SIGKILL)  # with the browser that it started
        until(lambda: listens(port))
        yield WebKitTab(
            stack.enter_context(httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False))
        )
