"""Changes to mitmproxy that only save time. `./run bench speedups` measures each."""

import logging
import weakref
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from mitmproxy import http
from mitmproxy.addonmanager import AddonManager
from mitmproxy.hooks import Hook
from mitmproxy.master import Master
from mitmproxy.proxy.context import Context
from mitmproxy.proxy.server_hooks import ServerConnectionHookData

from proxy.mitm.connections import handler_of
from proxy.mitm.layers import FLOW_HOOKS, OwnHttp

logger = logging.getLogger(__name__)

type Handler = Callable[..., Awaitable[None] | None]
LONGEST_READ = 256 << 10
_REST = "footpath_rest"  # of a hook: what it waits for, the handlers after that, and their arguments


def apply(master: Master) -> None:
    """Patch mitmproxy for this whole process, before any addon is added. Never call it in a user's own mitmproxy."""
    dispatch = master.addons = Dispatch(master)
    OwnHttp.run_now = dispatch.run_now
    Context.fork = _fork  # type: ignore[method-assign]
    http.Headers.get = _get_header  # type: ignore[method-assign, assignment]
    http.Headers.__contains__ = _has_header  # type: ignore[method-assign, assignment]
    http.Headers.__setitem__ = _set_header  # type: ignore[method-assign, assignment]
    dispatch.add(LongReads())  # type: ignore[no-untyped-call]
    # This only checks the types of a new message's fields.
    http.MessageData.__post_init__ = lambda self: None  # type: ignore[method-assign]


class Dispatch(AddonManager):
    """Looks each hook's handlers up once. mitmproxy does it for every event, since its addons can change."""

    def __init__(self, master: Master) -> None:
        super().__init__(master)  # type: ignore[no-untyped-call]
        self._handlers: dict[str, list[Handler]] = {}

    def run_now(self, event: Hook) -> bool:
        """Call the handlers until one must wait, and return whether all are done. `handle_lifecycle` does the rest."""
        if _REST in vars(event):  # in a tunnel, a hook passes through two HTTP layers
            return False
        if (handlers := self._handlers.get(event.name)) is None:
            found = (getattr(addon, event.name, None) for addon in self.chain)
            handlers = self._handlers[event.name] = list(filter(None, found))
        arguments = [event.flow] if isinstance(event, FLOW_HOOKS) else event.args()
        rest = iter(handlers)
        if (waiting := _until_one_waits(event, rest, arguments)) is not None:
            vars(event)[_REST] = waiting, rest, arguments
        return waiting is None

    async def handle_lifecycle(self, event: Hook) -> None:
        if self.run_now(event):
            return
        waiting, rest, arguments = vars(event).pop(_REST)
        while waiting is not None:
            try:
                await waiting
            except Exception:
                logger.exception("An addon failed in %s", event.name)
            waiting = _until_one_waits(event, rest, arguments)


def _until_one_waits(event: Hook, handlers: Iterator[Handler], arguments: list[Any]) -> Awaitable[None] | None:
    for handler in handlers:
        try:
            if (waiting := handler(*arguments)) is not None:
                return waiting
        except Exception:
            logger.exception("An addon failed in %s", event.name)
    return None


class LongReads:
    """Passes on all that has arrived from the origin at once. mitmproxy takes 64 KB through its layers at a time."""

    def server_connected(self, data: ServerConnectionHookData) -> None:
        if (handler := handler_of(data.client)) and (reader := handler.transports[data.server].reader):
            read = weakref.WeakMethod(reader.read)  # a cycle would keep its buffer until a collection
            reader.read = lambda _: read()(LONGEST_READ)  # type: ignore[method-assign, assignment, misc]


def _index(headers: http.Headers) -> dict[bytes, bytes]:
    """Return the values by lower-case name. Each request looks up dozens, and changes its fields only a few times."""
    fields, known = headers.fields, vars(headers).get("index")
    if known is not None and known[0] is fields:
        return known[1]  # type: ignore[no-any-return]
    index = {name.lower(): value for name, value in fields}
    if len(index) < len(fields):
        repeated = defaultdict(list)
        for name, value in fields:
            repeated[name.lower()].append(value)
        index = {name: b", ".join(values) for name, values in repeated.items()}
    vars(headers)["index"] = fields, index
    return index


def _get_header(self: http.Headers, key: str | bytes, default: Any = None) -> Any:
    value = _index(self).get((key.encode() if isinstance(key, str) else key).lower())
    return default if value is None else value.decode(errors="surrogateescape")


def _has_header(self: http.Headers, key: str | bytes) -> bool:
    return (key.encode() if isinstance(key, str) else key).lower() in _index(self)


def _set_header(self: http.Headers, key: str | bytes, value: str | bytes) -> None:
    name = key.encode() if isinstance(key, str) else key
    lowered, names = name.lower(), [field.lower() for field, _ in self.fields]
    if names.count(lowered) > 1:
        self.set_all(key, [value])
        return
    at = names.index(lowered) if lowered in names else len(names)
    name = self.fields[at][0] if at < len(names) else name
    written = value.encode(errors="surrogateescape") if isinstance(value, str) else value
    self.fields = (*self.fields[:at], (name, written), *self.fields[at + 1 :])


def _fork(self: Context) -> Context:
    """Copy a context. mitmproxy first makes a whole new server connection for it, and then drops that."""
    forked = object.__new__(Context)
    vars(forked).update(vars(self), layers=self.layers.copy())
    return forked
