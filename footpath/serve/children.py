"""The children of one supervisor, by role."""

import socket
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import astuple

from footpath.child_config import ChildConfig
from footpath.dashboard.web.access import Access, DashboardConfig
from footpath.serve.supervisor import BrowserConfig, Child, ProxyConfig, stop_all
from recommender.errors import FootpathError


class Children:
    def __init__(
        self,
        listener: socket.socket | None,
        admin: socket.socket | None,
        access: Access | None,
        proxy_address: str,
        first_site: str,
    ) -> None:
        self._listener, self._admin, self._access = listener, admin, access
        self._proxy_address, self._first_site = proxy_address, first_site
        self._workers: list[Child] = []
        self._others: list[Child] = []
        self._browser: Child | None = None

    def start(self, config: ChildConfig, chains: dict[str, str]) -> None:
        self._workers.extend(self._new_workers(config, chains))
        self._others.extend(self._new_others(config))

    def _new_workers(self, config: ChildConfig, chains: dict[str, str]) -> Iterator[Child]:
        for _ in range(config.settings.workers if self._listener else 0):
            yield Child("proxy", ProxyConfig(*astuple(config), chains=chains), self._listener)

    def _new_others(self, config: ChildConfig) -> Iterator[Child]:
        if "learner" in config.settings.roles:
            yield Child("learner", config)
        if self._admin and self._access:
            own = DashboardConfig(
                *astuple(config), access=self._access, proxy_address=self._proxy_address, first_site=self._first_site
            )
            yield Child("dashboard", own, self._admin)

    def open_browser(self, config: ChildConfig, command: list[str], log: Path) -> None:
        self._browser = Child("browser", BrowserConfig(*astuple(config), command=command, log=str(log)))

    @property
    def browser_status(self) -> int | None:
        return self._browser.status if self._browser else None

    def wait_until_ready(self) -> None:
        """Wait for the workers. Until the dashboard is up, its port holds a browser's request."""
        for worker in self._workers:
            worker.wait_until_ready()

    def replace(self, config: ChildConfig, chains: dict[str, str]) -> None:
        """Serve other sites. The old workers go on until the new ones are ready, and stay if those fail."""
        workers = list(self._new_workers(config, chains))
        try:
            for worker in workers:
                worker.wait_until_ready()
        except FootpathError:
            stop_all(workers)
            raise
        stop_all([*self._workers, *self._others])
        self._workers, self._others = workers, list(self._new_others(config))

    def revive(self) -> None:
        for child in (*self._workers, *self._others):
            child.revive()

    def stop(self) -> None:
        if self._browser:
            self._browser.stop()  # while the workers can still take its last reports
        if self._listener:
            self._listener.close()  # or visitors would queue at a port that nobody will answer
        stop_all([*self._workers, *self._others])
