"""Signs operators in, and decides who may see the dashboard.

Cookies ignore ports, so a plain cookie would also go to a site on the same host. A session's cookie is therefore
tied to a random path, `/s/KEY/`, that only the signed-in browser knows. Neither half is of use without the other.
"""

import hmac
import ipaddress
import logging
import os
import secrets
import socket
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from ada_url import URL
from msgspec import Struct

from footpath.orders import Orders
from recommender.settings import Settings

logger = logging.getLogger(__name__)

TOKEN_FILE = "admin-token"
COOKIE = "footpath-session"
SESSION_SECONDS = 14 * 24 * 3600
_INVITATION_SECONDS = 3600


class Access(Struct, frozen=True):
    token: str
    invitation: str  # in the printed link, so that the token is in no log and no browser's history
    invited_until: float

    @classmethod
    def open(cls, settings: Settings, folder: Path) -> Self:
        token = settings.admin_token.strip() or _kept_token(folder / TOKEN_FILE)
        return cls(token, secrets.token_urlsafe(18), time.time() + _INVITATION_SECONDS)

    def admits_bearer(self, authorization: str) -> bool:
        scheme, _, token = authorization.partition(" ")
        return scheme.lower() == "bearer" and _same(token.strip(), self.token)

    def admits_secret(self, secret: str) -> bool:
        return _same(secret, self.token) or (_same(secret, self.invitation) and time.time() < self.invited_until)

    def new_session(self) -> tuple[str, str]:
        """Start a session. Return the key for its path, and its cookie."""
        key = secrets.token_urlsafe(12)
        return key, self._cookie(key, str(int(time.time()) + SESSION_SECONDS))

    def admits_session(self, key: str, cookie: str) -> bool:
        until = cookie.partition(".")[0]
        return _same(cookie, self._cookie(key, until)) and time.time() < int(until)

    def _cookie(self, key: str, until: str) -> str:
        return f"{until}.{hmac.digest(self.token.encode(), f'session {key} {until}'.encode(), 'sha256').hex()}"


class DashboardOrders(Orders, frozen=True, kw_only=True):
    access: Access
    proxy_address: str = ""
    first_site: str = ""


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())


def _kept_token(file: Path) -> str:
    token = ""
    try:
        with os.fdopen(os.open(file, os.O_RDWR | os.O_CREAT, 0o600), "r+", encoding="utf-8-sig") as kept:
            os.fchmod(kept.fileno(), 0o600)
            if not (token := kept.read().strip()):
                token = secrets.token_urlsafe(32)
                file.write_text(token + "\n", encoding="ascii")
    except OSError as error:  # a full disk must not keep the site down
        logger.warning("Cannot use %s (%s). Sign in by the printed link.", file, error.strerror)
    return token or secrets.token_urlsafe(32)


def is_our_host(header: str, settings: Settings) -> bool:
    """Check the Host header against DNS rebinding. An IP address is always safe, and a name must be known."""
    if (host := host_in(header)) is None:
        return False
    names = ("localhost", socket.gethostname(), settings.admin, *settings.admin_hosts)
    try:
        ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return host in map(host_in, names)
    return True


def host_in(text: str) -> str | None:
    try:
        return URL(text if "://" in text else f"http://{text}").hostname
    except ValueError:
        return None


def is_own_request(headers: Mapping[str, str]) -> bool:
    """Tell whether a dashboard page sent the request. Same-site is not enough, as the site's pages may be that."""
    if "sec-fetch-site" in headers:
        return headers["sec-fetch-site"] == "same-origin"
    return headers.get("origin", "").partition("://")[2] == headers.get("host")
