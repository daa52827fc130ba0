"""One visitor who keeps loading pages and reporting, in a thread, while a test breaks things."""

import threading
import time

import httpx

from tests.rigs.product import report, suggested, until

_MOST_ROUNDS = 20_000


class Traffic:
    def __init__(self, running, suggestions=True, **client_options):
        self.acknowledged = []
        self.failures = []
        self._client = running.client(**client_options)
        self._suggestions = suggestions
        self._over = threading.Event()
        self._thread = threading.Thread(target=self._run)

    def __enter__(self):
        self._thread.start()
        self.go_on()
        return self

    def __exit__(self, *_):
        self._over.set()
        self._thread.join()

    def go_on(self, rounds=15):
        goal = len(self.acknowledged) + rounds
        until(lambda: len(self.acknowledged) >= goal or len(self.failures) > rounds, 60)

    def _run(self):
        for _ in range(_MOST_ROUNDS):
            if self._over.is_set():
                return
            try:
                self._round()
            except (httpx.HTTPError, AssertionError) as error:
                self.failures.append(error)
            time.sleep(0.02)

    def _round(self):
        assert "<script data-footpath" in self._client.get("/").text
        # Not a page that could be suggested, since a page of the visit never is.
        sent = report("/elsewhere")
        self._client.post("/_footpath/events", json=[sent]).raise_for_status()
        self.acknowledged.append(sent["view"])
        assert not self._suggestions or suggested(self._client, "/")
