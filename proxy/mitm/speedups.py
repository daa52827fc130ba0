"""Changes to mitmproxy that only save time. `./run bench speedups` measures each."""

import logging
from collections.abc import Awaitable, Callable
from typing import Any

from mitmproxy import http
from mitmproxy.addonmanager import AddonManager
from mitmproxy.hooks import Hook
from mitmproxy.master import Master

logger = logging.getLogger(__name__)


def apply(master: Master) -> None:
    """Patch mitmproxy for this whole process, before any addon is added. Never call it in a user's own mitmproxy."""
    master.addons = Dispatch(master)
    http.Headers.get = _get_header  # type: ignore[method-assign, assignment]
    http.Headers.__contains__ = _has_header  # type: ignore[method-assign, assignment]
    # This only checks the types of a new message's fields.
    http.MessageData.__post_init__ = lambda self: None  # type: ignore[method-assign]


class Dispatch(AddonManager):
    """Looks each hook's handlers up once. mitmproxy does it for every event, since its addons can change."""

    def __init__(self, master: Master) -> None:
        super().__init__(master)  # type: ignore[no-untyped-call]
        self._handlers: dict[str, list[Callable[..., Awaitable[None] | None]]] = {}

    async def handle_lifecycle(self, event: Hook) -> None:
        if (handlers := self._handlers.get(event.name)) is None:
            found = (getattr(addon, event.name, None) for addon in self.chain)
            handlers = self._handlers[event.name] = list(filter(None, found))
        arguments = event.args()
        for handler in handlers:
            try:
                if (waiting := handler(*arguments)) is not None:
                    await waiting
            except Exception:
                logger.exception("An addon failed in %s", event.name)


def _get_header(self: http.Headers, key: str | bytes, default: Any = None) -> Any:
    """Look a header up as mitmproxy does, without its layers of calls. Each request does this dozens of times."""
    name = (key.encode() if isinstance(key, str) else key).lower()
    values = [value for field, value in self.fields if field.lower() == name]
    return b", ".join(values).decode(errors="surrogateescape") if values else default


def _has_header(self: http.Headers, key: str | bytes) -> bool:
    name = (key.encode() if isinstance(key, str) else key).lower()
    return name in [field.lower() for field, _ in self.fields]
