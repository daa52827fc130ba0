"""Whether a page's Content-Security-Policy lets the tracker run. A policy is read and never changed."""

import re

from ada_url import URL

type Directives = dict[str, list[str]]

_NONCE = re.compile(r"'nonce-([A-Za-z0-9+/_-]+={0,2})'", re.I)
_HOST_SOURCE = re.compile(r"(?:([a-z]+)://)?(\*|(?:\*\.)?[a-z0-9.-]+)(?::(\d+|\*))?(/.*)?")
_SCRIPTS = ("script-src-elem", "script-src", "default-src")
_MAX_NONCES = 8  # each is tried against every policy


class Policies:
    """All the policies of one page, with Footpath at `origin`. That `is_self` if the page is served there too."""

    def __init__(self, origin: str, *, is_self: bool = True) -> None:
        self._origin, self._is_self = origin, is_self
        self._enforced: list[Directives] = []
        self._reported: list[Directives] = []

    @property
    def count(self) -> int:
        return len(self._enforced) + len(self._reported)

    def add(self, text: str, *, enforced: bool = True) -> None:
        for policy in text.split(","):
            directives = [words for directive in policy.split(";") if (words := directive.split())]
            # Of two directives with one name, the first counts.
            parsed = {name.lower(): sources for name, *sources in reversed(directives)}
            (self._enforced if enforced else self._reported).append(parsed)

    def nonce(self) -> str | None:
        """Return the nonce for our script: "" if it needs none, None if nothing would let it run and report."""
        offered = [
            found[1]
            for policy in self._enforced + self._reported
            for source in _sources(policy, *_SCRIPTS) or ()
            if (found := _NONCE.fullmatch(source))
        ]
        tried = [*list(dict.fromkeys(offered))[:_MAX_NONCES], ""]
        usable = (nonce for nonce in tried if all(self._allows(policy, nonce) for policy in self._enforced))
        return next(usable, None)

    def is_quiet(self) -> bool:
        """Whether our script may run, and no browser would report it to the site."""
        return (nonce := self.nonce()) is not None and all(self._allows(policy, nonce) for policy in self._reported)

    def _allows(self, policy: Directives, nonce: str) -> bool:
        sandbox = policy.get("sandbox")
        if sandbox is not None and not {"allow-scripts", "allow-same-origin"} <= set(map(str.lower, sandbox)):
            return False
        if not self._lists_origin(_sources(policy, "connect-src", "default-src")):
            return False
        scripts = _sources(policy, *_SCRIPTS)
        if scripts is None or any((found := _NONCE.fullmatch(source)) and found[1] == nonce for source in scripts):
            return True
        return "'strict-dynamic'" not in map(str.lower, scripts) and self._lists_origin(scripts)

    def _lists_origin(self, sources: list[str] | None) -> bool:
        return sources is None or any(self._covers(source.lower()) for source in sources)

    def _covers(self, source: str) -> bool:
        if source in ("*", "http:") or (source == "'self'" and self._is_self):
            return True
        origin = URL(self._origin)
        if (found := _HOST_SOURCE.fullmatch(source)) is None:
            return source == origin.protocol
        scheme, host, port, path = found.groups()
        return (
            scheme in (None, "http", origin.protocol[:-1])
            and (origin.hostname.endswith(host[1:]) if host.startswith("*") else host == origin.hostname)
            and (port == "*" or origin.port == ("" if port in (None, "80", "443") else port))
            and path in (None, "/", "/_footpath/")
        )


def _sources(policy: Directives, *names: str) -> list[str] | None:
    return next((policy[name] for name in names if name in policy), None)
