"""One page's click counts, left by the dashboard for the overlay under a secret that works once and expires soon."""

import secrets

import msgspec

from recommender.store.redis.connection import SiteStore

FLAG = "footpath-overlay"  # as a page's last parameter, it asks for the overlay in place of the tracker
_SECONDS = 120


class Overlay(msgspec.Struct, frozen=True):
    summary: str
    dates: str
    links: dict[str, tuple[int, str]]  # by link id: the clicks, and their share as written
    goal: str = ""
    chances: dict[str, tuple[float, str]] = {}  # by link id: the chance of the goal, and as written with its interval


def grant(site: SiteStore, overlay: Overlay) -> str:
    secret = secrets.token_hex(16)
    site.redis.set(site.key(f"overlay:{secret}"), msgspec.json.encode(overlay), ex=_SECONDS)
    return secret


def take(site: SiteStore, secret: str) -> bytes | None:
    """Return the overlay as JSON, and delete it."""
    found: bytes | None = site.redis.getdel(site.key(f"overlay:{secret}"))
    return found


def address(page: str, secret: str) -> str:
    """The address that opens a page's overlay. The secret is in the fragment, which a browser sends to no server."""
    target, _, route = page.partition("#")
    return f"{target}{'&' if '?' in target else '?'}{FLAG}#footpath={secret}{route}"
