"""Rendering pages in the system's Chromium, for sites that need JavaScript.

The browser has no network. Each request of a page goes through `SubresourceFetcher`, which filters them.
"""

import contextlib
import importlib.util
import logging
import os
import secrets
import shutil
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from recommender.crawler.responses import NoAnswerError
from recommender.crawler.subresources import PageRequests, SubresourceFetcher
from recommender.errors import FootpathError, missing_extra

if TYPE_CHECKING:
    from playwright.sync_api import Browser

logger = logging.getLogger(__name__)

SETTLE_SECONDS = 8  # a page that is still asking for things by then is read as it is
MAX_SECONDS = 20
MAX_MEMORY = 1 << 30
IDLE_SECONDS = 20  # then the browser is closed, so that a quiet site costs no memory
_START_SECONDS = 60
_FLAGS = ("--host-resolver-rules=MAP * ~NOTFOUND", "--force-webrtc-ip-handling-policy=disable_non_proxied_udp")
_NO_SOCKETS = "delete window.RTCPeerConnection; delete window.WebTransport"
_one_at_a_time = threading.Lock()  # of all sites, so that MAX_MEMORY holds for the process
_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_MAC_APPS = ("Chromium", "Google Chrome")


def chromium_path() -> str | None:
    """Return the path of Chromium or Chrome. On macOS they are not on the PATH."""
    folders = Path("/Applications"), Path("~/Applications").expanduser()
    apps = (str(folder / f"{app}.app/Contents/MacOS/{app}") for app in _MAC_APPS for folder in folders)
    return next(filter(None, map(shutil.which, [*_PROGRAMS, *apps])), None)


def check_installed() -> str:
    """Return the browser's path, or raise with what to install."""
    if importlib.util.find_spec("playwright") is None:
        raise missing_extra("crawl_render needs Playwright.", "render")
    if (program := chromium_path()) is None:
        raise FootpathError("crawl_render needs Chromium or Chrome. Install one with the system's package manager.")
    return program


class Renderer:
    """The browser lives in a thread of its own, so that a page that hangs can be given up."""

    def __init__(self, subresources: SubresourceFetcher, agent: str) -> None:
        self._program, self._subresources, self._agent = check_installed(), subresources, agent
        self._mark = f"--footpath-crawler={secrets.token_hex(8)}"  # by which its processes are known
        self._thread = ThreadPoolExecutor(1)
        self._running = contextlib.ExitStack()  # Playwright and its browser
        self._browser: Browser | None = None
        self._idle: threading.Timer | None = None
        self._warned = False

    def render(self, url: str, html: bytes, content_type: str) -> tuple[str, str]:
        """Run the page that came from `url`, as a new anonymous visitor would. Return its last URL and its HTML."""
        if self._idle:
            self._idle.cancel()
        try:
            with _one_at_a_time:
                self._within_limits(self._start, _START_SECONDS)
                return self._within_limits(lambda: self._render(url, html, content_type), MAX_SECONDS)
        finally:
            self._idle = threading.Timer(IDLE_SECONDS, self._thread.submit, [self._stop])
            self._idle.daemon = True
            self._idle.start()

    def close(self) -> None:
        if self._idle:
            self._idle.cancel()
        self._thread.submit(self._stop)
        self._thread.shutdown()
        self._subresources.close()

    def _within_limits[T](self, job: Callable[[], T], seconds: float) -> T:
        from playwright.sync_api import Error

        future, deadline = self._thread.submit(job), time.monotonic() + seconds
        while not wait([future], 0.25).done:
            processes = self._processes()
            if (is_late := time.monotonic() > deadline) or _memory(processes) > MAX_MEMORY:
                for process in processes:
                    with contextlib.suppress(psutil.Error):
                        process.kill()
                self._thread.submit(self._stop)
                raise NoAnswerError("its scripts take too long" if is_late else "its scripts take too much memory")
        try:
            return future.result()
        except Error as error:
            self._thread.submit(self._stop)
            raise NoAnswerError(f"Chromium failed: {error.message.splitlines()[0]}") from None

    def _processes(self) -> list[psutil.Process]:
        for child in psutil.Process().children(recursive=True):
            with contextlib.suppress(psutil.Error):
                if self._mark in " ".join(child.cmdline()):
                    return [child, *child.children(recursive=True)]
        return []

    def _start(self) -> None:
        from playwright.sync_api import Error, sync_playwright

        if self._browser is not None:
            return
        playwright = self._running.enter_context(sync_playwright())
        launch = partial(playwright.chromium.launch, executable_path=self._program, args=[*_FLAGS, self._mark])
        # Chromium's sandbox cannot be had as root, nor in most containers.
        if os.geteuid() != 0:
            with contextlib.suppress(Error):
                self._browser = self._running.enter_context(launch(chromium_sandbox=True))
                return
        if not self._warned:
            logger.warning("Chromium's sandbox is not available to this user here, so pages are drawn without it.")
        self._warned = True
        self._browser = self._running.enter_context(launch())

    def _render(self, url: str, html: bytes, content_type: str) -> tuple[str, str]:
        from playwright.sync_api import TimeoutError as Unsettled

        assert self._browser
        with self._browser.new_context(user_agent=self._agent, service_workers="block", accept_downloads=False) as one:
            visit = PageRequests(self._subresources, html, content_type)
            one.route("**/*", visit.answer)
            one.route_web_socket("**/*", lambda _: None)
            one.add_init_script(_NO_SOCKETS)
            tab = one.new_page()
            with contextlib.suppress(Unsettled):
                tab.goto(url, wait_until="networkidle", timeout=SETTLE_SECONDS * 1000)
            if visit.failure:  # or a product would be known as "Something went wrong"
                raise NoAnswerError(visit.failure)
            return (visit.sent_to, "") if visit.sent_to else (tab.url, tab.content())

    def _stop(self) -> None:
        from playwright.sync_api import Error

        self._browser = None
        with contextlib.suppress(Error):
            self._running.close()


def _memory(processes: list[psutil.Process]) -> int:
    """Without what they share, which is most of Chromium."""
    used = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            info = process.memory_info()
            used += info.rss - getattr(info, "shared", 0)
    return used
