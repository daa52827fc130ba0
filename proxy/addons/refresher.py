import threading
from collections.abc import Sequence

from proxy.served import ServedSite


class Refresher:
    """Runs the threads that bring each site's newest snapshot into this process."""

    def __init__(self, sites: Sequence[ServedSite]) -> None:
        self._sites = sites
        self._stop = threading.Event()

    def running(self) -> None:
        for site in self._sites:
            threading.Thread(target=site.follow, args=(self._stop,), daemon=True).start()

    def done(self) -> None:
        self._stop.set()
