"""Decides who may see the dashboard, and who may change things in it."""

import hmac
import logging
import os
import secrets
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, Self

from msgspec import Struct

from footpath.child_config import ChildConfig
from recommender.errors import FootpathError
from recommender.settings import Settings

logger = logging.getLogger(__name__)

_INVITATION_SECONDS = 3600

type Role = Literal["admin", "reader"]


class Access(Struct, frozen=True):
    token: str
    invitation: str  # in the printed link, so that the token is in no log and no browser's history
    invited_until: float
    read_only_token: str = ""

    @classmethod
    def open(cls, settings: Settings, folder: Path) -> Self:
        token = settings.admin_token.strip() or _saved_token(folder / "admin-token")
        read_only = settings.read_only_token.strip() or _saved_token(folder / "read-only-token")
        if read_only == token:
            raise FootpathError("read_only_token is the same as the admin token. Choose another.")
        return cls(token, secrets.token_urlsafe(18), time.time() + _INVITATION_SECONDS, read_only)

    @property
    def tokens(self) -> dict[Role, str]:
        return {"admin": self.token, "reader": self.read_only_token}

    def role_of_token(self, given: str) -> Role | None:
        return next((role for role, token in self.tokens.items() if _same(given, token)), None)

    def role_of_secret(self, given: str) -> Role | None:
        """Like `role_of_token`, but the printed link's key will do too."""
        is_invited = _same(given, self.invitation) and time.time() < self.invited_until
        return "admin" if is_invited else self.role_of_token(given)


class DashboardConfig(ChildConfig, frozen=True, kw_only=True):
    access: Access
    proxy_address: str = ""
    first_site: str = ""


def _same(given: str, secret: str) -> bool:
    return bool(secret) and hmac.compare_digest(given.encode(), secret.encode())


def _saved_token(file: Path) -> str:
    token = ""
    try:
        with os.fdopen(os.open(file, os.O_RDWR | os.O_CREAT, 0o600), "r+", encoding="utf-8-sig") as saved:
            os.fchmod(saved.fileno(), 0o600)
            if not (token := saved.read().strip()):
                token = secrets.token_urlsafe(32)
                file.write_text(token + "\n", encoding="ascii")
    except OSError as error:  # a full disk must not keep the site down
        logger.warning("Cannot use %s (%s). Sign in by the printed link.", file, error.strerror)
    return token or secrets.token_urlsafe(32)


def is_own_request(headers: Mapping[str, str]) -> bool:
    """Tell whether a dashboard page sent the request. Same-site is not enough, as the site's pages may be that."""
    if "sec-fetch-site" in headers:
        return headers["sec-fetch-site"] == "same-origin"
    return headers.get("origin", "").partition("://")[2] == headers.get("host")
